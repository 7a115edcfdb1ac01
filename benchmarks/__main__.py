"""`python -m benchmarks --data DIR [NAME...]`. Run nothing else meanwhile."""

import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args

import cyclopts

WithData = Literal["accuracy", "vectors", "service", "reading", "communities", "attributes", "identity"]
Name = Literal[WithData, "latency", "queries", "scale", "commands"]


def main(*names: Name, data: Path) -> None:
    """Run these benchmarks, or all, each beside its peers. docs/figures.md says what the data folder holds."""
    failed = False
    for name in names or get_args(Name):
        print(f"\n## {name}", flush=True)
        options = ["--data", data] if name in get_args(WithData) else []
        failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode != 0
    sys.exit(failed)


cyclopts.run(main)

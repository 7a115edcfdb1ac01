"""Every benchmark, each beside its peers: `python -m benchmarks --data DIR [NAME...]`. Run nothing else meanwhile."""

import argparse
import subprocess
import sys

WITH_DATA = ("accuracy", "vectors", "service", "reading", "communities", "attributes", "identity")
GENERATED = ("scale", "queries", "commands")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", required=True, help="the public data sets, laid out as docs/figures.md describes")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(WITH_DATA + GENERATED)}; by default all")
arguments = parser.parse_args()
failed = False
for name in arguments.names or WITH_DATA + GENERATED:
    print(f"\n## {name}\n", flush=True)
    data = ["--data", arguments.data] if name in WITH_DATA else []
    failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *data]).returncode != 0
sys.exit(failed)

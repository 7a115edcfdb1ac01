"""What several benchmarks share."""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# The peak that `wait4` gives starts from the parent's, so the child reports its own.
_REPORTING_PEAK = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
from streams.cli import main
main()
"""


class Cost(NamedTuple):
    seconds: float
    peak_gb: float


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    return parser.parse_args().data


def uptake(*arguments: object) -> Cost:
    """Run a command as users do, in a process of its own."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _REPORTING_PEAK, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stderr
    return Cost(time.perf_counter() - began, int(re.findall(r"VmHWM:\s*(\d+)", done.stderr)[-1]) * 1024 / 1e9)


def header(*columns: str) -> None:
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)

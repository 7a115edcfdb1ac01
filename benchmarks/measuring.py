"""What several benchmarks share: timing a command or a call, and printing Markdown tables."""

import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

# The peak that `getrusage` gives starts from the parent's, so the child reports its own.
_REPORTING_PEAK = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
from streams.cli import main
main()
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float
    output: str


def uptake(*arguments: object, **environment: str) -> Cost:
    """Run a command as users do, in a process of its own."""
    command = [sys.executable, "-c", _REPORTING_PEAK, *map(str, arguments)]
    began, used = time.perf_counter(), _children_cpu()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    peak = int(re.findall(r"VmHWM:\s*(\d+)", done.stderr)[-1]) * 1024 / 1e9
    return Cost(time.perf_counter() - began, _children_cpu() - used, peak, done.stdout)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.process_time()
    work(*arguments, **options)
    return time.process_time() - began


def header(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)

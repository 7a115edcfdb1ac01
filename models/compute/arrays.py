"""The memory that kernels work in."""

import contextlib
import math
import mmap
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""Named numbers that Python and kernels both read and write as attributes."""

CACHE_LINE = 64
_MAP_NORESERVE = 0x4000  # in the mmap module only from Python 3.13


def zeros(shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """Zeros that start on a cache line. The system backs a page only once it is written, so spare room is free."""
    size = math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize
    raw = _reserve(size) if size > 1 << 26 and sys.platform == "linux" else np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def _reserve(size: int) -> Array:
    """Linux refuses a plain allocation that is larger than the machine, however little of it will be used."""
    region = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _MAP_NORESERVE)
    with contextlib.suppress(OSError):  # not every kernel has huge pages
        region.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(region, np.uint8)


def fields(**types: Any) -> np.dtype:
    """The type of a table's rows."""
    return np.dtype((np.record, np.dtype(list(types.items()), align=True)))


def record(**values: float) -> Record:
    """A record with these first values, each an int64, a float64 or a bool."""
    return np.array([tuple(values.values())], fields(**{name: type(value) for name, value in values.items()}))[0]

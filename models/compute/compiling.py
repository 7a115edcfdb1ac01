"""How the engine's kernels are compiled.

Kernels never allocate: they work in arrays that the engine owns. That lets numba drop reference counting, which
would otherwise cost more than the arithmetic whenever a tuple of arrays is passed on.

Fast-math is off. With it, two compilations of the same source round differently, and a service that recompiled after a
crash would not repeat its predictions.
"""

import functools
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_compiler = functools.partial(
    cast(Any, numba.njit),
    _nrt=False,
    no_cfunc_wrapper=True,
    error_model="numpy",
    fastmath=False,
)
_PACKAGES = ("compute", "stream", "vectors", "scoring", "engine")
_SOURCES = sorted(path for name in _PACKAGES for path in (Path(__file__).parents[1] / name).glob("*.py"))
_VERSION = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, _compiler(no_cpython_wrapper=True)(function))


def entry(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    # numba renews its cache when the function's own file changes, but not when a kernel that it calls does.
    function.__qualname__ += f"_{_VERSION:08x}"
    return cast(Function, _compiler(cache=True, nogil=True)(function))

"""Arithmetic on small float32 matrices whose width is a multiple of `LANES`."""

from typing import Any

import numpy as np

from models.compute.arrays import Array
from models.compute.compiling import kernel
from models.compute.lanes import LANES, load, multiply_add, prefetch, spread, store, total

f32: Any = np.float32
_ONE = 127 << 23  # the bits of 1.0
_PER_NAT = (1 << 23) / np.log(2)


@kernel
def dot(a: Array, i: int, b: Array, j: int) -> float:
    """a[i] · b[j]"""
    sums = spread(0)
    for column in range(0, a.shape[1], LANES):
        sums = multiply_add(load(a, i, column), load(b, j, column), sums)
    return total(sums)


@kernel
def add(target: Array, i: int, scale: float, source: Array, j: int) -> None:
    """target[i] += scale · source[j]"""
    for column in range(0, target.shape[1], LANES):
        store(target, i, column, multiply_add(spread(scale), load(source, j, column), load(target, i, column)))


@kernel
def put(target: Array, i: int, scale: float, source: Array, j: int) -> None:
    """target[i] = scale · source[j]"""
    for column in range(0, target.shape[1], LANES):
        store(target, i, column, multiply_add(spread(scale), load(source, j, column), spread(0)))


@kernel
def put_unit(target: Array, i: int, source: Array, j: int) -> None:
    """target[i] = source[j] at unit length, or zeros if it has none."""
    put(target, i, f32(1) / np.sqrt(dot(source, j, source, j) + f32(1e-20)), source, j)


@kernel
def multiply(a: Array, b: Array, out: Array, rows: int, inner: int) -> None:
    """out[:rows] = a[:rows, :inner] @ b[:inner]. Rows go four at a time, so `a` and `out` need the spare ones."""
    for i in range(0, rows, 4):
        for column in range(0, b.shape[1], LANES):
            first = second = third = fourth = spread(0)
            for k in range(inner):
                values = load(b, k, column)
                first = multiply_add(spread(a[i, k]), values, first)
                second = multiply_add(spread(a[i + 1, k]), values, second)
                third = multiply_add(spread(a[i + 2, k]), values, third)
                fourth = multiply_add(spread(a[i + 3, k]), values, fourth)
            store(out, i, column, first)
            store(out, i + 1, column, second)
            store(out, i + 2, column, third)
            store(out, i + 3, column, fourth)


@kernel
def prefetch_row(matrix: Array, row: int) -> None:
    for column in range(0, matrix.shape[1], LANES):
        prefetch(matrix, row * matrix.shape[1] + column)


@kernel
def rough_log(x: float) -> float:
    """ln x for a positive x, to within 0.06, read off the float's bits. Loops over it vectorise."""
    return f32(np.int32(f32(x).view(np.int32) - _ONE)) * f32(1 / _PER_NAT)


@kernel
def quick_exp(x: float) -> float:
    """eˣ to within one part in 5,000, for x clipped to ±40. Loops over it vectorise."""
    power = min(max(f32(x), f32(-40)), f32(40)) * f32(1 / np.log(2))
    whole = np.floor(power)
    part = power - whole
    fraction = f32(1) + part * (f32(0.695502) + part * (f32(0.226270) + part * f32(0.078024)))
    return np.int32((np.int32(whole) + 127) << 23).view(f32) * fraction


@kernel
def sigmoid(x: float) -> float:
    return f32(1) / (f32(1) + quick_exp(-x))

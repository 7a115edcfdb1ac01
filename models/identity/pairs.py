"""Sparse sets of (a, b) pairs, and the two matrix products that never build a full table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numba import njit
from scipy.sparse import csr_array, eye_array

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]  # of a CSR matrix: row starts, columns, values


@dataclass(frozen=True)
class Pairs:
    """Pairs of a node of network A and a node of network B, as parallel arrays."""

    a: np.ndarray
    b: np.ndarray

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.int32), np.empty(0, np.int32))

    @classmethod
    def union(cls, *parts: "Pairs") -> Self:
        """Every distinct pair of the parts, sorted by a and then b."""
        keys = np.sort(np.concatenate([part.keys for part in parts]))
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return cls((keys >> 32).astype(np.int32), keys.astype(np.int32))

    @classmethod
    def of(cls, matrix: csr_array) -> Self:
        """The positions of a matrix's stored values, in the order of its `data`."""
        return cls(*matrix.tocoo().coords)

    def __len__(self) -> int:
        return len(self.a)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Pairs":
        return Pairs(self.a[chosen], self.b[chosen])

    @property
    def keys(self) -> np.ndarray:
        return self.a.astype(np.int64) << 32 | self.b

    @cached_property
    def flipped(self) -> "Pairs":
        return Pairs(self.b, self.a)

    @cached_property
    def by_a(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions grouped by a, and where each a's group starts."""
        return _group(self.a)

    def among(self, other: "Pairs") -> np.ndarray:
        keys = np.sort(np.r_[other.keys, np.iinfo(np.int64).max])
        return keys[np.searchsorted(keys, self.keys)] == self.keys

    def touching(self, other: "Pairs") -> np.ndarray:
        """Which of these pairs share a node with one of the others."""
        return np.isin(self.a, other.a, kind="table") | np.isin(self.b, other.b, kind="table")

    def matrix(self, values: np.ndarray, shape: tuple[int, int]) -> csr_array:
        return csr_array((values, (self.a.astype(np.int32), self.b.astype(np.int32))), shape=shape, dtype=np.float32)

    def certain(self, shape: tuple[int, int]) -> csr_array:
        return self.matrix(np.ones(len(self)), shape)

    def read(self, matrix: csr_array) -> np.ndarray:
        """The matrix's value at each pair."""
        return matrix[self.a, self.b] if len(self) else np.empty(0, matrix.dtype)


def pair_products(left: csr_array, right: csr_array, pairs: Pairs) -> np.ndarray:
    """`(left @ right.T)[a, b]` for each pair. It is quickest when `right` has the shorter rows."""
    right.sort_indices()
    return _pair_products(_parts(left), _parts(right), left.shape[1], *pairs.by_a, pairs.b)


def top_products(left: csr_array, right: csr_array, count: int, effort: int) -> Pairs:
    """Where each row of `left @ right` has its `count` largest values, for positive matrices.

    A row reads the shortest rows of `right` first and stops after `effort` entries. What it skips, a celebrity's
    followers or a very common syllable, says the least and would make the work quadratic.
    """
    best = _top_products(_parts(left), _parts(right), right.shape[1], count, effort)
    rows, places = np.nonzero(best >= 0)
    return Pairs(rows.astype(np.int32), best[rows, places])


def leading(matrix: csr_array, count: int) -> Pairs:
    """The positions that are among the `count` largest of their row or of their column."""
    by_row, by_column = (
        top_products(eye_array(side.shape[0], format="csr"), side, count, side.shape[1])
        for side in (matrix, matrix.T.tocsr())
    )
    return Pairs.union(by_row, by_column.flipped)


def scaled(matrix: csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> csr_array:
    """The matrix with each row, or each column, multiplied by its own factor."""
    values = matrix.data.astype(np.float32)
    if rows is not None:
        values *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        values *= columns[matrix.indices]
    return csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


def _parts(matrix: csr_array) -> Parts:
    return *_layout(matrix), matrix.data.astype(np.float32, copy=False)


def _layout(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    # One set of types, so that each kernel compiles once. Unsigned indices spare it a check for negative ones.
    return matrix.indptr.astype(np.int64, copy=False), matrix.indices.astype(np.int32, copy=False).view(np.uint32)


def _group(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # SciPy's conversion is a counting sort, several times quicker than argsort.
    positions = np.arange(len(nodes), dtype=np.int32)
    grouped = csr_array((np.ones(len(nodes), bool), (nodes, positions)), shape=(nodes.max(initial=0) + 1, len(nodes)))
    return _layout(grouped)[::-1]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _pair_products(
    left: Parts, right: Parts, width: int, order: np.ndarray, starts: np.ndarray, partners: np.ndarray
) -> np.ndarray:
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    products = np.zeros(len(order), np.float32)
    dense = np.zeros(width, np.float32)
    for row in range(len(starts) - 1):
        first, last = left_starts[row], left_starts[row + 1]
        if first == last:
            continue
        for entry in range(first, last):
            dense[left_columns[entry]] = left_values[entry]
        for pair in order[starts[row] : starts[row + 1]]:
            begin, end = right_starts[partners[pair]], right_starts[partners[pair] + 1]
            total = np.float32(0)
            if end - begin < 32 * (last - first):
                for entry in range(np.uint64(begin), np.uint64(end)):
                    total += dense[right_columns[entry]] * right_values[entry]
            else:  # A hub is a candidate for many rows, so search it instead of reading it through.
                for entry in range(first, last):
                    found = begin + np.searchsorted(right_columns[begin:end], left_columns[entry])
                    if found < end and right_columns[found] == left_columns[entry]:
                        total += left_values[entry] * right_values[found]
            products[pair] = total
        for entry in range(first, last):
            dense[left_columns[entry]] = 0
    return products


@njit(cache=True, nogil=True)
def _top_products(left: Parts, right: Parts, width: int, count: int, effort: int) -> np.ndarray:
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    lengths = right_starts[1:] - right_starts[:-1]
    best = np.full((len(left_starts) - 1, count), -1, np.int32)
    best_sums = np.empty(count, np.float32)
    sums = np.zeros(width, np.float32)
    reached = np.empty(effort + 1, np.uint32)
    for row in range(len(best)):
        first = left_starts[row]
        columns = left_columns[first : left_starts[row + 1]]
        size, allowance = 0, effort
        for place in np.argsort(lengths[columns]):
            begin, taken = right_starts[columns[place]], min(lengths[columns[place]], allowance)
            weight = left_values[first + place]
            for entry in range(np.uint64(begin), np.uint64(begin + taken)):
                column = right_columns[entry]
                reached[np.uint64(size)] = column
                size += sums[column] == 0
                sums[column] += weight * right_values[entry]
            if (allowance := allowance - taken) == 0:
                break
        best_sums[:] = 0
        for column in reached[:size]:
            total, place = sums[column], count - 1
            sums[column] = 0
            if total > best_sums[place]:
                while place and total > best_sums[place - 1]:
                    best[row, place], best_sums[place] = best[row, place - 1], best_sums[place - 1]
                    place -= 1
                best[row, place], best_sums[place] = column, total
    return best

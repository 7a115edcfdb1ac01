"""Which n-grams a model knows, and how their counts become features."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numba
import numpy as np
from scipy.sparse import csr_array, hstack

from models.attributes.context import MEASURED
from models.attributes.ngrams import KEY_BITS, Counts

MOST_TERMS = 2**19
"""Per view. The rarest terms give way."""


@dataclass(frozen=True)
class Terms:
    """One view's keys, in ascending order, and how much each counts."""

    keys: np.ndarray
    rarity: np.ndarray

    @functools.cached_property
    def directory(self) -> tuple[np.ndarray, int]:
        """Where the keys with each run of leading bits start. Hashes spread evenly, so a look-up is a step or two."""
        bits = len(self.keys).bit_length()
        starts = np.zeros(2**bits + 1, np.int32)
        np.cumsum(np.bincount(self.keys >> (KEY_BITS - bits), minlength=2**bits), out=starts[1:])
        return starts, KEY_BITS - bits


NO_TERMS = Terms(np.empty(0, np.int32), np.empty(0, np.float32))


@dataclass(frozen=True)
class Vocabulary:
    """Columns are the views' terms, one view after another."""

    views: Mapping[str, Terms]
    authors: int = 0

    def __len__(self) -> int:
        return sum(len(terms.keys) for terms in self.views.values())

    def grow(self, blocks: Iterable[Counts], authors: int) -> tuple["Vocabulary", np.ndarray]:
        """Add the terms that two of these authors share. Also returns a mask of the columns that were there before.

        A term's rarity is its squared inverse document frequency. It is set once, because weights are learnt on it.
        """
        authors += self.authors
        views, kept = {}, []
        for name, (keys, uses) in sorted(_tally(blocks).items()):
            old = self.views.get(name, NO_TERMS)
            fresh = (uses >= 2) & ~np.isin(keys, old.keys, assume_unique=True)
            keys, uses = _commonest(keys[fresh], uses[fresh], MOST_TERMS - len(old.keys))
            rarity = np.ones(len(keys)) if name in MEASURED else (1 + np.log((1 + authors) / (1 + uses))) ** 2
            keys, rarity = np.concatenate([old.keys, keys]), np.concatenate([old.rarity, rarity], dtype=np.float32)
            order = np.argsort(keys, kind="stable")
            views[name] = Terms(keys[order], rarity[order])
            kept.append(order < len(old.keys))
        return Vocabulary(views, authors), np.concatenate(kept)

    def keep(self, columns: np.ndarray) -> "Vocabulary":
        """Only the columns that a mask marks."""
        masks = np.split(columns, np.cumsum([len(terms.keys) for terms in self.views.values()]))
        pairs = zip(self.views.items(), masks, strict=False)
        return Vocabulary({name: Terms(old.keys[mask], old.rarity[mask]) for (name, old), mask in pairs}, self.authors)

    def weigh(self, counts: Counts, weights: Mapping[str, float]) -> csr_array:
        """(1 + log count) × rarity, with each view scaled so that its squared length is its weight."""
        parts = []
        for name, terms in self.views.items():
            part = _known(counts[name], terms)
            _scale(part.data, part.indices, part.indptr, terms.rarity, name not in MEASURED, weights[name])
            parts.append(part)
        return hstack(parts, format="csr")

    def mark(self, counts: Counts) -> csr_array:
        """1 where an author uses a term."""
        matrix = hstack([_known(counts[name], terms) for name, terms in self.views.items()], format="csr")
        matrix.data[:] = 1
        return matrix


def _tally(blocks: Iterable[Counts]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each view's keys, and how many authors use each."""
    tallies: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    for counts in blocks:
        for name, matrix in counts.items():
            keys, uses = np.unique(matrix.indices.astype(np.int32, copy=False), return_counts=True)
            if name in tallies:
                earlier_keys, earlier_uses = _commonest(*tallies[name], 4 * MOST_TERMS)
                keys, places = np.unique(np.concatenate([earlier_keys, keys]), return_inverse=True)
                uses = np.bincount(places, np.concatenate([earlier_uses, uses]))
            tallies[name] = keys, uses
    return tallies


def _commonest(keys: np.ndarray, uses: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    if len(keys) <= most:
        return keys, uses
    chosen = np.sort(np.argsort(-uses, kind="stable")[:most])
    return keys[chosen], uses[chosen]


def _known(counts: csr_array, terms: Terms) -> csr_array:
    arrays = _look_up(counts.data, counts.indices, counts.indptr, terms.keys, *terms.directory)
    return csr_array(arrays, shape=(counts.shape[0], len(terms.keys)))


@numba.njit(cache=True)
def _look_up(
    counts: np.ndarray, keys: np.ndarray, ends: np.ndarray, known: np.ndarray, starts: np.ndarray, shift: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, columns = np.empty(len(keys), np.float32), np.empty(len(keys), np.int32)
    new_ends = np.zeros(len(ends), np.int32)
    size = 0
    for row in range(len(ends) - 1):
        for entry in range(ends[row], ends[row + 1]):
            bucket = keys[entry] >> shift
            for column in range(starts[bucket], starts[bucket + 1]):
                if known[column] == keys[entry]:
                    values[size], columns[size] = counts[entry], column
                    size += 1
                    break
        new_ends[row + 1] = size
    return values[:size], columns[:size], new_ends


@numba.njit(cache=True)
def _scale(
    values: np.ndarray, columns: np.ndarray, ends: np.ndarray, rarity: np.ndarray, damp: bool, weight: float
) -> None:
    for row in range(len(ends) - 1):
        squares = 0.0
        for entry in range(ends[row], ends[row + 1]):
            if damp and values[entry] > 1:
                values[entry] = 1 + np.log(values[entry])
            values[entry] *= rarity[columns[entry]]
            squares += values[entry] ** 2
        if squares:
            values[ends[row] : ends[row + 1]] *= np.sqrt(weight / squares)

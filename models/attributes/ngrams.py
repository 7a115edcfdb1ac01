"""Count each author's n-grams, under 31-bit hashes so that no text is kept."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numba
import numpy as np
from scipy.sparse import csr_array

from models.attributes.symbols import BREAK, Alphabet, Symbols

KEY_BITS = 31
KEYS = 2**KEY_BITS - 1

Counts = dict[str, csr_array]
"""For each view, a matrix with a row per author and a column per key."""


@dataclass(frozen=True)
class Author:
    user: str
    posts: Sequence[str] = ()
    profile: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    """One way to read an author: the n-grams of an alphabet, in posts or in profile fields."""

    alphabet: Alphabet
    shortest: int
    longest: int
    profile: bool = False
    weight: float = 1.0


def key(term: str) -> int:
    return zlib.crc32(term.encode(errors="surrogatepass")) % KEYS


def count_ngrams(authors: Sequence[Author], views: Mapping[str, View]) -> Counts:
    counts = {}
    for profile in {view.profile for view in views.values()}:
        lines = [list(author.profile.values()) if profile else author.posts for author in authors]
        first_lines = np.cumsum([0, *map(len, lines)])
        # Seeding by field keeps "Paris" the name apart from "Paris" the location.
        seeds = np.ones(first_lines[-1], np.uint64)
        if profile:
            seeds[:] = [key(name) for author in authors for name in author.profile]
        symbols = Symbols([line for own in lines for line in own])
        for name, view in views.items():
            if view.profile == profile:
                text = symbols.read(view.alphabet)
                breaks = np.flatnonzero(text == BREAK)
                matrix = _count(text, breaks, first_lines, seeds, view.shortest, view.longest)
                counts[name] = csr_array(matrix, shape=(len(authors), KEYS))
    return counts


@numba.njit(cache=True)
def _count(
    text: np.ndarray, breaks: np.ndarray, first_lines: np.ndarray, seeds: np.ndarray, shortest: int, longest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An n-gram may touch the breaks around its line, so openings and endings count, but never crosses one."""
    most = (len(text) + len(breaks)) * (longest - shortest + 1)
    counts, keys = np.empty(most, np.float32), np.empty(most, np.int32)
    ends = np.zeros(len(first_lines), np.int32)
    size = 0
    for author in range(len(first_lines) - 1):
        first, last = first_lines[author], first_lines[author + 1]
        grams = (breaks[last] - breaks[first] + last - first) * (longest - shortest + 1)
        # A table per author stays in the CPU's cache, which one over all keys would not.
        mask = (2 << int(np.log2(2 * grams + 1))) - 1
        places = np.full(mask + 1, -1, np.int32)
        for line in range(first, last):
            stop = breaks[line + 1] + 1
            for start in range(breaks[line], stop - 1):
                state = seeds[line] << np.uint64(32)
                for length in range(1, min(longest, stop - start) + 1):
                    state = _mix(state, text[start + length - 1])
                    if length < shortest:
                        continue
                    gram = np.int64(state >> np.uint64(64 - KEY_BITS)) % KEYS
                    slot = gram & mask
                    while places[slot] >= 0 and keys[places[slot]] != gram:
                        slot = (slot + 1) & mask
                    if places[slot] < 0:
                        places[slot], keys[size], counts[size] = size, gram, 0
                        size += 1
                    counts[places[slot]] += 1
        ends[author + 1] = size
    return counts[:size], keys[:size], ends


@numba.njit(cache=True, inline="always")
def _mix(state: np.uint64, symbol: int) -> np.uint64:
    state = (state ^ np.uint64(symbol)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))

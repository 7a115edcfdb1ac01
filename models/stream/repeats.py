"""Drops a post that is delivered twice."""

import numpy as np

from models.compute.arrays import Array, Record, record, zeros
from models.compute.compiling import entry
from models.stream.hashing import EMPTY, find, keys_of

WINDOW = 1_000_000
"""A repeat is dropped if it comes within this many adoptions with post ids. Up to twice as many are remembered."""


class Repeats:
    """Two sets of keys: when the newer is full, the older is emptied and takes its place."""

    def __init__(self, window: int = WINDOW) -> None:
        self.sets = zeros((2, 1 << (2 * window - 1).bit_length()), np.int64)
        self.tally = record(window=window, added=0)

    def fresh(self, posts: list[str | None], users: list[str], hashtags: list[str]) -> Array:
        """Which of these adoptions are new. One without a post id always is."""
        fresh = np.ones(len(posts), np.bool_)
        if named := [i for i, post in enumerate(posts) if post]:
            # With the user, since two platforms or two tables may number their posts alike.
            keys = keys_of([f"{posts[i]} {users[i]} {hashtags[i]}" for i in named])
            _remember(self.sets, self.tally, keys, np.array(named), fresh)
        return fresh


@entry
def _remember(sets: Array, tally: Record, keys: Array, places: Array, fresh: Array) -> None:
    size = sets.shape[1]
    for i in range(len(keys)):
        turn = tally.added // tally.window % 2
        newer, older = sets[turn], sets[1 - turn]
        slot = find(newer, 0, size, keys[i])
        if newer[slot] != EMPTY or older[find(older, 0, size, keys[i])] != EMPTY:
            fresh[places[i]] = False
            continue
        newer[slot] = keys[i]
        tally.added += 1
        if tally.added % tally.window == 0:
            older[:] = EMPTY

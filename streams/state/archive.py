"""Remembers where a replayed archive ended, so that whatever comes next may overlap it, with post ids or without."""

import msgspec
import numpy as np

from models.compute.arrays import Array
from models.engine.adoptions import Adoptions
from models.stream.hashing import keys_of

TAIL = 1000
"""The archive's last adoptions are known one by one, so that equal times and a few false dates lose nothing."""


class ArchiveEnd(msgspec.Struct):
    times: list[int] = []
    keys: list[int] = []
    unmatched: dict[int, int] = {}
    """How many adoptions with each key the archive's tail has that the present input has not repeated yet."""

    def extend(self, learned: Adoptions) -> None:
        """Note more of the archive, in time order."""
        if not learned.users:
            return
        new = learned.where(learned.times >= learned.times[-TAIL:][0])
        tail = sorted(zip(self.times + new.times.tolist(), self.keys + _keys(new).tolist(), strict=True))
        oldest = tail[-TAIL:][0][0]
        self.times, self.keys = ([pair[column] for pair in tail if pair[0] >= oldest] for column in (0, 1))

    def expect_overlap(self) -> None:
        """A new input begins."""
        keys, counts = np.unique(np.array(self.keys, np.int64), return_counts=True)
        self.unmatched = dict(zip(keys.tolist(), counts.tolist(), strict=True))

    def unseen(self, adoptions: Adoptions) -> Adoptions:
        """Drop what is older than the archive's tail, or in it."""
        if not self.times or not adoptions.users or adoptions.times.min() > self.times[-1]:
            return adoptions
        kept = adoptions.times >= self.times[0]
        doubtful = kept & (adoptions.times <= self.times[-1])
        for at, key in zip(np.flatnonzero(doubtful), _keys(adoptions.where(doubtful)).tolist(), strict=True):
            if self.unmatched.get(key):
                self.unmatched[key] -= 1
                kept[at] = False
        return adoptions.where(kept)


def _keys(adoptions: Adoptions) -> Array:
    rows = zip(adoptions.users, adoptions.hashtags, adoptions.times.tolist(), strict=True)
    return keys_of([f"{time} {hashtag} {user}" for user, hashtag, time in rows])

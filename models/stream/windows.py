"""Each hashtag's latest posts in time order, and walks over them.

A post's window is the earlier posts on its hashtag that are at most τ older. The paper walks forward through such
windows, which a stream could only do by waiting. These walks go backward over the same edges.
"""

from typing import NamedTuple

import numpy as np

from models.compute.arrays import Array, Record, record, zeros
from models.compute.chance import below
from models.compute.compiling import kernel
from models.stream.lists import BLOCK, Pool, append, pack, row_of, value_of
from models.stream.users import HOUR

KEPT = 512
"""How many of a hashtag's latest posts are always remembered."""
WIDEST = 8
"""A step goes back at most this many posts. Close neighbours teach the most, and a busy hashtag costs no more."""
LONG_GAPS = 0.03
"""The share of gaps between a cascade's adopters that an unfixed τ leaves out."""


class Windows(NamedTuple):
    posts: Array  # per cascade, a list of (user, second)
    pace: Record


def new_windows(capacity: int, tau: float | None) -> Windows:
    return Windows(zeros(capacity, BLOCK), record(tau=float(tau or HOUR), follows=tau is None, gaps=0))


@kernel
def insert(windows: Windows, pool: Pool, cascade: int, user: int, time: float) -> int:
    """Put a post after those that are no later, and return its place."""
    posts, second = windows.posts[cascade], int(time)
    append(pool, posts, pack(user, second), KEPT)
    at = posts.start + posts.size - 1
    while at > posts.start and value_of(pool.entries[at - 1]) > second:
        pool.entries[at] = pool.entries[at - 1]
        at -= 1
    pool.entries[at] = pack(user, second)
    return at - posts.start


@kernel
def follow_pace(pace: Record, gap: float) -> None:
    """Nudge τ towards the length that all but `LONG_GAPS` of the gaps fall within."""
    if pace.follows:
        pace.gaps += 1
        step = max(0.002, 2 / np.sqrt(pace.gaps + 15))
        pace.tau = max(1.0, pace.tau * np.exp(step * ((gap > pace.tau) - LONG_GAPS)))


@kernel
def walk(windows: Windows, pool: Pool, cascade: int, place: int, chance: Record, out: Array) -> int:
    """Write the users along a walk from the post at `place`, as far as `out` is long, and return how many."""
    first, entries = windows.posts[cascade].start, pool.entries
    at = first + place
    for step in range(len(out)):
        out[step] = row_of(entries[at])
        oldest = value_of(entries[at]) - windows.pace.tau
        low = max(first, at - WIDEST)
        while value_of(entries[low]) < oldest:
            low += 1
        if low == at:
            return step + 1
        at = low + below(chance, at - low)
    return len(out)

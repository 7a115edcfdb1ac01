"""Who has adopted each hashtag, and when a cascade is due a prediction."""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import quick_exp
from models.compute.arrays import Array, Record, fields, zeros
from models.compute.compiling import kernel
from models.stream.hashing import EMPTY, find
from models.stream.lists import BLOCK, ROW_MASK, Pool, append, enlarge, pack
from models.stream.users import DAY, HOUR

FIRST_PREDICTION = 3

CASCADE = fields(
    started=np.float64,
    last_adoption=np.float64,
    last_prediction=np.float64,
    position=np.int64,  # of its latest post in the stream
    last_lesson=np.int64,  # the heads of its chains in the ranker and in the ledger
    last_open=np.int64,
    hourly=np.float32,  # adopters, faded over an hour and a day up to `last_adoption`
    daily=np.float32,
    posts=np.float32,
    predicted_size=np.int32,
    scored=np.bool_,  # whether it falls to this shard
)


class Cascades(NamedTuple):
    rows: Array
    adopters: Array  # per cascade, a list of (user, second) in order of arrival
    members: Array  # per cascade, the set of its adopters' keys, which still knows a user who was evicted


def new_cascades(capacity: int) -> Cascades:
    return Cascades(zeros(capacity, CASCADE), zeros(capacity, BLOCK), zeros(capacity, BLOCK))


@kernel
def has_adopted(pool: Pool, members: Record, key: int) -> bool:
    return members.room > 0 and pool.entries[find(pool.entries, members.start, members.room, key)] == key


@kernel
def join(cascades: Cascades, pool: Pool, row: int, user: int, key: int, time: float) -> None:
    """Add a new adopter."""
    cascade = cascades.rows[row]
    if cascades.adopters[row].size == 0:
        cascade.started = cascade.last_adoption = time
    gap = abs(time - cascade.last_adoption)
    cascade.hourly = cascade.hourly * quick_exp(-gap / HOUR) + 1
    cascade.daily = cascade.daily * quick_exp(-gap / DAY) + 1
    cascade.started, cascade.last_adoption = min(cascade.started, time), time
    append(pool, cascades.adopters[row], pack(user, int(time)), ROW_MASK)
    _add_member(pool, cascades.members[row], key)


@kernel
def _add_member(pool: Pool, members: Record, key: int) -> None:
    slots = pool.entries
    members.size += 1
    if 4 * members.size > 3 * members.room:
        start, room = members.start, members.room
        enlarge(pool, members)
        for at in range(start, start + room):
            if slots[at] != EMPTY and slots[at] & 1:
                slots[find(slots, members.start, members.room, slots[at])] = slots[at]
    slots[find(slots, members.start, members.room, key)] = key


@kernel
def is_milestone(size: int) -> bool:
    """3, 5, 10, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1500 and so on."""
    while size > 500 and size % 10 == 0:
        size //= 10
    return size in (FIRST_PREDICTION, 5, 10, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500)


@kernel
def is_due(cascade: Record, size: int, time: float, refresh: float) -> bool:
    if not cascade.scored or size < FIRST_PREDICTION or size == cascade.predicted_size:
        return False
    return is_milestone(size) or abs(time - cascade.last_prediction) >= refresh

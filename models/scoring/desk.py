"""Scratch space for one prediction: its seeds, the users who got votes, and the shortlist."""

from typing import NamedTuple

import numpy as np

from models.compute.arrays import Array, Record, record, zeros
from models.compute.compiling import kernel
from models.compute.lanes import LANES, spread, store
from models.stream.cascades import has_adopted
from models.stream.lists import Pool, row_of
from models.stream.names import NOBODY
from models.stream.users import HISTORY

SEEDS = 16
"""How many of a cascade's latest adopters stand for it."""
SIMILAR = 64
"""How many similar cascades vote."""
SHORTLIST = 128
BARRED_ADOPTERS = 512
"""This many of the latest adopters get no votes. Earlier ones are turned away at the shortlist."""
MOST_USERS = 1 << 14
_BARRED = -1


class Desk(NamedTuple):
    """Users and cascades get a slot when first met. Slot 0 is a bin for what should not count."""

    seeds: Array  # newest first
    cascade_slots: Array
    cascades: Array
    shared: Array  # per cascade slot, sums over the seeds that adopted it too
    similar: Array
    ballots: Array
    user_slots: Array
    users: Array
    votes: Array
    merits: Array
    picks: Array
    shortlist: Array
    tally: Record


def new_desk(users: int, cascades: int) -> Desk:
    most_cascades = SEEDS * HISTORY + 2
    return Desk(
        seeds=zeros(SEEDS, np.int32),
        cascade_slots=zeros(cascades, np.int16),
        cascades=zeros(most_cascades, np.int32),
        shared=zeros((most_cascades, LANES)),
        similar=zeros(SIMILAR + 1, np.int32),
        ballots=zeros((5, LANES)),
        user_slots=zeros(users, np.int16),
        users=zeros(MOST_USERS + 1, np.int32),
        votes=zeros((MOST_USERS + 1, LANES)),
        merits=zeros(MOST_USERS),
        picks=zeros(SHORTLIST + 1, np.int32),
        shortlist=zeros(SHORTLIST, np.int32),
        tally=record(seeds=0, similar=0, users=0, shortlist=0),
    )


@kernel
def open_desk(desk: Desk, pool: Pool, adopters: Record) -> None:
    desk.tally.seeds = desk.tally.shortlist = desk.tally.similar = 0
    desk.tally.users = 1
    desk.user_slots[NOBODY] = _BARRED
    for back in range(min(adopters.size, BARRED_ADOPTERS)):
        user = row_of(pool.entries[adopters.start + adopters.size - 1 - back])
        desk.user_slots[user] = _BARRED
        if user != NOBODY and desk.tally.seeds < SEEDS:
            desk.seeds[desk.tally.seeds] = user
            desk.tally.seeds += 1


@kernel
def clear_desk(desk: Desk, pool: Pool, adopters: Record) -> None:
    for back in range(min(adopters.size, BARRED_ADOPTERS)):
        desk.user_slots[row_of(pool.entries[adopters.start + adopters.size - 1 - back])] = 0
    for slot in range(1, desk.tally.users):
        desk.user_slots[desk.users[slot]] = 0


@kernel
def slot_of(desk: Desk, user: int) -> int:
    """The user's slot, or the bin if they are barred. The next slot is always made ready, which spares a branch."""
    free, slot = desk.tally.users, desk.user_slots[user]
    is_new = (slot == 0) & (free < MOST_USERS)
    slot = desk.user_slots[user] = slot + is_new * free
    desk.users[free] = user
    store(desk.votes, free, 0, spread(0))
    desk.tally.users = free + is_new
    return max(slot, 0)


@kernel
def consider(desk: Desk, pool: Pool, users: Array, members: Record, user: int) -> None:
    """Put a user on the shortlist, unless it is full, or they are on it, or they cannot be a candidate."""
    slot = slot_of(desk, user) if desk.tally.shortlist < SHORTLIST else 0
    if slot:
        desk.user_slots[user] = _BARRED
        if users[user].posts > 0 and not users[user].hidden and not has_adopted(pool, members, users[user].key):
            desk.shortlist[desk.tally.shortlist] = slot
            desk.tally.shortlist += 1

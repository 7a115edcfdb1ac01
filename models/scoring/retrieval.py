"""The first stage: a shortlist from the votes, the index and the most active users."""

from models.compute.algebra import f32
from models.compute.arrays import Record
from models.compute.compiling import kernel
from models.compute.lanes import prefetch
from models.compute.selection import select
from models.scoring.desk import SHORTLIST, Desk, consider
from models.scoring.votes import ADJACENT, AFTERWARDS, CLOSE, CLOSER, RECENT, TOTAL
from models.stream.lists import Pool
from models.stream.users import BOARD, Users
from models.vectors.index import NEIGHBOURS, Index

FROM_VOTES, FROM_INDEX = 96, 8
_TELLING = (CLOSE, CLOSER, RECENT, AFTERWARDS, ADJACENT)


@kernel
def shortlist_voted(desk: Desk, pool: Pool, users: Users, members: Record) -> None:
    desk.merits[: desk.tally.users] = 0
    for kind in _TELLING:
        share = f32(1) / desk.ballots[TOTAL, kind]
        for slot in range(1, desk.tally.users):
            desk.merits[slot] += share * desk.votes[slot, kind]
    shortlist_best(desk, pool, users, members, FROM_VOTES)


@kernel
def shortlist_best(desk: Desk, pool: Pool, users: Users, members: Record, wanted: int) -> None:
    picks = desk.picks[: select(desk.merits, desk.tally.users, wanted, desk.picks)]
    for slot in picks:
        prefetch(users.rows, desk.users[slot])
    for slot in picks:
        consider(desk, pool, users.rows, members, desk.users[slot])


@kernel
def shortlist_neighbours(desk: Desk, pool: Pool, users: Users, index: Index, members: Record) -> None:
    until = desk.tally.shortlist + FROM_INDEX
    for rank in range(NEIGHBOURS):
        for seed in desk.seeds[: desk.tally.seeds]:
            if desk.tally.shortlist >= until:
                return
            consider(desk, pool, users.rows, members, index.neighbours[index.places[seed], rank])


@kernel
def shortlist_active(desk: Desk, pool: Pool, users: Users, members: Record) -> None:
    """Fill the shortlist with the most active users and the latest posters, and failing those, with the oldest."""
    recent = users.recent
    for rank in range(len(recent)):
        if desk.tally.shortlist == SHORTLIST:
            return
        for board in range(len(users.boards) if rank < BOARD else 0):
            consider(desk, pool, users.rows, members, users.boards[board, rank])
        consider(desk, pool, users.rows, members, recent[(users.tally.posts - 1 - rank) % len(recent)])
    for user in range(1, min(users.tally.top_row, 4096) + 1):
        consider(desk, pool, users.rows, members, user)

"""How active each user is, and who is most active now."""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import quick_exp
from models.compute.arrays import Array, Record, fields, record, zeros
from models.compute.compiling import kernel
from models.compute.selection import order
from models.stream.lists import BLOCK, Pool, append, pack
from models.stream.names import NOBODY

HOUR, DAY = 3600.0, 86400.0
SPANS = (HOUR, DAY, 7 * DAY, 60 * DAY)
"""The time constants, in seconds, at which activity fades."""
LONGEST = len(SPANS) - 1
_RATES = -1 / np.array(SPANS, np.float32)
HISTORY = 128
"""How many of a user's latest cascades are always remembered."""
RECENT, BOARD = 256, 64
ALL_TIME = len(SPANS)
"""The board of those with the most adoptions, after one board for each span."""

USER = fields(
    key=np.int64,
    last_seen=np.float64,
    activity=(np.float32, len(SPANS)),  # first adoptions, faded up to `last_seen`
    first_seen=np.float32,
    posts=np.float32,
    adoptions=np.float32,
    lateness=np.float32,  # running mean of the log of their place among a cascade's adopters
    followings=np.float32,  # adoptions of cascades that were well under way, faded at the longest span
    hidden=np.bool_,  # excluded or erased: never a candidate
    position=np.int64,  # of their latest post in the stream
)


class Users(NamedTuple):
    rows: Array
    history: Array  # per user, a list of (cascade, place among its adopters)
    recent: Array  # a ring of the latest posts' users
    boards: Array  # the most active users by each measure, best first
    entrants: Array
    merits: Array
    ranking: Array
    tally: Record


def new_users(capacity: int) -> Users:
    return Users(
        rows=zeros(capacity, USER),
        history=zeros(capacity, BLOCK),
        recent=zeros(RECENT, np.int32),
        boards=zeros((ALL_TIME + 1, BOARD), np.int32),
        entrants=zeros(RECENT + BOARD, np.int32),
        merits=zeros(RECENT + BOARD),
        ranking=zeros(BOARD, np.int32),
        tally=record(posts=0, adoptions=0, top_row=0),
    )


@kernel
def faded(user: Record, span: int, now: float) -> float:
    # The distance counts either way, so a user whose clock once ran years ahead does not look active for years.
    return user.activity[span] * quick_exp(np.float32(abs(now - user.last_seen)) * _RATES[span])


@kernel
def note_post(users: Users, row: int, time: float) -> None:
    user, tally = users.rows[row], users.tally
    if user.posts == 0:
        user.first_seen = user.last_seen = time
        tally.top_row = max(tally.top_row, row)
    if not 0 <= user.last_seen - time < DAY:
        for span in range(len(SPANS)):
            user.activity[span] = faded(user, span, time)
        user.followings *= quick_exp(-abs(time - user.last_seen) / SPANS[LONGEST])
        user.last_seen = time
    user.posts += 1
    user.position = tally.posts
    users.recent[tally.posts % RECENT] = row
    tally.posts += 1
    if tally.posts % RECENT == 0:
        _renew_boards(users, time)


@kernel
def note_adoption(users: Users, pool: Pool, row: int, cascade: int, place: int) -> None:
    user = users.rows[row]
    user.adoptions += 1
    for span in range(len(SPANS)):
        user.activity[span] += 1
    user.lateness += (np.log(1 + place) - user.lateness) / min(user.adoptions, 32)
    user.followings += min(place, 10) ** 2 / 100
    users.tally.adoptions += 1
    append(pool, users.history[row], pack(cascade, place), HISTORY)


@kernel
def _renew_boards(users: Users, now: float) -> None:
    """Only a post raises a user's standing, so the leaders are among the old leaders and those who posted since."""
    since = users.tally.posts - RECENT
    posters = 0
    for i in range(RECENT):
        users.entrants[posters] = users.recent[i]
        posters += users.recent[i] != NOBODY and users.rows[users.recent[i]].position == since + i
    for span in range(len(users.boards)):
        board, count = users.boards[span], posters
        for row in board:
            if row != NOBODY and users.rows[row].position < since:
                users.entrants[count] = row
                count += 1
        for i in range(count):
            user = users.rows[users.entrants[i]]
            users.merits[i] = user.adoptions if span == ALL_TIME else faded(user, span, now)
        found = order(users.merits, count, BOARD, users.ranking)
        for place in range(BOARD):
            board[place] = users.entrants[users.ranking[place]] if place < found else NOBODY

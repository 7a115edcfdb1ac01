"""The paper's rankings: by a candidate's least or average distance to the adopters, between unit vectors.

Singh, Bagchi and Singla (2015), section 6.2.1. Their vocabulary leaves out rare users. Here users who have been
quiet come last: the vector of someone who was seen once stays beside that one cascade's adopters for ever.
"""

import numpy as np

from models.compute.algebra import dot, f32
from models.compute.arrays import Array
from models.compute.compiling import kernel
from models.scoring.desk import MOST_USERS, SEEDS, SHORTLIST, Desk, slot_of
from models.stream.users import LONGEST, Users, faded
from models.vectors.index import Index
from models.vectors.trainer import Trainer

EXACT = MOST_USERS - 2 * SHORTLIST
"""With no more users than this, all of them are measured."""
QUIET = 1
"""A user is quiet with no more adoptions than this, faded at the longest span."""


@kernel
def measure_nearby(
    desk: Desk, directions: Array, trainer: Trainer, index: Index, users: Users, now: float, least: bool
) -> None:
    """Give a merit to the seeds' neighbours, to theirs, and to the newcomers whom the index does not have yet."""
    if users.tally.top_row <= EXACT:
        for user in range(1, users.tally.top_row + 1):
            slot_of(desk, user)
    else:
        for user in index.newcomers:
            slot_of(desk, user)
        for seed in desk.seeds[: desk.tally.seeds]:
            for neighbour in index.neighbours[index.places[seed]]:
                slot_of(desk, neighbour)
                for user in index.neighbours[index.places[neighbour]]:
                    slot_of(desk, user)
    desk.merits[0] = 0
    for slot in range(1, desk.tally.users):
        # For the average, the seeds' mean direction sorts nearly as they all would, for one product each.
        seeds = directions[: desk.tally.seeds] if least else directions[SEEDS : SEEDS + 1]
        desk.merits[slot] = closeness(trainer, users.rows, desk.users[slot], seeds, now, least)


@kernel
def closeness(trainer: Trainer, rows: Array, user: int, directions: Array, now: float, least: bool) -> float:
    """1 − distance / 2, or a tenth of that for a quiet user. It is 0 if the user, or every direction, is untrained."""
    if trainer.effort[user] == 0:
        return f32(0)
    scale = f32(1) / np.sqrt(dot(trainer.vectors, user, trainer.vectors, user))
    best, total, count = f32(0), f32(0), f32(1e-9)
    for i in range(len(directions)):
        cosine = scale * dot(trainer.vectors, user, directions, i)
        if cosine != 0:
            near = f32(1) - np.sqrt(max(f32(0), f32(0.5) - f32(0.5) * cosine))
            best, total, count = max(best, near), total + near, count + f32(1)
    return (best if least else total / count) * f32(1 if faded(rows[user], LONGEST, now) > QUIET else 0.1)

"""Incremental Skip-gram with negative sampling.

Every pair of users on a walk is a positive example, and each of them paired with a few noise users, shared by the
whole walk, is a negative one. A user has one vector, which serves as both centre and context, so users who adopt
together end up close, not merely users who adopt with the same third parties. One AdaGrad step per walk raises

    Σ_{i<j} log σ(xᵢ·xⱼ − s)  +  w Σᵢ Σₙ log σ(s − xᵢ·xₙ)

where w gives each user's negatives `NOISE_WEIGHT` times the weight of their positives, and the shift s lets
unrelated users be orthogonal rather than opposed.
"""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import add, dot, f32, multiply, prefetch_row, put, sigmoid
from models.compute.arrays import Array, Record, record, zeros
from models.compute.chance import below, uniform
from models.compute.compiling import kernel
from models.compute.lanes import padded, prefetch
from models.stream.lists import pack, row_of
from models.stream.names import NOBODY

NEGATIVES = 6
NOISE_WEIGHT = 3.0
SHIFT = 3.0
RATE = 1.0
FADE = 0.001
"""The share of a user's summed squared gradients that each step forgets, so that learning never stops."""
FIRST_LENGTH = 2.0
"""A long random start keeps a user of whom little is known far from everyone."""
MEMORY = 1 << 21
"""How many of the latest adoptions noise users and replayed walks are drawn from."""


class Trainer(NamedTuple):
    vectors: Array
    effort: Array  # per user, the faded sum of squared gradients; zero until they are first trained
    walked: Array  # per user, whether they were ever trained as more than noise
    adoptions: Array  # a ring of (user, cascade)
    batch: Array  # the users of one step: a walk's, then the noise
    gathered: Array
    pulls: Array
    gradients: Array
    tally: Record


def new_trainer(capacity: int, dimensions: int, walk_length: int) -> Trainer:
    width, most = padded(dimensions), padded(walk_length + NEGATIVES)
    return Trainer(
        vectors=zeros((capacity, width)),
        effort=zeros(capacity),
        walked=zeros(capacity, np.bool_),
        adoptions=zeros(MEMORY, np.int64),
        batch=zeros(most, np.int32),
        gathered=zeros((most, width)),
        pulls=zeros((most, most)),
        gradients=zeros((most, width)),
        tally=record(dimensions=dimensions, adoptions=0, walks=0),
    )


@kernel
def remember(trainer: Trainer, user: int, cascade: int) -> None:
    trainer.adoptions[trainer.tally.adoptions % MEMORY] = pack(user, cascade)
    trainer.tally.adoptions += 1


@kernel
def recall(trainer: Trainer, chance: Record) -> int:
    """One of the remembered adoptions, at random."""
    return trainer.adoptions[below(chance, min(trainer.tally.adoptions, MEMORY))]


@kernel
def prefetch_recalls(trainer: Trainer, chance: Record, count: int) -> None:
    state = chance.state
    for _ in range(count):
        prefetch(trainer.adoptions, below(chance, min(trainer.tally.adoptions, MEMORY)))
    chance.state = state


@kernel
def train(trainer: Trainer, walk: Array, length: int, chance: Record) -> None:
    """Learn from the distinct users of a walk."""
    prefetch_recalls(trainer, chance, NEGATIVES + 1)
    count = 0
    for i in range(length):
        count = _enlist(trainer, count, walk[i])
    if count < 2:
        return
    walkers = count
    for _ in range(NEGATIVES):
        count = _enlist(trainer, count, row_of(recall(trainer, chance)))
    differentiate(trainer, walkers, count)
    for i in range(count):
        user = trainer.batch[i]
        effort = trainer.effort[user] * f32(1 - FADE) + dot(trainer.gradients, i, trainer.gradients, i)
        trainer.effort[user] = effort
        if i < walkers:
            trainer.walked[user] = True
        add(trainer.vectors, user, f32(RATE) / np.sqrt(effort + f32(0.1)), trainer.gradients, i)
    trainer.tally.walks += 1


@kernel
def _enlist(trainer: Trainer, count: int, user: int) -> int:
    """Add a user to the batch unless they are in it."""
    for i in range(count):
        if trainer.batch[i] == user:
            return count
    if user == NOBODY:
        return count
    prefetch_row(trainer.vectors, user)
    prefetch(trainer.effort, user)
    prefetch(trainer.walked, user)
    trainer.batch[count] = user
    return count + 1


@kernel
def start_vector(trainer: Trainer, user: int, chance: Record) -> None:
    dimensions = trainer.tally.dimensions
    for column in range(dimensions):
        trainer.vectors[user, column] = (uniform(chance) - 0.5) * FIRST_LENGTH * np.sqrt(12 / dimensions)


@kernel
def differentiate(trainer: Trainer, walkers: int, count: int) -> None:
    """Fill `gradients` for the batch, whose first `walkers` users are the walk's."""
    gathered, pulls = trainer.gathered, trainer.pulls
    for i in range(count):
        put(gathered, i, f32(1), trainer.vectors, trainer.batch[i])
    for i in range(walkers):
        for j in range(i + 1, count):
            pulls[i, j] = dot(gathered, i, gathered, j)
    weight = f32(NOISE_WEIGHT * (walkers - 1) / max(1, count - walkers))
    for i in range(walkers):
        for j in range(pulls.shape[1]):
            likely = sigmoid(pulls[i, j] - f32(SHIFT))
            pulls[i, j] = f32(1) - likely if j < walkers else -weight * likely
    for i in range(count):
        pulls[i, i] = 0
        for j in range(i):
            pulls[i, j] = pulls[j, i] = pulls[j, i] if j < walkers else f32(0)
    multiply(pulls, gathered, trainer.gradients, count, count)

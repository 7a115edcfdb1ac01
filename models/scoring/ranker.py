"""The second stage: a network that learns from who really adopts.

A prediction's shortlist is kept as a lesson, with the features as they were then. Each later adoption of the hashtag
marks its user in the lesson, and the network keeps training on random lessons to put the marked users first (softmax
cross-entropy). There is no waiting period, and no feature can leak from after the prediction.
"""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import f32, quick_exp
from models.compute.arrays import Array, Record, fields, record, zeros
from models.compute.chance import below, uniform
from models.compute.compiling import kernel
from models.scoring.desk import SHORTLIST, Desk
from models.scoring.features import ACTIVITY, FEATURES, VECTORS
from models.scoring.network import Network, learn, new_network, recollect, shrink
from models.scoring.votes import AFTERWARDS, CLOSE, CLOSER, RECENT, SUCCESSOR
from models.stream.users import DAY

LATER, NEXT = 0, 1
"""The network's outputs: who adopts at any later time, and who adopts very next."""
LESSONS = 8192
LESSON = fields(previous=np.int64, cascade=np.int32, size=np.int32, count=np.int32, marked=np.int32)


class Ranker(NamedTuple):
    network: Network
    lessons: Array
    users: Array
    turns: Array  # per candidate, how many adopters after the prediction they came; 0 if they have not
    features: Array
    tally: Record


def new_ranker(seed: int) -> Ranker:
    prior = np.zeros((2, FEATURES), np.float32)
    prior[:, [CLOSE, CLOSER, RECENT, AFTERWARDS]] = 0.3
    prior[NEXT, SUCCESSOR] = 0.5
    prior[:, [ACTIVITY + 1, ACTIVITY + 2]] = 0.2
    prior[:, ACTIVITY + 6] = -0.2
    prior[:, VECTORS] = 0.5
    return Ranker(
        network=new_network(prior, SHORTLIST, seed),
        lessons=zeros(LESSONS, LESSON),
        users=zeros((LESSONS, SHORTLIST), np.int32),
        turns=zeros((LESSONS, SHORTLIST), np.uint8),
        features=zeros((LESSONS, SHORTLIST, FEATURES), np.int8),
        tally=record(lessons=0, pace=0.0, time=0.0),
    )


@kernel
def keep(
    ranker: Ranker, desk: Desk, features: Array, row: int, cascade: Record, size: int, now: float, chance: Record
) -> None:
    """Make the shortlist a lesson. A busy stream keeps only a sample, so that lessons last a day or so."""
    tally = ranker.tally
    tally.pace, tally.time = tally.pace * np.exp(-min(abs(now - tally.time) / DAY, 0.01)) + 1, now
    if uniform(chance) * tally.pace > LESSONS:
        return
    slot, count = tally.lessons % LESSONS, desk.tally.shortlist
    lesson = ranker.lessons[slot]
    lesson.previous, lesson.cascade, lesson.size, lesson.count, lesson.marked = cascade.last_lesson, row, size, count, 0
    tally.lessons += 1
    cascade.last_lesson = tally.lessons
    for i in range(count):
        ranker.users[slot, i], ranker.turns[slot, i] = desk.users[desk.shortlist[i]], 0
    shrink(features, count, ranker.features[slot])


@kernel
def mark(ranker: Ranker, cascade: Record, user: int, place: int) -> None:
    """Note a new adopter in the cascade's latest lessons."""
    number = cascade.last_lesson
    for _ in range(32):
        if number <= max(0, ranker.tally.lessons - LESSONS):
            return
        slot = (number - 1) % LESSONS
        lesson, found = ranker.lessons[slot], np.int32(0)
        for i in range(lesson.count):
            found = np.int32(found + (np.int32(i + 1) if ranker.users[slot, i] == user else np.int32(0)))
        if found:
            ranker.turns[slot, found - 1] = min(place - lesson.size + 1, 255)
            lesson.marked += 1
        number = lesson.previous


@kernel
def softmax(scores: Array, count: int) -> None:
    highest, total = f32(-1e30), f32(0)
    for i in range(count):
        highest = max(highest, scores[i])
    for i in range(count):
        scores[i] = quick_exp(scores[i] - highest)
        total += scores[i]
    for i in range(count):
        scores[i] /= total


@kernel
def study(ranker: Ranker, chance: Record) -> None:
    """Train on one random lesson, the likelier the more of its candidates adopted."""
    kept, network = min(ranker.tally.lessons, LESSONS), ranker.network
    for _ in range(64 if kept else 0):
        slot = below(chance, kept)
        if ranker.lessons[slot].marked > below(chance, 12):
            break
    else:
        return
    count, turns = ranker.lessons[slot].count, ranker.turns[slot]
    recollect(network, ranker.features[slot], count)
    for output in (LATER, NEXT):
        slopes, total = network.outputs[output], f32(0)
        softmax(slopes, count)
        for i in range(count):
            total += _target(turns[i], output)
        scale = f32(1 if output == LATER else 0.35) / max(total, f32(1))
        for i in range(count):
            slopes[i] = (slopes[i] * total - _target(turns[i], output)) * scale
    learn(network, count, 0.0007 + 10 / (1000 + network.tally.steps), 0.05)


@kernel
def _target(turn: int, output: int) -> float:
    return f32(0) if turn == 0 else f32(1) if output == LATER else f32(1) / f32(turn) ** 3

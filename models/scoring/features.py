"""What the ranker knows of a candidate: three groups of sixteen numbers, each of about unit size."""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import add, dot, f32, prefetch_row, put_unit, rough_log
from models.compute.arrays import Array, Record, zeros
from models.compute.compiling import kernel
from models.compute.lanes import LANES, load, multiply_add, spread, store
from models.scoring.desk import SEEDS, SHORTLIST, Desk
from models.scoring.votes import CLOSER, MANY, OVERLAPPING, RECENT, TOTAL
from models.stream.names import NOBODY
from models.stream.users import DAY, SPANS, faded

VOTES, ACTIVITY, VECTORS, CONTEXT, FEATURES = 0, 16, 28, 32, 48
"""Where each group starts. Context is the same for every candidate, and tells the network how to weigh the rest."""


class Sheet(NamedTuple):
    """Scratch space for one prediction's features."""

    features: Array
    heeded: Array  # ones; a zero hides that feature, to measure what it adds
    context: Array
    directions: Array  # the seeds' unit vectors, then their mean, then a mean that favours the latest
    scores: Array
    ranking: Array


def new_sheet(width: int) -> Sheet:
    return Sheet(
        zeros((SHORTLIST, FEATURES)),
        np.ones(FEATURES, np.float32),
        zeros((2, LANES)),
        zeros((SEEDS + 2, width)),
        zeros(SHORTLIST),
        zeros(SHORTLIST, np.int32),
    )


@kernel
def aim(sheet: Sheet, desk: Desk, vectors: Array, effort: Array) -> None:
    """Fill `directions`. A seed whose vector was never trained points nowhere."""
    directions, seeds = sheet.directions, desk.tally.seeds
    directions[SEEDS:] = 0
    for seed in desk.seeds[:seeds]:
        prefetch_row(vectors, seed)
    for seed in range(seeds):
        put_unit(directions, seed, vectors, desk.seeds[seed] if effort[desk.seeds[seed]] > 0 else NOBODY)
        add(directions, SEEDS, f32(1 / seeds), directions, seed)
        add(directions, SEEDS + 1, f32(0.4) * f32(0.6) ** seed, directions, seed)


@kernel
def _describe_context(sheet: Sheet, desk: Desk, users: Array, cascade: Record, size: int, now: float) -> None:
    context, seeds, totals = sheet.context[0], max(1, desk.tally.seeds), desk.ballots[TOTAL]
    adoptions = lateness = 0.0
    for seed in desk.seeds[: desk.tally.seeds]:
        adoptions += rough_log(users[seed].adoptions + 1)
        lateness += users[seed].lateness
    context[0] = 1
    context[1] = rough_log(size / 10)
    context[2] = rough_log((abs(now - cascade.started) + 60) / DAY) / 3
    context[3] = rough_log((abs(now - cascade.last_adoption) + 5) / 3600) / 3
    context[4] = rough_log(cascade.hourly + 0.5) - 1
    context[5] = rough_log(cascade.daily + 0.5) - 1
    context[6] = rough_log(cascade.posts / size + 0.1)
    context[7] = (adoptions / seeds - 3) / 2
    context[8] = lateness / seeds - 2
    context[9] = 3 * dot(sheet.directions, SEEDS, sheet.directions, SEEDS) - 1
    context[10] = rough_log(totals[MANY] + 1) - 3
    context[11] = rough_log(totals[CLOSER] + 1e-3) / 3
    context[12] = rough_log(totals[OVERLAPPING] + 1) / 3 - 2
    context[13] = rough_log(totals[RECENT] + 1e-3) / 3 - 1
    context[14] = np.sin(2 * np.pi * now / DAY) / 2
    context[15] = np.cos(2 * np.pi * now / DAY) / 2


@kernel
def describe(sheet: Sheet, desk: Desk, users: Array, vectors: Array, cascade: Record, size: int, now: float) -> None:
    """Fill a row of features for each candidate on the shortlist, after `aim`."""
    for slot in desk.shortlist[: desk.tally.shortlist]:
        prefetch_row(vectors, desk.users[slot])
    _describe_context(sheet, desk, users, cascade, size, now)
    count, features = desk.tally.shortlist, sheet.features
    for lane in range(LANES):
        sheet.context[1, lane] = 30 / desk.ballots[TOTAL, lane]
    age = f32(abs(now - cascade.started) + 60)
    for i in range(count):
        slot = desk.shortlist[i]
        store(features, i, VOTES, multiply_add(load(desk.votes, slot, 0), load(sheet.context, 1, 0), spread(0.03)))
        _describe_activity(features[i], users[desk.users[slot]], age, now)
    for i in range(count):
        for column in range(CONTEXT):
            features[i, column] = rough_log(features[i, column]) * f32(0.5)
    for i in range(count):
        _describe_vector(features[i], vectors, desk.users[desk.shortlist[i]], sheet.directions, desk.tally.seeds)
        store(features, i, CONTEXT, load(sheet.context, 0, 0))
    for column in range(FEATURES):
        if not sheet.heeded[column]:
            features[:count, column] = 0


@kernel
def _describe_activity(row: Array, user: Record, age: float, now: float) -> None:
    """Positive numbers, whose logarithms are the features."""
    absent, known = f32(abs(now - user.last_seen) + 5), f32(abs(now - user.first_seen) + 600)
    for span in range(len(SPANS)):
        row[ACTIVITY + span] = faded(user, span, now) + f32(0.05)
    row[ACTIVITY + 4] = user.adoptions * f32(1 / 16) + f32(0.01)
    row[ACTIVITY + 5] = user.posts / (user.adoptions + f32(0.01))
    row[ACTIVITY + 6] = np.sqrt(absent * f32(1 / DAY))
    row[ACTIVITY + 7] = np.sqrt(absent / age)
    row[ACTIVITY + 8] = known * f32(1 / (30 * DAY))
    row[ACTIVITY + 9] = user.followings * f32(1 / 8) + f32(0.01)
    row[ACTIVITY + 10] = (user.lateness * f32(0.5) + f32(0.1)) ** 4
    row[ACTIVITY + 11] = absent * user.adoptions / known + f32(0.01)


@kernel
def _describe_vector(row: Array, vectors: Array, user: int, directions: Array, seeds: int) -> None:
    scale = f32(4) / np.sqrt(dot(vectors, user, vectors, user) + f32(1e-20))
    along, best = dot(vectors, user, directions, SEEDS), f32(0)
    for seed in range(min(seeds, 4)):
        best = max(best, dot(vectors, user, directions, seed))
    row[VECTORS] = scale * along - f32(1)
    row[VECTORS + 1] = scale * dot(vectors, user, directions, SEEDS + 1) - f32(1)
    row[VECTORS + 2] = scale * best - f32(1.5)
    row[VECTORS + 3] = along * f32(0.5)

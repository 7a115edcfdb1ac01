"""What the ranker knows of a candidate: three groups of sixteen numbers, each of about unit size."""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import add, dot, f32, prefetch_row, put_unit, rough_log
from models.compute.arrays import Array, Record, zeros
from models.compute.compiling import kernel
from models.compute.lanes import LANES, load, store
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
    context[3] = rough_log((abs(now - cascade.last_adoption) + 60) / 3600) / 3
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
    features, directions = sheet.features, sheet.directions
    for lane in range(LANES):
        sheet.context[1, lane] = 1 / desk.ballots[TOTAL, lane]
    age = abs(now - cascade.started) + 60
    for i in range(desk.tally.shortlist):
        slot = desk.shortlist[i]
        row = desk.users[slot]
        user = users[row]
        for lane in range(LANES):
            features[i, VOTES + lane] = desk.votes[slot, lane] * sheet.context[1, lane] * f32(30) + f32(0.03)
        absent, known = abs(now - user.last_seen) + 60, abs(now - user.first_seen) + 600
        for span in range(len(SPANS)):
            features[i, ACTIVITY + span] = faded(user, span, now) + f32(0.05)
        features[i, ACTIVITY + 4] = user.adoptions / 16 + 0.01
        features[i, ACTIVITY + 5] = user.posts / (user.adoptions + 0.01)
        features[i, ACTIVITY + 6] = np.sqrt(absent / DAY)
        features[i, ACTIVITY + 7] = np.sqrt(absent / age)
        features[i, ACTIVITY + 8] = known / (30 * DAY)
        features[i, ACTIVITY + 9] = user.followings / 8 + 0.01
        features[i, ACTIVITY + 10] = (user.lateness / 2 + 0.1) ** 4
        features[i, ACTIVITY + 11] = absent * user.adoptions / known + 0.01
        for column in range(CONTEXT):
            features[i, column] = rough_log(features[i, column]) * f32(0.5)
        scale = f32(1) / np.sqrt(dot(vectors, row, vectors, row) + f32(1e-20))
        best = f32(-1e9)
        for seed in range(desk.tally.seeds):
            best = max(best, dot(vectors, row, directions, seed))
        features[i, VECTORS] = 4 * scale * dot(vectors, row, directions, SEEDS) - 1
        features[i, VECTORS + 1] = 4 * scale * dot(vectors, row, directions, SEEDS + 1) - 1
        features[i, VECTORS + 2] = 4 * max(scale * best, -1) - 2
        features[i, VECTORS + 3] = dot(vectors, row, directions, SEEDS) / 2
        store(features, i, CONTEXT, load(sheet.context, 0, 0))
        for column in range(FEATURES):
            features[i, column] *= sheet.heeded[column]

"""Predictions whose horizon has not passed: which come true, how they grade, and what that teaches about probability.

When a prediction closes, each of its candidates has or has not adopted in time. A small network learns from that
(logistic loss) to turn the ranker's scores and the cascade's pace into a probability.
"""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import f32, rough_log, sigmoid
from models.compute.arrays import Array, Record, fields, record, zeros
from models.compute.chance import uniform
from models.compute.compiling import kernel
from models.compute.lanes import LANES, load, store
from models.scoring.desk import SHORTLIST
from models.scoring.features import ACTIVITY, CONTEXT, VECTORS, Sheet
from models.scoring.network import Network, forward, learn, new_network, recollect, shrink
from models.scoring.ranker import LATER, NEXT
from models.scoring.votes import CLOSER, NEARBY, ONGOING, OVERLAPPING, RECENT
from models.stream.cascades import has_adopted
from models.stream.lists import Pool
from models.stream.names import NOBODY
from models.stream.users import ALL_TIME, Users

GRADED = 10
"""Grades count hits among this many candidates: Precision@10."""
LONGEST_CHAIN = 256
"""The most open predictions of one cascade that an adoption is checked against."""
_BORROWED = (CLOSER, OVERLAPPING, RECENT, ONGOING, NEARBY, *range(ACTIVITY, ACTIVITY + 8), VECTORS)
_INPUTS = 2 * LANES

OPEN = fields(
    previous=np.int64,
    time=np.int64,
    position=np.int64,
    cascade=np.int32,
    size=np.int32,
    count=np.int32,
    baseline_hits=np.int32,
    baseline=(np.int32, GRADED),  # the most frequent adopters of all, who had not adopted this
)
OUTCOME = fields(event=np.int64, time=np.int64, cascade=np.int32, size=np.int32, rank=np.int32)


class Ledger(NamedTuple):
    network: Network
    open: Array  # a ring, oldest first
    users: Array
    came_true: Array
    inputs: Array
    tally: Record


def new_ledger(capacity: int, top: int, horizon: float, seed: int) -> Ledger:
    prior = np.zeros((1, _INPUTS), np.float32)
    prior[0, [LATER, LANES]] = 1.5, -3
    return Ledger(
        network=new_network(prior, SHORTLIST, seed),
        open=zeros(capacity, OPEN),
        users=zeros((capacity, top), np.int32),
        came_true=zeros((capacity, top), np.bool_),
        inputs=zeros((capacity, top, _INPUTS), np.int8),
        tally=record(horizon=int(horizon * 1000), opened=0, closed=0, untracked=0),
    )


@kernel
def estimate(network: Network, sheet: Sheet, shares: Array, count: int, probabilities: Array) -> None:
    """The chance that each of the first `count` in the sheet's ranking adopts within the horizon."""
    inputs = network.inputs
    for i in range(count):
        candidate = sheet.ranking[i]
        for output in (LATER, NEXT):
            inputs[i, output] = rough_log(shares[output, candidate] * 30 + 1e-3) / 2
        for column, feature in enumerate(_BORROWED):
            inputs[i, 2 + column] = sheet.features[candidate, feature]
        store(inputs, i, LANES, load(sheet.features, candidate, CONTEXT))
    forward(network, network.average, inputs, count)
    for i in range(count):
        probabilities[i] = sigmoid(network.outputs[0, i])


@kernel
def has_room(ledger: Ledger, chance: Record) -> bool:
    """Past half full, only a shrinking random share is tracked, which keeps grades and calibration unbiased."""
    free = len(ledger.open) - (ledger.tally.opened - ledger.tally.closed)
    room = uniform(chance) * len(ledger.open) < 2 * free
    ledger.tally.untracked += not room
    return room


@kernel
def track(ledger: Ledger, prediction: Record, candidates: Array, cascade: Record, users: Users) -> Record:
    """Open a prediction, straight after `estimate`."""
    slot = ledger.tally.opened % len(ledger.open)
    opened = ledger.open[slot]
    opened.previous, opened.time, opened.position = cascade.last_open, prediction.time, users.tally.posts
    opened.cascade, opened.size, opened.count = prediction.cascade, prediction.size, prediction.count
    opened.baseline_hits = 0
    ledger.tally.opened += 1
    cascade.last_open = ledger.tally.opened
    for i in range(prediction.count):
        ledger.users[slot, i], ledger.came_true[slot, i] = candidates[i], False
    shrink(ledger.network.inputs, prediction.count, ledger.inputs[slot])
    return opened


@kernel
def guess_by_frequency(opened: Record, pool: Pool, users: Users, members: Record) -> None:
    count = 0
    for user in users.boards[ALL_TIME]:
        if count < GRADED and not users.rows[user].hidden and not has_adopted(pool, members, users.rows[user].key):
            opened.baseline[count] = user
            count += 1
    for i in range(count, GRADED):
        opened.baseline[i] = NOBODY


@kernel
def settle(ledger: Ledger, cascade: Record, user: int, time: int, event: int, outcomes: Array) -> int:
    """Note a new adopter in the cascade's open predictions. Write those that named them, and return how many."""
    number, found = cascade.last_open, 0
    for _ in range(LONGEST_CHAIN):
        if number <= ledger.tally.closed:
            break
        slot = (number - 1) % len(ledger.open)
        opened = ledger.open[slot]
        number = opened.previous
        if not 0 <= time - opened.time <= ledger.tally.horizon:
            continue
        for i in range(GRADED):
            opened.baseline_hits += opened.baseline[i] == user
        for i in range(opened.count):
            if ledger.users[slot, i] == user:
                ledger.came_true[slot, i] = True
                outcome = outcomes[found]
                outcome.event, outcome.time, outcome.cascade = event, opened.time, opened.cascade
                outcome.size, outcome.rank = opened.size, i + 1
                found += 1
    return found


@kernel
def close(ledger: Ledger, clock: int, position: int, grades: Array) -> int:
    """Close predictions whose horizon has passed. Write their hits and the baseline's, and return how many."""
    tally, network, graded = ledger.tally, ledger.network, 0
    while tally.closed < tally.opened and graded < len(grades):
        slot = tally.closed % len(ledger.open)
        opened = ledger.open[slot]
        # One that is still far ahead of the clock after many more posts had a false date, and would block the rest.
        misdated = opened.time > clock + tally.horizon and position > opened.position + 10_000
        if clock <= opened.time + tally.horizon and not misdated:
            break
        tally.closed += 1
        if misdated or opened.cascade == NOBODY:
            continue
        recollect(network, ledger.inputs[slot], opened.count)
        grades[graded, 0], grades[graded, 1] = 0, opened.baseline_hits
        for i in range(opened.count):
            network.outputs[0, i] = sigmoid(network.outputs[0, i]) - f32(ledger.came_true[slot, i])
            grades[graded, 0] += ledger.came_true[slot, i] and i < GRADED
        # No weight decay, which would pull every probability towards the middle.
        learn(network, opened.count, 0.0005 + 10 / (1000 + network.tally.steps), 0.0)
        graded += 1
    return graded

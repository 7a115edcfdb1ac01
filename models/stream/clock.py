"""The stream's own time, which a few false dates cannot move."""

from typing import NamedTuple

import numpy as np

from models.compute.arrays import Array, Record, record, zeros
from models.compute.compiling import kernel

WITNESSES = 8


class Clock(NamedTuple):
    times: Array  # of the latest posts, counting a run of posts by one user once
    tally: Record


def new_clock() -> Clock:
    return Clock(zeros(WITNESSES, np.int64), record(now=0, witnesses=0, last_user=0))


@kernel
def latest(clock: Clock) -> int:
    """The time of the latest post, true or not."""
    return clock.times[clock.tally.witnesses % WITNESSES]


@kernel
def tick(clock: Clock, user: int, time: int) -> None:
    """Move forward to the time, in Unix milliseconds, that all the latest witnesses have reached."""
    tally = clock.tally
    tally.witnesses += user != tally.last_user
    tally.last_user = user
    clock.times[tally.witnesses % WITNESSES] = earliest = time
    for other in clock.times:
        earliest = min(earliest, other)
    tally.now = max(tally.now, earliest)

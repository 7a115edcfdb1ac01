"""Questions to the engine. None changes the model, but they share its scratch space: ask between two `take` calls."""

from collections.abc import Sequence

import numpy as np

from models.compute.arrays import Array, Record
from models.compute.compiling import entry
from models.engine import steps
from models.engine.engine import Engine, rounded
from models.engine.results import Candidate
from models.engine.state import Scratch, State
from models.scoring.desk import BARRED_ADOPTERS, SHORTLIST
from models.scoring.ranker import LATER, NEXT
from models.stream.cascades import CASCADE
from models.stream.lists import BLOCK, Pool, new_pool
from models.stream.names import NOBODY

MOST_ADOPTERS = BARRED_ADOPTERS
MOST_CANDIDATES = SHORTLIST


def latest_time(engine: Engine) -> float:
    """The time of the latest posts in Unix seconds, by the median of the clock's witnesses."""
    return float(np.sort(engine.state.clock.times)[len(engine.state.clock.times) // 2]) / 1000


def for_hashtag(
    engine: Engine, hashtag: str, top: int = 10, *, now: float | None = None, guest: str = "", very_next: bool = False
) -> list[Candidate]:
    """A retained cascade's candidates. The guest is scored with them, if eligible, however unlikely."""
    state, row = engine.state, engine.hashtags.rows[hashtag]
    cascade = state.cascades.rows[row]
    now = max(latest_time(engine), cascade.last_adoption) if now is None else now
    return _answer(engine, state.pool, state.cascades.adopters[row], row, cascade, now, top, guest, very_next)


def for_adopters(engine: Engine, users: Sequence[str], top: int = 10, *, guest: str = "") -> list[Candidate]:
    """The candidates for a new hashtag that these users have just adopted, in this order. Unknown users add nothing."""
    if not 0 < len(users) <= MOST_ADOPTERS:
        raise ValueError(f"name between 1 and {MOST_ADOPTERS} adopters")
    rows, now = [engine.row_of(user) for user in dict.fromkeys(users)], latest_time(engine)
    source, adopters, cascade = new_pool(len(rows)), np.zeros(1, BLOCK)[0], np.zeros(1, CASCADE)[0]
    source.entries[:] = rows
    adopters.size = cascade.posts = cascade.hourly = cascade.daily = len(rows)
    cascade.started, cascade.last_adoption = now - 1800, now
    return _answer(engine, source, adopters, NOBODY, cascade, now, top, guest, very_next=False)


def _answer(
    engine: Engine,
    source: Pool,
    adopters: Record,
    row: int,
    cascade: Record,
    now: float,
    top: int,
    guest: str,
    very_next: bool,
) -> list[Candidate]:
    rows, numbers = np.zeros(min(top, MOST_CANDIDATES), np.int32), np.zeros((2, MOST_CANDIDATES), np.float32)
    goal = NEXT if very_next else LATER
    count = _ask(
        engine.state,
        engine.scratch,
        source,
        adopters,
        row,
        cascade,
        float(now),
        engine.row_of(guest),
        goal,
        rows,
        numbers,
    )
    return engine.candidates(rows[:count].tolist(), *rounded(numbers).tolist())


@entry
def _ask(
    state: State,
    scratch: Scratch,
    source: Pool,
    adopters: Record,
    row: int,
    cascade: Record,
    now: float,
    guest: int,
    goal: int,
    rows: Array,
    numbers: Array,
) -> int:
    steps.score(state, scratch, source, adopters, row, cascade, now, guest, goal)
    return steps.choose(state, scratch, rows, numbers[0], numbers[1])

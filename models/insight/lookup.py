"""From names to rows and back, such that an erased user is never found or shown."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from models.compute.arrays import Array
from models.engine.adoptions import UNKNOWN
from models.engine.engine import Engine
from models.engine.queries import latest_time
from models.engine.results import moment
from models.insight.answers import NotFound
from models.stream.lists import contents
from models.stream.names import NOBODY


def user_row(engine: Engine, user: str) -> int:
    if row := engine.row_of(user):
        return row
    raise NotFound(f"no user has the id {user!r}")


def cascade_row(engine: Engine, hashtag: str) -> int:
    if row := engine.hashtags.rows.get(hashtag):
        return row
    raise NotFound(f"nobody has adopted the hashtag {hashtag!r}")


def person(engine: Engine, row: int) -> dict[str, Any]:
    """The fields of a `Person`."""
    user = engine.users.by_row[row]
    handle, platform = engine.profiles.get(user, UNKNOWN)
    return {"user": user, "handle": handle, "platform": platform}


def activity(engine: Engine, row: int) -> dict[str, Any]:
    """The fields of an `Activity`."""
    user = engine.state.users.rows[row]
    return person(engine, row) | {"adoptions": int(user.adoptions), "last_seen": at(user.last_seen)}


def present(engine: Engine, rows: Array) -> Array:
    """Which of these rows hold a user who is not erased."""
    keys = engine.state.users.rows["key"][rows].tolist()
    return (rows != NOBODY) & np.array([key not in engine.erasing for key in keys], bool)


def eligible(engine: Engine, rows: Array) -> Array:
    """Which of these rows hold a user who may be suggested: neither erased nor excluded."""
    users = engine.state.users.rows
    return (users["posts"][rows] > 0) & ~users["hidden"][rows]


def kept(mask: Array, *columns: Array) -> Iterator[tuple[Any, ...]]:
    return zip(*(column[mask].tolist() for column in columns), strict=True)


def stretch(engine: Engine, blocks: Array, start: Array | int, stop: Array | int) -> tuple[Array, Array]:
    """The rows and values from `start` to `stop` in each of these lists, as far as it reaches."""
    cut = blocks.copy()
    start, stop = (np.clip(bound, 0, blocks["size"]) for bound in (start, stop))
    cut["start"], cut["size"] = blocks["start"] + start, stop - start
    return contents(engine.state.pool, cut)


def latest(engine: Engine, blocks: Array, count: int) -> tuple[Array, Array]:
    return stretch(engine, blocks, blocks["size"] - count, blocks["size"])


def size_of(engine: Engine, cascade: int) -> int:
    return int(engine.state.cascades.adopters["size"][cascade])


def unit_vectors(engine: Engine, rows: Array) -> Array:
    """A copy, with zeros for whoever was never trained."""
    trainer = engine.state.trainer
    vectors = trainer.vectors[rows, : engine.settings.dimensions]
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors *= ((trainer.effort[rows] > 0) / (lengths + 1e-20))[:, None]
    return vectors


def along(vectors: Array, direction: Array) -> Array:
    """`vectors @ direction`, without BLAS: its threads can deadlock a process that forks."""
    return np.einsum("ij,j->i", vectors, direction)


def now_of(engine: Engine) -> float:
    """The time of the latest post in Unix seconds, passing over any that is dated a horizon ahead of the rest."""
    times = engine.state.clock.times / 1000
    median = latest_time(engine) or times.max()  # the first few posts are too few for one
    return float(times[times <= median + horizon_of(engine)].max())


def horizon_of(engine: Engine) -> int:
    return int(engine.settings.horizon.total_seconds())


def is_live(engine: Engine, cascades: Array, window: float = 0) -> Array:
    """Which of these cascades gained an adopter within the horizon, or within a longer window."""
    idle = np.abs(now_of(engine) - engine.state.cascades.rows["last_adoption"][cascades])
    return (cascades != NOBODY) & (idle <= max(window, horizon_of(engine)))


def at(seconds: float) -> datetime:
    return moment(round(seconds * 1000))

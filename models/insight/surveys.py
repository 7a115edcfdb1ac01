"""The scans of whole tables, which may run in another thread while the engine works.

A row can change hands as it is read, so a survey gives only leads: names for a question to look up afresh.
"""

import numpy as np

from models.compute.arrays import Array
from models.engine.adoptions import UNKNOWN
from models.engine.engine import Engine
from models.insight.lookup import horizon_of, now_of
from models.stream.names import Names
from models.stream.users import DAY, HOUR

LEADS = 256
"""How many cascades each measure puts forward."""


def busy_hashtags(engine: Engine, window: float | None = None) -> list[str]:
    """The live hashtags with the latest posts, and those with the most adopters in about an hour, a day, or ever."""
    cascades, now = engine.state.cascades.rows[: len(engine.hashtags.by_row)], now_of(engine)
    live = np.flatnonzero(cascades["last_adoption"] >= now - max(window or 0, horizon_of(engine)))
    idle = np.abs(now - cascades["last_adoption"][live]).astype(np.float32)
    paces = (cascades[name][live] * np.exp(-idle / span) for name, span in (("hourly", HOUR), ("daily", DAY)))
    sizes = engine.state.cascades.adopters["size"][live]
    leads = [highest(merits, LEADS) for merits in (cascades["position"][live], *paces, sizes)]
    return engine.hashtags.of(live[np.unique(np.concatenate(leads))])


def hashtags_with(engine: Engine, text: str, among: int) -> list[str]:
    """Those that hold this text, `among` so many of the most recently active."""
    return [tag for tag in _most_recent(engine.hashtags, engine.state.cascades.rows, among) if text in tag]


def users_with(engine: Engine, text: str, among: int) -> list[str]:
    """Likewise for ids and handles, in any case. A handle that is the text comes first."""
    text, profile, exact, partial = text.casefold(), engine.profiles.get, list[str](), list[str]()
    for user in _most_recent(engine.users, engine.state.users.rows, among):
        handle = (profile(user, UNKNOWN)[0] or "").casefold()
        if text in handle or text in user.casefold():
            (exact if text == handle else partial).append(user)
    return exact + partial


def _most_recent(names: Names, rows: Array, count: int) -> list[str]:
    return names.of(highest(rows["position"][: len(names.by_row)], count))


def highest(merits: Array, count: int) -> Array:
    """Where the `count` highest merits stand, highest first."""
    costs = -merits  # a copy, which the engine cannot change while it is sorted
    places = np.argpartition(costs, count)[:count] if count < len(costs) else np.arange(len(costs))
    return places[np.argsort(costs[places])]

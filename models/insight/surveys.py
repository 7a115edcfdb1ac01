"""The scans of whole tables, which may run in another thread while the engine works.

A row can change hands as it is read, so a survey gives only leads: names for a question to look up afresh.
"""

import numpy as np

from models.compute.arrays import Array
from models.engine.adoptions import UNKNOWN
from models.engine.engine import Engine
from models.insight.lookup import horizon_of, now_of
from models.stream.users import DAY, HOUR

LEADS = 256
"""How many cascades each measure of pace puts forward."""
SEARCHED = 20_000
"""Part of a name is looked for among this many of the most recently active."""


def busy_hashtags(engine: Engine) -> list[str]:
    """The live hashtags with the latest posts, and those with the most adopters in about an hour or a day."""
    cascades, now = engine.state.cascades.rows[: len(engine.hashtags.by_row)], now_of(engine)
    live = np.flatnonzero(cascades["last_adoption"] >= now - horizon_of(engine))
    idle = np.abs(now - cascades["last_adoption"][live]).astype(np.float32)
    paces = (cascades[name][live] * np.exp(-idle / span) for name, span in (("hourly", HOUR), ("daily", DAY)))
    leads = [highest(merits, LEADS) for merits in (cascades["position"][live], *paces)]
    return engine.hashtags.of(live[np.unique(np.concatenate(leads))])


def hashtags_with(engine: Engine, text: str) -> list[str]:
    positions = engine.state.cascades.rows["position"][: len(engine.hashtags.by_row)]
    return [hashtag for hashtag in engine.hashtags.of(highest(positions, SEARCHED)) if text in hashtag]


def users_with(engine: Engine, text: str) -> list[str]:
    """Those whose id or handle holds this text, in any case. A handle that is the text comes first."""
    positions, text = engine.state.users.rows["position"][: len(engine.users.by_row)], text.casefold()
    users, profile = engine.users.of(highest(positions, SEARCHED)), engine.profiles.get
    handles = [(profile(user, UNKNOWN)[0] or user).casefold() for user in users]
    found = [pair for pair in zip(users, handles, strict=True) if text in pair[1] or text in pair[0].casefold()]
    return [user for user, _ in sorted(found, key=lambda pair: pair[1] != text)]


def highest(merits: Array, count: int) -> Array:
    """Where the `count` highest merits stand, highest first."""
    costs = -merits  # a copy, which the engine cannot change while it is sorted
    places = np.argpartition(costs, count)[:count] if count < len(costs) else np.arange(len(costs))
    return places[np.argsort(costs[places])]

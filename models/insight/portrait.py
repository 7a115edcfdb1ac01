"""One user: who is near them in vector space, and which live hashtags they may adopt."""

import numpy as np

from models.compute.arrays import Array
from models.engine import queries
from models.engine.engine import Engine
from models.insight import lookup
from models.insight.answers import Neighbour, Portrait, Prospect
from models.insight.reasons import probability_of
from models.insight.surveys import highest
from models.stream.lists import contents
from models.stream.names import NOBODY

EXACT = 4096
"""With no more users than this, all of them are measured."""
BEAM, ROUNDS = 48, 3
"""With more, the search follows the index from this many of the nearest so far, this many times."""
TRIED = 20
"""How many live hashtags are scored for the user."""
_LATEST = 16


def portray(engine: Engine, user: str, top: int = 10) -> Portrait:
    row = lookup.user_row(engine, user)
    adopted, _ = lookup.latest(engine, engine.state.users.history[[row]], top)
    near, cosines = nearest(engine, row, max(top, BEAM))
    return Portrait(
        **lookup.activity(engine, row),
        adopted=engine.hashtags.of(adopted[adopted != NOBODY][::-1]),
        neighbours=[
            Neighbour(**lookup.person(engine, other), similarity=round(cosine, 4))
            for other, cosine in zip(near[:top].tolist(), cosines.tolist(), strict=False)
        ],
        likely=_prospects(engine, row, near[:BEAM])[:top],
    )


def nearest(engine: Engine, row: int, count: int) -> tuple[Array, Array]:
    """The rows of the nearest users and their cosines, nearest first. A user who was never trained has none."""
    index, users = engine.state.index, len(engine.users.by_row)
    direction = lookup.unit_vectors(engine, np.array([row]))[0]
    met, rows, cosines = np.array([row]), np.zeros(0, np.int64), np.zeros(0, np.float32)
    leads = np.arange(users) if users <= EXACT else _acquaintances(engine, row)
    for _ in range(1 + ROUNDS if direction.any() else 0):
        new = np.setdiff1d(leads, met)
        met = np.concatenate([met, new])
        new = new[lookup.eligible(engine, new) & (engine.state.trainer.effort[new] > 0)]
        rows = np.concatenate([rows, new])
        cosines = np.concatenate([cosines, lookup.along(lookup.unit_vectors(engine, new), direction)])
        leads = index.neighbours[index.places[rows[highest(cosines, BEAM)]]].ravel()
    best = highest(cosines, count)
    return rows[best], cosines[best]


def _acquaintances(engine: Engine, row: int) -> Array:
    """Where a search starts. The index may not have the user yet, so it includes those who adopted next to them."""
    state = engine.state
    cascades, places = lookup.latest(engine, state.users.history[[row]], _LATEST)
    fellows, _ = lookup.stretch(engine, state.cascades.adopters[cascades], places - 24, places + 24)
    return np.concatenate([state.index.neighbours[state.index.places[row]], fellows, state.index.newcomers])


def _prospects(engine: Engine, row: int, near: Array) -> list[Prospect]:
    """Score the live hashtags that the most neighbours have just adopted, and then those of the latest posters."""
    users, name = engine.state.users, engine.users.by_row[row]
    theirs, _ = lookup.latest(engine, users.history[near], _LATEST)
    anyones, _ = lookup.latest(engine, users.history[users.recent], 1)
    cascades, mentions = np.unique(np.concatenate([theirs, anyones]), return_inverse=True)
    merits = np.bincount(mentions, np.repeat([1, 0.05], [len(theirs), len(anyones)]))
    own, _ = contents(engine.state.pool, users.history[[row]])
    open_to_them = lookup.is_live(engine, cascades) & ~np.isin(cascades, own)

    prospects = []
    for cascade in cascades[open_to_them][highest(merits[open_to_them], TRIED)].tolist():
        hashtag = engine.hashtags.by_row[cascade]
        probability = probability_of(name, queries.for_hashtag(engine, hashtag, queries.MOST_CANDIDATES, guest=name))
        if probability is not None:
            prospects.append(Prospect(hashtag, lookup.size_of(engine, cascade), probability))
    return sorted(prospects, key=lambda prospect: -prospect.probability)

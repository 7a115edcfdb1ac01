"""Why a user is a candidate: the similar cascades that voted for them, and the adopters who link those to this one.

The ranker weighs many kinds of vote, and activity and vectors besides. This lays out the plainest kind, a cascade's
closeness o²/n, and divides each cascade's weight evenly among its o shared adopters.
"""

from collections.abc import Sequence

import numpy as np

from models.compute.arrays import Array
from models.engine import queries
from models.engine.engine import Engine
from models.engine.results import Candidate
from models.insight import lookup
from models.insight.answers import Activity, Forecast, Influence, Precedent, Reasons
from models.scoring.desk import SEEDS
from models.scoring.votes import OVERLAP, PLACE, VOTED
from models.stream.names import NOBODY
from models.stream.users import HISTORY


def explain(engine: Engine, hashtag: str, user: str, after: int | None = None) -> Reasons:
    """`after` counts only that many first adopters, as a published prediction did, and gives no probability."""
    cascade, row = lookup.cascade_row(engine, hashtag), lookup.user_row(engine, user)
    if after is None:
        return _reasons(engine, row, queries.for_hashtag(engine, hashtag, queries.MOST_CANDIDATES, guest=user), cascade)
    stop = min(after, lookup.size_of(engine, cascade))
    seeds, _ = lookup.stretch(engine, engine.state.cascades.adopters[[cascade]], stop - SEEDS, stop)
    queries.for_adopters(engine, engine.users.of(seeds))
    return _reasons(engine, row, [], cascade)


def forecast(engine: Engine, adopters: Sequence[str], top: int = 10, why: str | None = None) -> Forecast:
    """Who would follow these adopters of a new hashtag, with the reasons for the user `why`."""
    unknown = [user for user in dict.fromkeys(adopters) if not engine.row_of(user)]
    made = Forecast(lookup.horizon_of(engine), queries.for_adopters(engine, adopters, top), unknown)
    if why is not None:
        row = lookup.user_row(engine, why)
        scored = queries.for_adopters(engine, adopters, queries.MOST_CANDIDATES, guest=why)
        made.reasons = _reasons(engine, row, scored, NOBODY)
    return made


def probability_of(user: str, scored: list[Candidate]) -> float | None:
    return next((candidate.probability for candidate in scored if candidate.user == user), None)


def _reasons(engine: Engine, row: int, scored: list[Candidate], cascade: int) -> Reasons:
    """Read from the desk, so call it straight after a query."""
    desk = engine.scratch.desk
    voters, overlaps, sizes = _voters(engine, row, cascade)
    weights = overlaps**2 / sizes
    weights /= weights.sum() or 1
    hashtags = [
        Precedent(hashtag, int(size), int(overlap), round(float(weight), 4))
        for hashtag, size, overlap, weight in zip(engine.hashtags.of(voters), sizes, overlaps, weights, strict=True)
    ]

    seeds = desk.seeds[: desk.tally.seeds]
    seeds = seeds[lookup.present(engine, seeds) & (seeds != row)]
    cosines = lookup.along(lookup.unit_vectors(engine, seeds), lookup.unit_vectors(engine, np.array([row]))[0])
    adopters = [
        Influence(
            **lookup.person(engine, seed),
            shared=int(shared.sum()),
            weight=round(float((weights / overlaps)[shared].sum()), 4),
            similarity=round(cosine, 4) if cosine else None,
        )
        for seed, shared, cosine in zip(seeds.tolist(), _adopted(engine, seeds, voters), cosines.tolist(), strict=True)
    ]
    return Reasons(
        Activity(**lookup.activity(engine, row)),
        probability_of(engine.users.by_row[row], scored),
        sorted(hashtags, key=lambda precedent: -precedent.weight),
        sorted(adopters, key=lambda adopter: (-adopter.weight, -(adopter.similarity or 0))),
    )


def _voters(engine: Engine, row: int, cascade: int) -> tuple[Array, Array, Array]:
    """The similar cascades that vote for this user, how many seeds each shares, and their sizes."""
    desk = engine.scratch.desk
    slots = desk.similar[: desk.tally.similar]
    slots = slots[desk.cascades[slots] != cascade]
    blocks, overlaps = engine.state.cascades.adopters[desk.cascades[slots]], desk.shared[slots, OVERLAP]
    places = (desk.shared[slots, PLACE] / overlaps).astype(np.int64)
    first = np.maximum(0, np.minimum(places - VOTED // 3, blocks["size"] - VOTED))
    voted, _ = lookup.stretch(engine, blocks, first, first + VOTED)
    votes = np.repeat(np.arange(len(slots)), np.minimum(blocks["size"], VOTED))[voted == row]
    return desk.cascades[slots[votes]], overlaps[votes], blocks["size"][votes]


def _adopted(engine: Engine, users: Array, cascades: Array) -> Array:
    """For each user and cascade, whether it is in the history that scoring reads."""
    histories = engine.state.users.history[users]
    adopted, _ = lookup.latest(engine, histories, HISTORY)
    owners = np.repeat(np.arange(len(users)), np.minimum(histories["size"], HISTORY))
    entries, columns = np.nonzero(adopted[:, None] == cascades)
    table = np.zeros((len(users), len(cascades)), bool)
    table[owners[entries], columns] = True
    return table

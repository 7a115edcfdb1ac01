"""One cascade: who adopted, who may yet, and how its published predictions have fared."""

import numpy as np

from models.engine import queries
from models.engine.engine import Engine
from models.engine.results import moment, prediction_id
from models.insight import lookup
from models.insight.answers import Adopter, Cascade, Named, Published
from models.insight.growth import curves
from models.insight.lookup import at, person
from models.scoring.ledger import GRADED
from models.stream.names import NOBODY

MOST_PUBLISHED = 8


def describe(engine: Engine, hashtag: str, top: int = 10, limit: int = 50, before: int | None = None) -> Cascade:
    """It lists the adopters in the `limit` places before the place `before`, or else the latest."""
    row = lookup.cascade_row(engine, hashtag)
    cascade, size = engine.state.cascades.rows[row], lookup.size_of(engine, row)
    stop = size if before is None else min(size, before - 1)
    users, times = lookup.stretch(engine, engine.state.cascades.adopters[[row]], stop - limit, stop)
    places = np.arange(stop - len(users), stop) + 1
    adopters = [
        Adopter(**person(engine, user), place=place, time=at(time))
        for user, place, time in lookup.kept(lookup.present(engine, users), users, places, times)
    ]
    # A cascade that is over is drawn up to a horizon past its end, or a long flat line would hide its rise.
    end = np.clip(lookup.now_of(engine), cascade.last_adoption, cascade.last_adoption + lookup.horizon_of(engine))
    return Cascade(
        hashtag=hashtag,
        adopter_count=size,
        started=at(cascade.started),
        last_adoption=at(cascade.last_adoption),
        horizon_seconds=lookup.horizon_of(engine),
        curve=curves(engine, np.array([row]), cascade.started - 1, end)[0],
        adopters=adopters[::-1],
        candidates=queries.for_hashtag(engine, hashtag, top),
        published=published(engine, row),
    )


def published(engine: Engine, row: int) -> list[Published]:
    """The cascade's latest predictions that the ledger's ring has not written over, latest first."""
    ledger, found = engine.state.ledger, list[Published]()
    number, overwritten = int(engine.state.cascades.rows[row].last_open), ledger.tally.opened - len(ledger.open)
    while number > max(0, overwritten) and len(found) < MOST_PUBLISHED:
        slot = (number - 1) % len(ledger.open)
        opened = ledger.open[slot]
        users, came_true = ledger.users[slot, : opened.count], ledger.came_true[slot, : opened.count]
        ranks, time, size = np.arange(len(users)) + 1, int(opened.time), int(opened["size"])
        candidates = [
            Named(**person(engine, user), rank=rank, came_true=hit)
            for user, rank, hit in lookup.kept(lookup.eligible(engine, users), users, ranks, came_true)
        ]
        name = prediction_id(engine.hashtags.by_row[row], size, time)
        found.append(Published(name, moment(time), size, bool(number > ledger.tally.closed), candidates))
        number = int(opened.previous)
    return found


def latest_grades(engine: Engine, count: int) -> list[list[int]]:
    """What `Results.grades` gave for the last predictions to close."""
    ledger = engine.state.ledger
    first = max(0, ledger.tally.closed - count, ledger.tally.opened - len(ledger.open))
    slots = np.arange(first, ledger.tally.closed) % len(ledger.open)
    slots = slots[ledger.open["cascade"][slots] != NOBODY]
    hits = ledger.came_true[slots, :GRADED]
    hits &= np.arange(hits.shape[1]) < ledger.open["count"][slots, None]
    return np.column_stack([hits.sum(axis=1), ledger.open["baseline_hits"][slots]]).tolist()

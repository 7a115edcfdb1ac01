"""A cascade's adopters and candidates, flattened from vector space to a plane."""

from typing import Any, NamedTuple

import numpy as np

from models.compute.arrays import Array
from models.engine import queries
from models.engine.engine import Engine
from models.insight import lookup
from models.insight.answers import Map, Point, Role
from models.insight.cascade import published

ADOPTERS, OTHERS = 150, 200


class Sample(NamedTuple):
    """What a map is drawn from, copied out of the engine."""

    hashtag: str
    people: list[dict[str, Any]]
    roles: list[Role]
    vectors: Array


def sample(engine: Engine, hashtag: str, after: int | None = None) -> Sample:
    """The candidates are those of the prediction published `after` that many adopters, or else the present ones."""
    cascade, users = lookup.cascade_row(engine, hashtag), len(engine.users.by_row)
    adopters, _ = lookup.latest(engine, engine.state.cascades.adopters[[cascade]], ADOPTERS)
    then = next((made for made in published(engine, cascade) if made.adopter_count == after), None)
    named = then.candidates if then else queries.for_hashtag(engine, hashtag, engine.settings.top)
    # The stride is a power of two so that the backdrop stays much the same as users join.
    others = np.arange(0, users, 1 << (users // OTHERS).bit_length())

    roles: dict[int, Role] = dict.fromkeys(others[lookup.eligible(engine, others)].tolist(), "other")
    roles |= dict.fromkeys((engine.row_of(candidate.user) for candidate in named), "candidate")
    roles |= dict.fromkeys(adopters[lookup.present(engine, adopters)].tolist(), "adopter")
    rows = [row for row in roles if engine.state.trainer.effort[row] > 0]
    people = [lookup.person(engine, row) for row in rows]
    return Sample(hashtag, people, [roles[row] for row in rows], lookup.unit_vectors(engine, np.array(rows, np.int64)))


def draw(taken: Sample) -> Map:
    """This needs no engine. A cascade none of whose adopters has a vector has no points."""
    vectors, roles = taken.vectors, np.array(taken.roles, str)
    if "adopter" not in taken.roles:
        return Map(taken.hashtag, [])
    centre = _unit(vectors[roles == "adopter"].sum(axis=0))
    xs = lookup.along(vectors, centre)
    rest = vectors - xs[:, None] * centre
    ys = lookup.along(rest, _widest(rest[roles != "other"]))
    points = [
        Point(**person, role=role, x=round(x, 4), y=round(y, 4))
        for person, role, x, y in zip(taken.people, taken.roles, xs.tolist(), ys.tolist(), strict=True)
    ]
    return Map(taken.hashtag, points)


def _widest(vectors: Array) -> Array:
    """The first principal direction, by power iteration: from a fixed start, it seldom flips as points are added."""
    vectors, direction = vectors - vectors.mean(axis=0), np.ones(vectors.shape[1], np.float32)
    for _ in range(12):
        direction = _unit(lookup.along(vectors.T, lookup.along(vectors, direction)))
    return direction


def _unit(vector: Array) -> Array:
    return vector / (np.sqrt(np.square(vector).sum()) + 1e-20)

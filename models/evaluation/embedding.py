"""User vectors, and the paper's two ways to rank by them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from models.compute.arrays import Array
from models.evaluation.questions import Method, Question

BLOCK = 1 << 14
"""Distances are taken to this many users at a time, to bound memory."""


@dataclass(frozen=True)
class Embedding:
    """Unit vectors for some of the users, who are in rising order.

    >>> compass = Embedding.of(np.array([7, 8, 9]), np.array([[0, 2.0], [0, -1], [1, 1]]))
    >>> compass.nearest(np.array([7]), 2).tolist()
    [9, 8]
    """

    users: Array
    vectors: Array

    @classmethod
    def of(cls, users: Array, vectors: Array) -> "Embedding":
        order = np.argsort(users)
        return cls(users[order], (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[order])

    def places(self, users: Array) -> Array:
        """The rows of those of the users who have a vector."""
        places = self.users.searchsorted(users)
        inside = places < len(self.users)
        return places[inside][self.users[places[inside]] == users[inside]]

    def nearest(self, seen: Array, count: int, combine: Callable[..., Array] = np.min) -> Array:
        """The other users with the least combined Euclidean distance to those seen, by exact search."""
        seeds = self.places(seen)
        if not len(seeds):
            return self.users[:0]
        cosines = (self.vectors[seeds] @ self.vectors[at : at + BLOCK].T for at in range(0, len(self.users), BLOCK))
        distances = np.concatenate([combine(np.sqrt(np.maximum(2 - 2 * block, 0)), axis=0) for block in cosines])
        distances[seeds] = np.inf
        return self.users[lowest(distances, count)]

    def methods(self, name: str) -> dict[str, Method]:
        def rank(combine: Callable[..., Array], question: Question) -> Array:
            return self.nearest(question.seen, question.top, combine)

        return {f"{name}, average": partial(rank, np.mean), f"{name}, min": partial(rank, np.min)}


def lowest(costs: Array, count: int) -> Array:
    """The places of the lowest finite costs, lowest first."""
    places = np.argpartition(costs, min(count, len(costs)) - 1)[:count]
    places = places[np.argsort(costs[places], kind="stable")]
    return places[np.isfinite(costs[places])]

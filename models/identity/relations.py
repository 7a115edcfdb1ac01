"""Sorts all pairs of a network's nodes into a few kinds, without listing the pairs.

A kind is a value of each factor: the strength of the link between the two, if any, and for each trait whether they
share it.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from models.identity.pairs import Pairs

LEVELS = 8  # of a link's strength; 0 is no link
MOST_TRAITS = 3  # since each doubles the kinds


class Relations:
    def __init__(self, strengths: csr_array, traits: Sequence[csr_array]) -> None:
        self.links = Pairs.of(strengths)
        self.levels = np.clip(3 * np.log1p(strengths.data), 1, LEVELS - 1).astype(np.int8)
        self._level_of = self.links.matrix(self.levels, strengths.shape)
        self.traits = sorted(traits, key=lambda holders: -holders.shape[1])[:MOST_TRAITS]
        self._shape = (LEVELS, *[2] * len(self.traits))
        self.factors = np.indices(self._shape).reshape(len(self._shape), -1)
        """For each factor, its value in each kind."""

        # A node whose trait is unknown gets a code of its own, and so shares it with nobody.
        own = -np.arange(1, strengths.shape[0] + 1)
        self._codes = [np.where(t.sum(axis=1) > 0, t @ np.arange(t.shape[1]), own) for t in self.traits]
        self._groups = [
            np.unique(
                [0 * own, *(codes * on for codes, on in zip(self._codes, subset, strict=True))],
                axis=1,
                return_inverse=True,
            )[1]
            for subset in product((0, 1), repeat=len(self.traits))
        ]
        self._link_kinds = self.kinds(self.links)

    def kinds(self, pairs: Pairs) -> np.ndarray:
        equal = (codes[pairs.a] == codes[pairs.b] for codes in self._codes)
        return np.ravel_multi_index((pairs.read(self._level_of).astype(int), *equal), self._shape)

    def shares(self, weights: np.ndarray) -> np.ndarray:
        """For each node and kind, the total weight of the other nodes that are so related to it."""
        size, unlinked = len(weights), len(self._groups)
        # Those who share at least some traits, less those who share more, share exactly those.
        exactly = np.stack([np.bincount(group, weights)[group] - weights for group in self._groups], axis=1)
        exactly = exactly.reshape(size, *self._shape[1:])
        for trait in range(1, exactly.ndim):
            without, sharing = np.moveaxis(exactly, trait, 0)
            without -= sharing
        cells = self.links.a.astype(np.int64) * (LEVELS * unlinked) + self._link_kinds
        table = (
            np.bincount(cells, weights[self.links.b], size * LEVELS * unlinked)
            .reshape(size, LEVELS, unlinked)
            .astype(float)
        )
        table[:, 0] = np.maximum(exactly.reshape(size, -1) - table.sum(axis=1), 0)
        return table.reshape(size, -1)

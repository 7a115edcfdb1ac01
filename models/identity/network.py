"""One network's links, in the forms that the link energies read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from models.identity.closeness import readings
from models.identity.pairs import Pairs, pair_products, scaled


class Network:
    """An undirected, weighted graph. A link listed twice, or both ways, keeps the sum of its weights.

    `traits` are categories that the other network does not record, as a code for each node or -1. They cannot be
    compared, but friends tend to share them.
    """

    def __init__(
        self, size: int, links: Pairs, weights: np.ndarray | None = None, traits: Sequence[np.ndarray] = ()
    ) -> None:
        weights = np.ones(len(links)) if weights is None else weights
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("Link weights must be finite and not negative.")
        proper = (links.a != links.b) & (weights > 0)
        strengths = links[proper].matrix(weights[proper] / weights.max(initial=1e-30), (size, size))
        strengths = strengths + strengths.T
        if strengths.nnz:
            strengths.data /= np.median(strengths.data)

        self.size, self._mean_strength = size, np.float32(strengths.sum() / size)
        self.traits = [_one_hot(codes) for codes in traits]
        self.links: csr_array = (strengths > 0).astype(np.float32)
        self.degrees = np.diff(self.links.indptr).astype(np.float32)
        self.inverse_degrees = 1 / np.maximum(self.degrees, 1)
        self.log_degrees = np.log1p(self.degrees)
        self.neighbours_log_degree = self.links @ self.log_degrees * self.inverse_degrees
        # A tie says more when it is strong, and when the contact has few others.
        self._discounts = np.maximum(strengths.sum(axis=0), 1e-9) ** -0.5
        self.ties = scaled(strengths, columns=self._discounts)
        self.root_ties = self.ties.sqrt()
        self.typical_tie = mean_weight(self.ties)

    @cached_property
    def steps(self) -> csr_array:
        """The symmetric normalised adjacency matrix."""
        return scaled(self.ties, rows=self._discounts)

    @cached_property
    def tempered_ties(self) -> csr_array:
        """Ties measured against their ends' activity, with the strongest tempered."""
        return (self.steps * self._mean_strength).log1p()

    @cached_property
    def closeness(self) -> list[csr_array]:
        return readings(self.tempered_ties)

    @cached_property
    def close_ties(self) -> csr_array:
        """Ties weighted by the contacts that their two ends have in common."""
        ends = Pairs.of(self.steps)
        return ends.matrix(ends.read(self.steps) * pair_products(self.steps, self.steps, ends), self.steps.shape)


def mean_weight(ties: csr_array) -> float:
    return float(ties.data.mean()) if ties.data.any() else 1.0


def _one_hot(codes: np.ndarray) -> csr_array:
    nodes = np.flatnonzero(codes >= 0)
    return Pairs(nodes, codes[nodes]).matrix(np.ones(len(nodes)), (len(codes), codes.max(initial=0) + 1))

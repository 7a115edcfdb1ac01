"""Evidence from a category that only one network records, such as a home town, which friends tend to share.

The node's matched contacts vote with the values that the other network has for them.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from models.identity.network import Network, mean_weight
from models.identity.pairs import Pairs, scaled, top_products
from models.identity.signals import Signal

DOUBT = 3  # votes of a typical weight, spread like the whole population's, that every node starts with


class Trait:
    """A trait of the other network, as a table of its nodes by values, seen from this network through the beliefs."""

    def __init__(self, own: Network, beliefs: csr_array, holders: csr_array) -> None:
        self.own, self.holders = own, holders
        self.projected = beliefs @ holders
        counts = self.projected.sum(axis=0) + 0.5
        self.shares = counts / counts.sum()

    def candidates(self, seeking: np.ndarray, available: np.ndarray, width: int, effort: int) -> Pairs:
        """For the nodes that are seeking, available nodes with the values that their contacts favour."""
        favour = scaled(self.own.ties @ self.projected, rows=seeking, columns=1 / self.shares)
        return top_products(favour, scaled(self.holders, rows=available).T.tocsr(), width, effort)

    def signals(self, pairs: Pairs) -> Iterator[Signal]:
        """For each way of counting votes, the share that the candidate's value wins, and its lift over everybody's."""
        known = self.holders.sum(axis=1)[pairs.b]
        values = (self.holders @ np.arange(self.holders.shape[1])).astype(np.int32)[pairs.b]
        expected = self.shares[values]
        for votes, weight in self._ballots():
            share = (votes[pairs.a, values] + DOUBT * weight * expected) / (votes.sum(axis=1)[pairs.a] + DOUBT * weight)
            yield Signal(np.log(0.9 * share / expected + 0.1) * known, 0.15)
            yield Signal(3 * (np.sqrt(share) - np.sqrt(expected)) * known)

    def _ballots(self) -> Iterator[tuple[np.ndarray, float]]:
        """Votes by node and value, each with the weight of a typical one."""
        own, projected = self.own, self.projected.toarray()
        for ties in (own.links, own.ties, own.close_ties):
            yield ties @ projected, mean_weight(ties)
        # Contacts' contacts, without the steps straight back, by which a node would vote for its own last guess.
        back = own.steps.power(2).sum(axis=1)[:, None] * projected
        yield np.maximum(own.steps @ (own.steps @ projected) - back, 0), mean_weight(own.steps) / DOUBT

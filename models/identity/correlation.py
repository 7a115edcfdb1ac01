"""Whether the people who are close to a node in this network are those related to the candidate in the other.

The two networks' links may mean different things: one may record mentions, and the other shared committees or home
towns. The measure is Pearson's correlation over the people matched so far. A handful of friends from a village can thus
say as much as a crowd from a city, and ties that the node should have, but lacks, count against the candidate.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from models.identity.network import Network
from models.identity.pairs import Pairs, pair_products
from models.identity.signals import Signal

FAINT = 0.1  # Most beliefs are fainter. They would take most of the time, and add little.
SCALE = 10  # so that a weight of about 1 suits a telling correlation
DOUBT = 0.1  # added to each sum of squares, so that a node with next to no ties correlates with nobody


def correlations(readings: Sequence[csr_array], other: Network, beliefs: csr_array, pairs: Pairs) -> Iterator[Signal]:
    """For each reading of this network's closeness, a signal for the other's links and one for each of its traits."""
    beliefs = beliefs * (beliefs > FAINT)
    here, there = beliefs.sum(axis=1), beliefs.sum(axis=0)
    people = here.sum() + 1  # with one stranger, who is close to nobody

    def moments(sums: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return sums / np.sqrt(people), np.sqrt(np.maximum(squares - sums**2 / people, 0) + DOUBT)

    ties = other.tempered_ties
    fellows = (holders @ (holders.T @ there) - there * holders.sum(axis=1) for holders in other.traits)
    relations = [moments(ties @ there, ties.power(2) @ there), *(moments(count, count) for count in fellows)]
    for own in readings:
        own_mean, own_spread = (moment[pairs.a] for moment in moments(own @ here, own.power(2) @ here))
        for products, (mean, spread) in zip(_products(own @ beliefs, other, pairs), relations, strict=True):
            yield Signal(SCALE * (products - own_mean * mean[pairs.b]) / (own_spread * spread[pairs.b]))


def _products(closeness: csr_array, other: Network, pairs: Pairs) -> Iterator[np.ndarray]:
    """The node's closeness to the candidate's contacts, then to its fellows in each trait."""
    yield pair_products(closeness, other.tempered_ties, pairs)
    itself = pairs.read(closeness) if other.traits else 0  # The candidate is not its own fellow.
    for holders in other.traits:
        yield pair_products(closeness @ holders, holders, pairs) - itself * holders.sum(axis=1)[pairs.b]

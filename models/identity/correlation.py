"""Whether the people who are close to a node in this network are those related to the candidate in the other.

The two networks' links may mean different things: one may record mentions, and the other shared committees or home
towns. The measure is Pearson's correlation over the people matched so far. A handful of friends from a village can thus
say as much as a crowd from a city, and ties that the node should have, but lacks, count against the candidate.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from models.identity.network import Network
from models.identity.pairs import Pairs, pair_products
from models.identity.signals import Signal

FAINT = 0.1  # Most beliefs are fainter. They would take most of the time, and add little.
SCALE = 10  # so that a weight of about 1 suits a telling correlation
DOUBT = 0.1  # added to each sum of squares, so that a node with next to no ties correlates with nobody


def correlations(own: csr_array, other: Network, beliefs: csr_array, pairs: Pairs) -> Iterator[Signal]:
    """`own` holds this network's closeness. There is a signal for the other's links, and one for each of its traits."""
    beliefs = beliefs * (beliefs > FAINT)
    closeness = own @ beliefs
    here, there = beliefs.sum(axis=1), beliefs.sum(axis=0)
    people = here.sum() + 1  # with one stranger, who is close to nobody

    def moments(sums: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return sums / np.sqrt(people), np.sqrt(np.maximum(squares - sums**2 / people, 0) + DOUBT)

    own_mean, own_spread = (moment[pairs.a] for moment in moments(own @ here, own.power(2) @ here))

    def signal(products: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> Signal:
        mean, spread = (moment[pairs.b] for moment in moments(sums, squares))
        return Signal(SCALE * (products - own_mean * mean) / (own_spread * spread))

    ties = other.tempered_ties
    yield signal(pair_products(closeness, ties, pairs), ties @ there, ties.power(2) @ there)
    itself = pairs.read(closeness) if other.traits else 0  # The candidate is not its own fellow.
    for holders in other.traits:
        known = holders.sum(axis=1)
        fellows = holders @ (holders.T @ there) - there * known
        products = pair_products(closeness @ holders, holders, pairs) - itself * known[pairs.b]
        yield signal(products, fellows, fellows)

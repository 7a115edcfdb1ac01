"""Readings of who is close to whom in one network, which say more about a person than the bare links do.

A network's broad camps, such as parties or languages, account for most ties and drown out the small circles that single
a person out. So the two are read apart.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from models.identity.pairs import Pairs, pair_products, scaled, top_products

CAMPS = 5
"""How many directions describe a network's coarsest structure."""
MOST_PEERS, LOOKUP_EFFORT = 32, 4000
FREE_PAIRS = 200_000  # A small network can afford this many pairs of peers, whatever its number of links.


def readings(ties: csr_array) -> list[csr_array]:
    """Unexpected ties, peers by circle, and peers by camp."""
    unexpected = unexpected_ties(ties)
    # The broadest direction of all says only who is popular.
    return [unexpected, peers(unexpected, ignored=CAMPS), peers(ties.sqrt(), ignored=1)]


def unexpected_ties(ties: csr_array) -> csr_array:
    """Each tie against what the camps would lead one to expect. Those that cross them say the most."""
    ends = Pairs.of(ties)
    expected = _dots(*_camps(ties, CAMPS), ends)
    return ends.matrix(np.log1p(ties.data / (np.maximum(expected, 0) + 0.2)), ties.shape)


def peers(ties: csr_array, ignored: int) -> csr_array:
    """For each node and those who share the most ties with it, linked to it or not, how alike their ties are.

    It is the cosine of what is left without the `ignored` broadest directions, shrunk for nodes with few ties.
    """
    size, (camps, _) = ties.shape[0], _camps(ties, ignored)
    # What is left is at right angles to the camps, so its products are the ties' less the camps'.
    squares = np.maximum(ties.power(2).sum(axis=1) - (camps**2).sum(axis=1), 0)
    lengths = np.sqrt(squares + squares.mean() / 2 + 1e-9)
    count = max(min(MOST_PEERS, ties.nnz // size), min(size, FREE_PAIRS // size))
    pairs = top_products(ties, scaled(ties, columns=1 / lengths), count + 1, LOOKUP_EFFORT)
    pairs = pairs[pairs.a != pairs.b]
    products = pair_products(ties, ties, pairs) - _dots(camps, camps, pairs)
    # Five times the cosine is about as large as a tie.
    return pairs.matrix(5 * products / (lengths[pairs.a] * lengths[pairs.b]), ties.shape)


def _camps(ties: csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Two tables of nodes by camps, whose product comes as near to the ties as any."""
    left, scales, right = randomized_svd(ties, count, random_state=0)
    return left * scales, right.T


def _dots(left: np.ndarray, right: np.ndarray, pairs: Pairs) -> np.ndarray:
    return np.einsum("ij,ij->i", left[pairs.a], right[pairs.b])

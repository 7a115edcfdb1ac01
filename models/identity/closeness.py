"""Two readings of who is close to whom in one network, which say more about a person than the bare links do."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from models.identity.pairs import Pairs, pair_products, scaled, top_products

CAMPS = 5
"""How many directions describe a network's coarsest structure."""
PEERS, LOOKUP_EFFORT = 32, 4000


def unexpected_ties(ties: csr_array) -> csr_array:
    """Each tie against what the network's broad camps would lead one to expect. Those that cross them say the most."""
    left, scales, right = randomized_svd(ties, CAMPS, random_state=0)
    ends = Pairs.of(ties)
    expected = sum(
        scale * rows[ends.a] * columns[ends.b] for rows, scale, columns in zip(left.T, scales, right, strict=True)
    )
    return ends.matrix(np.log1p(ties.data / (np.maximum(expected, 0) + 0.2)), ties.shape)


def peers(ties: csr_array) -> csr_array:
    """For each node, the few whose ties are most like its own, linked to it or not."""
    rows = scaled(ties, rows=1 / np.sqrt(ties.power(2).sum(axis=1) + 1))
    count = min(PEERS, ties.nnz // ties.shape[0])  # so that it is no larger than the network
    pairs = top_products(rows, rows.T.tocsr(), count + 1, LOOKUP_EFFORT)
    pairs = pairs[pairs.a != pairs.b]
    likeness = pair_products(rows, rows, pairs) ** 4
    matrix = pairs.matrix(likeness * len(pairs) / (likeness.sum() + 1e-30), ties.shape)
    return (matrix + matrix.T) / 2

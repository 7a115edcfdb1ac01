"""A first guess from the shape of the networks, for when there are no anchors and profiles give none."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from models.identity.assignment import compete
from models.identity.network import Network
from models.identity.pairs import Pairs

HUBS = 300
QUANTILES = np.linspace(0, 1, 17)


def guess_hubs(a: Network, b: Network) -> csr_array:
    """Beliefs that pair the best connected nodes by their degree and by their neighbours' degrees."""
    (hubs_a, shapes_a), (hubs_b, shapes_b) = _hubs(a), _hubs(b)
    distances = cdist(shapes_a, shapes_b)
    pairs = Pairs(np.repeat(hubs_a, len(hubs_b)), np.tile(hubs_b, len(hubs_a)))
    nearest = np.median(distances.min(axis=1)) + 1e-3
    return pairs.matrix(compete(pairs, 4 * (1 - distances.ravel() / nearest)).probability, (a.size, b.size))


def _hubs(network: Network) -> tuple[np.ndarray, np.ndarray]:
    hubs = np.argsort(-network.degrees, kind="stable")[: min(HUBS, np.count_nonzero(network.degrees))]
    levels = network.log_degrees - network.log_degrees[hubs].mean()
    around = [np.quantile(levels[network.links[[hub]].indices], QUANTILES) for hub in hubs]
    return hubs, np.column_stack([3 * levels[hubs], around])

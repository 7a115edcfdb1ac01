"""How likely a node's ties would be if it were the candidate, when the two networks' links mean different things.

One network may record mentions and the other shared committees. So the pairs matched so far teach θ: how much each
relation in the other network (a link of some strength, an equal trait) raises the log odds of a tie in this one. If
node x is y, it spreads its ties over the people v in proportion to popularity(v) · exp(θ(y, v)); if it is a stranger,
to popularity alone. The evidence is the log of the ratio of those two likelihoods.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from models.identity.pairs import Pairs, pair_products
from models.identity.relations import Relations
from models.identity.signals import Signal

DOUBT = 3  # imaginary ties in each relation, both seen and expected
SWEEPS = 4


def affinity(own: csr_array, other: Relations, beliefs: csr_array, pairs: Pairs) -> Iterator[Signal]:
    """`own` holds this network's ties."""
    sure = beliefs * (beliefs > 0.5)
    known = sure.T @ own @ sure  # this network's ties, between the other's nodes
    popularity = known.sum(axis=0) + 0.5 * sure.sum(axis=0) + 1e-6
    shares = other.shares(popularity / popularity.sum())
    of_links, *of_traits = thetas = _fit(other, known, shares)

    ties = own @ beliefs
    evidence = pair_products(ties, other.links.matrix(of_links[other.levels], known.shape), pairs)
    for (_, theta), holders in zip(of_traits, other.traits, strict=True):
        evidence += theta * pair_products(ties @ holders, holders, pairs)
    spent = ties.sum(axis=1)[pairs.a]
    evidence -= spent * np.log(shares @ _rates(other, thetas) + 1e-9)[pairs.b]
    yield Signal(2 * evidence / np.sqrt(spent + 1))
    yield Signal(2 * evidence / (spent + 1))


def _fit(other: Relations, known: csr_array, shares: np.ndarray) -> list[np.ndarray]:
    """θ for each value of each factor, by iterative proportional fitting. A factor's first value has 0."""
    seen, spent = np.bincount(other.kinds(Pairs.of(known)), known.data, shares.shape[1]), known.sum(axis=1)
    thetas = [np.zeros(values.max() + 1) for values in other.factors]
    for _ in range(SWEEPS):
        for theta, values in zip(thetas, other.factors, strict=True):
            rates = _rates(other, thetas)
            expected = spent / (shares @ rates + 1e-9) @ shares * rates
            theta += np.log((np.bincount(values, seen) + DOUBT) / (np.bincount(values, expected) + DOUBT))
            theta -= theta[0]
    return thetas


def _rates(other: Relations, thetas: list[np.ndarray]) -> np.ndarray:
    """exp(θ) for each kind of relation."""
    return np.exp(sum(theta[values] for theta, values in zip(thetas, other.factors, strict=True)))

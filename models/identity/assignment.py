"""The one-to-one constraint: how likely each pair is under it, and the best configuration."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from models.identity.pairs import Pairs

SWEEPS = 12
LARGEST_LOG_ODDS = 300  # exp() of it, and sums of those, stay finite


class Contest(NamedTuple):
    """What the competition for nodes makes of each pair."""

    probability: np.ndarray
    a_is_free: np.ndarray
    """The chance that no other pair takes its node of A."""
    b_is_free: np.ndarray


def compete(pairs: Pairs, log_odds: np.ndarray) -> Contest:
    """Each pair's probability, when a matching's probability is proportional to the product of its pairs' odds.

    Any node may stay unmatched, at odds of 1. This is belief propagation, which is exact where the pairs form no cycle.
    """
    odds = np.exp(np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS), dtype=np.float64)
    a_is_free, b_is_free = np.ones(len(pairs)), np.ones(len(pairs))
    for _ in range(SWEEPS):
        _pass_messages(*pairs.flipped.by_a, odds, a_is_free, b_is_free)
        _pass_messages(*pairs.by_a, odds, b_is_free, a_is_free)
    odds *= a_is_free * b_is_free
    return Contest(odds / (1 + odds), a_is_free, b_is_free)


def best_matching(pairs: Pairs, gains: np.ndarray, block: int = 20_000) -> np.ndarray:
    """The positions of the one-to-one subset of distinct pairs with the largest total gain, for gains in [0, 1].

    The solver's time is quadratic, so it takes a block of A's nodes at a time, those with the most to gain first.
    The answer is exact when one block holds them all.
    """
    most = np.zeros(pairs.a.max(initial=0) + 1)
    np.maximum.at(most, pairs.a, gains)
    turns = np.argsort(np.argsort(-most, kind="stable"))[pairs.a] // block
    chosen = np.empty(0, np.int64)
    for turn in range(turns.max(initial=-1) + 1):
        offered = np.flatnonzero((turns == turn) & ~pairs.touching(pairs[chosen]))
        if len(offered):
            chosen = np.r_[chosen, offered[_assign(pairs[offered], gains[offered])]]
    return chosen


def _assign(pairs: Pairs, gains: np.ndarray) -> np.ndarray:
    rows, columns = (np.unique(nodes, return_inverse=True)[1] for nodes in (pairs.a, pairs.b))
    height, width = rows.max() + 1, columns.max() + 1
    # Whole numbers, because the solver can cycle on near ties. Each row has a spare column that means "unmatched".
    steps, spares = 10_000, np.arange(height)
    costs = np.concatenate([steps + 1 - np.round(gains * steps), np.full(height, steps + 2)])
    table = csr_array((costs, (np.r_[rows, spares], np.r_[columns, width + spares])))
    return min_weight_full_bipartite_matching(table)[1][rows] == columns


@njit(cache=True, nogil=True, error_model="numpy")
def _pass_messages(
    order: np.ndarray, starts: np.ndarray, odds: np.ndarray, incoming: np.ndarray, outgoing: np.ndarray
) -> None:
    """Tell each pair the chance that none of its node's other pairs takes the node."""
    for node in range(len(starts) - 1):
        # Sums from both ends, because subtracting a pair's own huge odds from the total would leave only rounding.
        before, after = 1.0, 0.0
        pairs = order[starts[node] : starts[node + 1]]
        for pair in pairs:
            outgoing[pair] = before
            before += odds[pair] * incoming[pair]
        for pair in pairs[::-1]:
            outgoing[pair] = 1 / (outgoing[pair] + after)
            after += odds[pair] * incoming[pair]

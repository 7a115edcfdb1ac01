from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from models.identity.assignment import best_matching, compete
from models.identity.pairs import Pairs

seeds = st.integers(0, 10_000)


def random_pairs(rng, size):
    return Pairs.union(Pairs(*rng.integers(size, size=(2, 3 * size))))


def one_to_one(pairs):
    return len(set(pairs.a)) == len(set(pairs.b)) == len(pairs)


@given(seeds)
def test_probabilities_are_exact_on_a_tree(seed):
    tree = Pairs(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 1, 2, 2, 3, 3]))
    log_odds = np.random.default_rng(seed).normal(0, 4, len(tree))
    subsets = [np.array(subset, int) for size in range(4) for subset in combinations(range(len(tree)), size)]
    matchings = [subset for subset in subsets if one_to_one(tree[subset])]
    odds = np.exp([log_odds[matching].sum() for matching in matchings])
    expected = odds @ [np.isin(range(len(tree)), matching) for matching in matchings] / odds.sum()
    np.testing.assert_allclose(compete(tree, log_odds).probability, expected, rtol=1e-6)


@given(seeds, st.sampled_from([1, 30, 1000]))
def test_no_node_gives_away_more_than_certainty(seed, spread):
    rng = np.random.default_rng(seed)
    pairs = random_pairs(rng, 20)
    chances = compete(pairs, rng.normal(0, spread, len(pairs))).probability
    assert chances.min() >= 0
    assert np.bincount(pairs.a, chances).max() <= 1 + 1e-9


def test_identical_rivals_split_the_chance():
    chances = compete(Pairs(np.array([0, 0]), np.array([0, 1])), np.array([80.0, 80.0])).probability
    np.testing.assert_allclose(chances, 0.5)


@given(seeds, st.booleans())
def test_the_best_matching_is_as_good_as_the_hungarian_method(seed, ties):
    rng = np.random.default_rng(seed)
    pairs = random_pairs(rng, 25)
    gains = rng.random(len(pairs)).round(1 if ties else 9)
    chosen = best_matching(pairs, gains)
    dense = pairs.matrix(gains, (25, 25)).toarray()
    assert one_to_one(pairs[chosen])
    assert gains[chosen].sum() >= dense[linear_sum_assignment(dense, maximize=True)].sum() - 0.01


@given(seeds)
def test_solving_in_blocks_stays_one_to_one_and_keeps_clear_winners(seed):
    rng = np.random.default_rng(seed)
    winners = Pairs(np.arange(10), rng.permutation(25)[:10])
    pairs = Pairs.union(winners, random_pairs(rng, 25))
    chosen = pairs[best_matching(pairs, np.where(pairs.among(winners), 0.9, rng.random(len(pairs)) / 10), block=4)]
    assert one_to_one(chosen)
    assert winners.among(chosen).all()

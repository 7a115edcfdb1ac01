import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.metrics import mutual_info_score

from models.attributes import ridge
from models.attributes.calibration import Softmax
from models.attributes.evaluation import calibration_error, coverage_curve, split
from models.attributes.selection import select
from models.attributes.slides import passive_aggressive

SEEDS = st.integers(0, 2**32 - 1)


def regression(seed, rows, columns):
    random = np.random.default_rng(seed)
    features = (random.random((rows, columns)) < random.random(columns) ** 3) * random.random((rows, columns)) / 4
    targets = random.normal(size=(rows, 2))
    return features.astype(np.float32), targets - targets.mean(axis=0)


@given(SEEDS)
def test_the_exact_solution_and_its_held_out_errors_match_refitting(seed):
    features, targets = regression(seed, 12, 40)
    weights, errors = ridge.solve(csr_array(features), features.mean(axis=0), targets, free_intercept=True)
    assert np.allclose(weights.T, Ridge(ridge.PENALTY).fit(features, targets).coef_, atol=1e-3)
    without_first = Ridge(ridge.PENALTY).fit(features[1:], targets[1:])
    assert np.allclose(errors[0], targets[0] - without_first.predict(features[:1])[0], atol=1e-3)


def test_descent_reaches_the_exact_solution(monkeypatch):
    monkeypatch.setattr(ridge, "BLOCK", 16)
    monkeypatch.setattr(ridge, "PASSES", 100)
    features, targets = regression(0, 40, 300)
    centre = features.mean(axis=0)
    blocks = [csr_array(features[start : start + 16]) for start in range(0, 40, 16)]
    weights, errors = ridge.descend(blocks, centre, targets)
    assert np.allclose(weights.T, Ridge(ridge.PENALTY).fit(features, targets).coef_, atol=1e-3)
    rest = Ridge(ridge.PENALTY, fit_intercept=False).fit(features[8:] - centre, targets[8:])
    assert np.allclose(errors, targets[:8] - rest.predict(features[:8] - centre), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_selection_follows_the_definition(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(0, 3, 150)
    features = random.random((150, 12)) < random.random((3, 12))[classes]

    def score(column, picks):
        alone = mutual_info_score(classes, features[:, column])
        jointly = (mutual_info_score(classes, 2 * features[:, column] + features[:, pick]) for pick in picks)
        earlier = (mutual_info_score(classes, features[:, pick]) for pick in picks)
        return min([alone, *(both - one for both, one in zip(jointly, earlier, strict=True))])

    picks = []
    for _ in range(4):
        picks.append(max(range(12), key=lambda column: score(column, picks)))
    assert select(csr_array(features.astype(np.float32)), classes, 4).tolist() == picks


def test_selection_skips_copies():
    classes = np.arange(40) % 2
    good = classes * (np.arange(40) > 9)
    assert len(select(csr_array(np.column_stack([good, good, good]).astype(np.float32)), classes, 3)) == 1


def test_a_passive_aggressive_step_just_reaches_the_margin_and_then_rests():
    weights, intercept = np.zeros((4, 2), np.float32), np.zeros(2)
    row = np.array([0, 1, 3], np.int32), np.array([0, 3], np.int32)
    passive_aggressive(*row, np.array([0, 0, 0]), np.array([[1.0, 0.0]]), weights, intercept)
    assert weights[:, 0].tolist() == [0.25, 0.25, 0, 0.25]
    assert (weights.sum(axis=0) + intercept).tolist() == [1, -1]


def test_calibration_recovers_the_chances_behind_shrunken_scores():
    random = np.random.default_rng(0)
    chances = random.dirichlet([3, 1, 1], 4000)
    classes = (random.random((4000, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    scores = np.log(chances) / 50 + [0.3, 0, -0.2]
    assert abs(Softmax.fit(scores, classes)(scores) - chances).max() < 0.05


@given(st.lists(st.integers(0, 4), min_size=5, max_size=40), st.integers(2, 5))
def test_folds_test_everyone_once_and_share_out_each_stratum(strata, folds):
    strata = np.array(strata)
    tested = list(split(strata, folds, repeats=1))
    assert sorted(np.concatenate(tested)) == list(range(len(strata)))
    assert np.ptp([np.bincount(strata[rows], minlength=5) for rows in tested], axis=0).max() <= 1


def test_coverage_keeps_ties_together():
    confidences, hits = np.array([0.6, 0.9, 0.6, 0.8]), np.array([False, True, False, True])
    assert np.array(coverage_curve(confidences, hits)).tolist() == [[0.9, 0.8, 0.6], [0.25, 0.5, 1], [1, 1, 0.5]]
    assert calibration_error(confidences, hits) == pytest.approx((1.2 + 0.1 + 0.2) / 4)

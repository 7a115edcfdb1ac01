"""The compiled parts against a few lines of NumPy."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.compute import algebra, selection
from models.scoring import network
from models.stream.repeats import Repeats
from models.vectors import trainer


def from_python(kernel):
    return numba.njit(kernel.py_func)


select, order = from_python(selection.select), from_python(selection.order)
differentiate = from_python(trainer.differentiate)


def numeric_gradient(objective, values):
    gradient = np.zeros_like(values)
    for at in np.ndindex(values.shape):
        step = np.zeros_like(values)
        step[at] = 1e-5
        gradient[at] = (objective(values + step) - objective(values - step)) / 2e-5
    return gradient


@pytest.mark.parametrize(("walkers", "noise", "dimensions"), [(2, 1, 5), (10, 6, 100), (7, 3, 16), (3, 0, 33)])
def test_skip_gram_gradients(walkers, noise, dimensions):
    count = walkers + noise
    model = trainer.new_trainer(count + 1, dimensions, 10)
    model.vectors[1:, :dimensions] = np.random.default_rng(0).normal(0, 1.5 / dimensions**0.25, (count, dimensions))
    model.batch[:count] = np.arange(1, count + 1)
    differentiate(model, walkers, count)

    def objective(vectors):
        logits = vectors[:walkers] @ vectors.T - trainer.SHIFT
        positive = -np.logaddexp(0, -logits[np.triu_indices(walkers, 1)]).sum()
        negative = -np.logaddexp(0, logits[:, walkers:]).sum()
        return positive + trainer.NOISE_WEIGHT * (walkers - 1) / max(1, noise) * negative

    expected = numeric_gradient(objective, model.vectors[1:, :dimensions].astype(float))
    np.testing.assert_allclose(model.gradients[:count, :dimensions], expected, atol=3e-3)
    assert not model.gradients[:count, dimensions:].any()


def test_network_gradients():
    random = np.random.default_rng(0)
    model = network.new_network(random.normal(size=(2, 16)), 8, seed=0)
    model.weights[16:] += random.normal(0, 0.3, (2, network.HIDDEN))
    model.inputs[:7] = random.normal(size=(7, 16))
    slopes, before = random.normal(size=(2, 7)), model.weights.astype(float)

    def outputs(weights):
        return weights[16:] @ np.maximum(model.inputs[:7] @ weights[:16], model.floors).T

    from_python(network.forward)(model, model.weights, model.inputs, 7)
    np.testing.assert_allclose(model.outputs[:, :7], outputs(before), atol=1e-4)
    model.outputs[:, :7] = slopes
    from_python(network.learn)(model, 7, 0.01, 0.0)
    expected = numeric_gradient(lambda weights: (slopes * outputs(weights)).sum(), before)
    np.testing.assert_allclose(model.gradient, expected, atol=1e-3)
    assert (slopes * outputs(model.weights)).sum() < (slopes * outputs(before)).sum()


def test_quick_functions_are_as_close_as_they_claim():
    powers = np.linspace(-30, 30, 2001)
    quick_exp, rough_log = from_python(algebra.quick_exp), from_python(algebra.rough_log)
    np.testing.assert_allclose([quick_exp(x) for x in powers], np.exp(powers), rtol=2e-4)
    np.testing.assert_allclose([rough_log(x) for x in np.exp(powers)], powers, atol=0.06)


@given(st.lists(st.sampled_from([0, 0.5, 2]) | st.floats(0, 1e6, width=32), max_size=60), st.integers(1, 20))
def test_selection_agrees_with_sorting(values, wanted):
    scores, out = np.array(values, np.float32), np.zeros(wanted + 1, np.int32)
    best = np.argsort(-scores, kind="stable")[:wanted].tolist()
    assert out[: order(scores, len(scores), wanted, out)].tolist() == best
    assert sorted(out[: select(scores, len(scores), wanted, out)]) == sorted(at for at in best if scores[at] > 0)


@given(st.lists(st.none() | st.integers(0, 30).map(str), max_size=100))
def test_repeats_are_dropped_within_the_window_and_only_repeats(posts):
    added = []
    for post, fresh in zip(
        posts, Repeats(window=8).fresh(posts, ["user"] * len(posts), ["tag"] * len(posts)), strict=True
    ):
        if post in added[-8:]:
            assert not fresh
        if post not in added[-16:]:
            assert fresh
        added += [post] * bool(post and fresh)

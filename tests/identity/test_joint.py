import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.identity.fields import text_field
from models.identity.links import Links
from models.identity.matcher import find_matches
from models.identity.network import Network
from models.identity.pairs import Pairs
from models.identity.synthetic import generate
from models.identity.weights import Questions, fit_weights

SIZE = 500


def solve(*, anchors=0, names=True, **options):
    shape = {key: options.pop(key) for key in ("overlap", "kept", "degree") if key in options}
    a, b, truth = generate(SIZE, **shape)
    fields = [text_field("name", a.names, b.names)] if names else []
    matches = find_matches(Network(SIZE, a.links), Network(SIZE, b.links), fields, truth[:anchors], **options)
    return matches, matches.pairs.among(truth), truth


def f1(matches, right, truth):
    kept = matches.scores >= 0.5
    return 2 * right[kept].sum() / (kept.sum() + len(truth))


def test_the_joint_model_beats_both_baselines_with_no_anchors():
    baselines = [f1(*solve(method=method)) for method in ("weighted-sum", "profile-distance")]
    assert min(baselines) > 0.4
    assert f1(*solve()) > max(0.9, max(baselines) + 0.2)


def test_links_alone_spread_from_anchors_and_leave_strangers_out():
    matches, right, truth = solve(anchors=60, names=False)
    assert f1(matches, right, truth) > 0.85
    assert matches.calibrated
    assert matches.scores.sum() == pytest.approx(right.sum(), rel=0.15)
    assert right[matches.scores > 0.95].mean() > 0.95


def test_near_copies_are_matched_from_their_shape_alone():
    matches, right, _ = solve(names=False, overlap=1, kept=0.97)
    assert right.mean() > 0.9
    assert not matches.calibrated


def test_dice_is_high_for_the_same_contacts_and_zero_for_others():
    stars = Network(12, Pairs(np.repeat([0, 6], 5), np.r_[1:6, 7:12]))
    everybody = Pairs(np.arange(12), np.arange(12))
    links = Links(stars, stars, everybody.matrix(np.ones(12), (12, 12)))
    centres = Pairs(np.array([0, 0]), np.array([0, 6]))
    assert links.shared(centres).tolist() == [5, 0]
    assert links.dice(centres) == pytest.approx([1, 0], abs=0.05)


def test_a_trait_of_one_network_tells_apart_people_whose_links_do_not():
    # In A people link within their town. B knows the towns, but its links are unrelated to them.
    rng, towns = np.random.default_rng(0), np.arange(300) // 6
    same_town = Pairs(*np.nonzero(towns[:, None] == towns))
    unrelated = Pairs(*rng.integers(300, size=(2, 900)))
    order = rng.permutation(300)
    truth = Pairs(order, np.arange(300))
    anchors = truth[np.arange(300) % 6 > 0]
    a = Network(300, Pairs(order[same_town.a], order[same_town.b]))
    found = [
        find_matches(a, Network(300, unrelated, traits=traits), [], anchors).pairs.among(truth).sum() - len(anchors)
        for traits in ([], [towns])
    ]
    assert found[0] < 10
    assert found[1] > 30


def test_weights_are_recovered_from_choices_made_with_them():
    rng, true = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    # Shifting a standard normal by w makes w · x − |w|² / 2 the exact log likelihood ratio.
    signals, right = rng.normal(size=(20_000, 3)), np.arange(20_000) % 10 == 0
    signals[right] += true
    questions = Questions(signals, np.arange(20_000) // 10, right, np.zeros(20_000))
    learned = fit_weights(
        Questions.join([questions, questions.unanswerable()]), -np.log(10) - true @ true / 2, np.zeros(3), np.zeros(3)
    )
    assert learned == pytest.approx(true, abs=0.2)


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(1, 30), st.integers(1, 30), st.floats(0, 1))
def test_any_networks_give_a_one_to_one_answer_that_keeps_the_anchors(seed, size_a, size_b, anchored):
    rng = np.random.default_rng(seed)
    a, b = (Network(size, Pairs(*rng.integers(size, size=(2, rng.integers(40))))) for size in (size_a, size_b))
    names = [rng.choice(["Ann Lee", "Bo Chan", "Anne Li", None], size).tolist() for size in (size_a, size_b)]
    count = round(anchored * min(size_a, size_b))
    anchors = Pairs(rng.permutation(size_a)[:count], rng.permutation(size_b)[:count])
    matches = find_matches(a, b, [text_field("name", *names)][: seed % 2], anchors)
    assert len(set(matches.pairs.a)) == len(set(matches.pairs.b)) == len(matches.pairs)
    assert anchors.among(matches.pairs).all()
    assert ((matches.scores >= 0) & (matches.scores <= 1)).all()


def test_anchors_that_share_a_node_are_refused():
    network = Network(3, Pairs.none())
    with pytest.raises(ValueError, match="one-to-one"):
        find_matches(network, network, [], Pairs(np.array([0, 0]), np.array([1, 2])))

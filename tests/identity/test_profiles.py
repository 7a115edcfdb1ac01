import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.identity.fields import category_field, number_field, text_field
from models.identity.pairs import Pairs
from models.identity.profiles import Profiles
from models.identity.synthetic import generate


def diagonal(size):
    return Pairs(np.arange(size, dtype=np.int32), np.arange(size, dtype=np.int32))


def fitted(fields, size, anchors):
    profiles = Profiles(fields, (size, size), 8, np.random.default_rng(0))
    return profiles, profiles.fit(anchors)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("José Núñez", "NUNEZ, Jose"),
        ("Анна Петрова", "Petrova Anna"),
        ("@MaryOkafor", "mary_okafor"),
        ("maryokafor", "Okafor, Mary"),
    ],
)
def test_order_accents_script_and_punctuation_do_not_matter(one, other):
    assert text_field("name", [one], [other]).similarity(diagonal(1)) == 1


def test_a_handle_is_closest_to_the_name_it_was_made_from():
    names = ["Joe Courtney", "Joe Barton", "Courtland Sykes"]
    similarity = text_field("name", ["repjoecourtney"], names).similarity(Pairs(np.zeros(3, np.int32), diagonal(3).b))
    assert similarity[0] > 1.5 * similarity[1:].max()


@given(st.lists(st.tuples(st.none() | st.text(max_size=12), st.none() | st.text(max_size=12)), min_size=1, max_size=6))
def test_text_similarity_is_symmetric_and_bounded(rows):
    a, b = zip(*rows, strict=True)
    forward, backward = (text_field("name", *sides).similarity(diagonal(len(rows))) for sides in ((a, b), (b, a)))
    np.testing.assert_allclose(forward, backward, atol=1e-5)
    assert not ((forward < 0) | (forward > 1.0001)).any()
    assert np.isnan(forward[[None in row for row in rows]]).all()


@given(st.integers(0, 1000))
def test_numbers_compare_the_same_in_any_unit(seed):
    a, b = np.random.default_rng(seed).integers(1, 30, (2, 20)).astype(float)
    plain, rescaled = number_field("n", a, b), number_field("n", np.log(a), np.log(b))
    np.testing.assert_array_equal(plain.similarity(diagonal(20)), rescaled.similarity(diagonal(20)))


def test_a_rare_value_says_more_than_a_common_one_and_a_missing_one_nothing():
    towns = ["Nuuk", None] + ["Paris"] * 30 + ["Rome"] * 30
    profiles, _ = fitted([category_field("town", towns, towns)], len(towns), diagonal(len(towns)))
    (evidence,) = profiles.evidence(Pairs(np.array([0, 2, 1, 2]), np.array([0, 2, 1, 40])))
    rare, common, missing, different = evidence
    assert rare > common > missing == 0 > different


def test_anchors_teach_that_a_field_is_noise():
    a, b = np.random.default_rng(0).integers(5, size=(2, 400)).tolist()
    profiles, _ = fitted([category_field("colour", a, b)], 400, diagonal(400))
    assert np.abs(profiles.evidence(diagonal(400))[0]).max() < 0.4


def test_lists_with_nobody_in_common_give_few_confident_pairs():
    a, b, _ = generate(400, overlap=0, named=1)
    _, chances = fitted([text_field("name", a.names, b.names)], 400, Pairs.none())
    assert (chances > 0.5).sum() <= 8

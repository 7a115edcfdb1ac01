import doctest

import numpy as np
import pytest

from models.attributes import evidence, model, ridge, slides, symbols
from models.attributes.context import Context
from models.attributes.evaluation import Trial, cross_validate
from models.attributes.model import Model
from models.attributes.ngrams import Author
from models.attributes.targets import Categories, Numbers, choose_target

LETTERS = {
    "en": "etaoinshrdlu",
    "ru": "оеаинтсрвлкЁ",
    "de": "enisratäöüß",
    "fr": "esaitnéèçàœ",
    "it": "eaionlrtàèù",
    "es": "eaosrnñáíó",
    "pt": "aeosrãõçêá",
    "ko": "이다는을가에하고지한로서",
}
both_recipes = pytest.mark.parametrize("recipe", ["ridge", "slides"])


def accuracy(trained, authors, labels, *context):
    return trained.target.hits(trained.predict(authors, *context)[0], [labels[a.user] for a in authors]).mean()


def on_folds(authors, labels, context):
    blank = Model(choose_target(list(labels.values())))
    return Trial.pool(list(cross_validate(blank, authors, labels, context, folds=4, repeats=1))).figures()


@pytest.mark.parametrize("module", [model, symbols])
def test_examples(module):
    results = doctest.testmod(module)
    assert results.attempted and not results.failed


@both_recipes
@pytest.mark.parametrize("language", LETTERS)
def test_learns_in_every_script(crowd, recipe, language):
    trained = Model(Categories(), recipe).learn(*crowd(40, letters=LETTERS[language], signal=0.4))
    assert accuracy(trained, *crowd(40, letters=LETTERS[language], signal=0.4, seed=1)) >= 0.9


@both_recipes
def test_the_order_of_authors_changes_nothing(crowd, recipe):
    authors, labels = crowd(20)
    one, other = (Model(Categories(), recipe).learn(order, labels) for order in (authors, authors[::-1]))
    assert np.array_equal(one.predict(authors)[1], other.predict(authors)[1])


@both_recipes
def test_learns_a_number(crowd, recipe):
    ages = ("20", "30", "40", "50")
    authors, labels = crowd(120, ages, signal=0.4)
    trained = Model(choose_target(list(labels.values()), "number"), recipe).learn(authors, labels)
    assert accuracy(trained, *crowd(60, ages, signal=0.4, seed=1)) > 0.7


@both_recipes
def test_goes_on_learning_and_leaves_the_earlier_model_alone(crowd, recipe):
    first = Model(Categories(), recipe).learn(*crowd(16, signal=0.12))
    tested = crowd(200, signal=0.12, seed=1)
    before = accuracy(first, *tested)
    later = first.learn(*crowd(200, signal=0.12, seed=2, prefix="new"))
    assert accuracy(later, *tested) > before
    assert accuracy(first, *tested) == before


def test_learns_a_new_category_and_its_new_words(crowd):
    three = ("cat", "dog", "owl")
    trained = Model(Categories()).learn(*crowd()).learn(*crowd(classes=three, seed=1, prefix="new"))
    assert accuracy(trained, *crowd(classes=three, seed=2)) > 0.95


def test_users_taught_twice_do_not_inflate_confidence(crowd):
    authors, labels = crowd(signal=0)
    twice = Model(Categories()).learn(authors, labels).learn(authors, labels)
    assert twice.held_out.shape[1] == len(authors)
    assert twice.predict(crowd(signal=0, seed=1)[0])[1].mean() < 0.65


@both_recipes
def test_learns_from_more_authors_than_fit_in_a_block(crowd, recipe, monkeypatch):
    for module in (evidence, ridge, slides):
        monkeypatch.setattr(module, "BLOCK", 32)
    trained = Model(Categories(), recipe).learn(*crowd(100))
    assert accuracy(trained, *crowd(100, seed=1)) > 0.9


@pytest.mark.parametrize("signal", [0, 0.07])
def test_confidence_matches_accuracy(crowd, signal):
    trained = Model(Categories()).learn(*crowd(300, signal=signal))
    authors, labels = crowd(600, signal=signal, seed=1)
    assert trained.predict(authors)[1].mean() == pytest.approx(accuracy(trained, authors, labels), abs=0.07)


def test_finds_a_rare_category(crowd):
    skewed = ("a", "b", "c", "d", "e", "rare")
    authors, labels = crowd(120, skewed)
    labels = {user: label if label == "rare" else "usual" for user, label in labels.items()}
    assert on_folds(authors, labels, Context())["balanced_accuracy"] > 0.9


@pytest.mark.parametrize("part", ["vectors", "communities", "neighbours"])
def test_context_helps_where_text_says_nothing(crowd, part):
    authors, labels = crowd(80, signal=0)
    random, users = np.random.default_rng(0), list(labels)
    known = {
        "vectors": {user: random.normal(size=8) + 2 * (labels[user] == "cat") - 1 for user in users},
        "communities": {user: [str(number % 4)] for number, user in enumerate(users)},
        "neighbours": {user: list(random.choice(users[number % 2 :: 2], 5)) for number, user in enumerate(users)},
    }
    assert on_folds(authors, labels, Context(**{part: known[part]}))["accuracy"] > 0.9


def test_labels_do_not_leak_through_the_graph(crowd):
    authors, labels = crowd(200, signal=0)
    random = np.random.default_rng(0)
    neighbours = {user: [user] for user in labels}
    for one, other in random.choice(list(labels), (200, 2)):
        neighbours[one].append(other)
        neighbours[other].append(one)
    figures = on_folds(authors, labels, Context(neighbours=neighbours))
    assert figures["accuracy"] < 0.62
    assert figures["calibration_error"] < 0.12


def test_a_model_refuses_to_guess_without_its_context(crowd):
    authors, labels = crowd(10)
    trained = Model(Categories()).learn(authors, labels, Context(communities={}))
    with pytest.raises(ValueError, match="trained with communities"):
        trained.predict(authors)


def test_an_author_with_nothing_to_read_gets_no_confident_guess(crowd):
    assert Model(Categories()).learn(*crowd(signal=0.1)).predict([Author("silent")])[1][0] < 0.75


def test_targets_are_chosen_from_the_labels():
    ages = [str(age) for age in range(20, 60)]
    assert isinstance(choose_target(ages), Numbers)
    assert choose_target(["0", "1"]).names == ("0", "1")
    bands = choose_target(ages, bands=[35, 25])
    assert [bands.term(age) for age in ("24.9", "25", "35")] == ["<25", "25 to <35", "35+"]
    with pytest.raises(ValueError, match="'unknown' is not a number"):
        choose_target([*ages, "unknown"])
    with pytest.raises(ValueError, match="two different values"):
        choose_target(["same", "same"])

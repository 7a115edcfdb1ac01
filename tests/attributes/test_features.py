from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.attributes import vocabulary as vocabularies
from models.attributes.ngrams import Author, View, count_ngrams
from models.attributes.symbols import Symbols
from models.attributes.vocabulary import Vocabulary

WORDS = {"words": View("uncased_tokens", 1, 1)}
POSTS = st.lists(st.text("abAя한😀 .", max_size=12), max_size=4)


def counted(author, view):
    row = count_ngrams([author], {"view": view})["view"]
    return dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))


@given(st.lists(POSTS, min_size=1, max_size=4), st.integers(1, 4), st.integers(0, 3))
def test_counts_match_slicing_the_text(everyone, shortest, extra):
    view = View("characters", shortest, shortest + extra)
    matrix = count_ngrams([Author("", posts) for posts in everyone], {"view": view})["view"]
    for row, posts in enumerate(everyone):
        grams = Counter(
            f"\n{post}\n"[start : start + length]
            for post in posts
            for length in range(view.shortest, view.longest + 1)
            for start in range(min(len(post) + 1, len(post) + 3 - length))
        )
        assert sorted(matrix[[row]].data) == sorted(grams.values())


@given(st.lists(st.text(st.characters(), max_size=30), max_size=3))
def test_any_text_keeps_its_lines_in_every_alphabet(lines):
    symbols = Symbols(lines)
    for alphabet in ("characters", "uncased_characters", "tokens", "uncased_tokens", "shapes"):
        assert (symbols.read(alphabet) == ord("\n")).sum() == len(lines) + 1


def test_case_matters_only_in_cased_alphabets():
    loud, quiet = Author("", ["ПРИВЕТ Señor"]), Author("", ["привет señor"])
    for alphabet in ("characters", "tokens"):
        assert counted(loud, View(alphabet, 1, 3)) != counted(quiet, View(alphabet, 1, 3))
        assert counted(loud, View(f"uncased_{alphabet}", 1, 3)) == counted(quiet, View(f"uncased_{alphabet}", 1, 3))


def test_a_link_keeps_its_host_and_loses_its_path():
    assert (
        "".join(map(chr, Symbols(["see https://t.co/Xy1 and/or"]).read("characters"))) == "\nsee https://t.co and/or\n"
    )


def test_the_same_word_differs_between_profile_fields():
    view = View("tokens", 1, 1, profile=True)
    name, place = Author("", profile={"name": "Paris"}), Author("", profile={"location": "Paris"})
    assert not counted(name, view).keys() & counted(place, view).keys()


def test_features_are_damped_counts_times_squared_idf_at_unit_length():
    counts = count_ngrams([Author("", [post]) for post in ("a a a b once", "a b", "a")], WORDS)
    vocabulary, _ = Vocabulary({}).grow([counts], 3)
    line_start, a, b = 1, 1 + np.log(3), (1 + np.log(4 / 3)) ** 2
    expected = np.sort([line_start, a, b]) / np.linalg.norm([line_start, a, b])
    assert np.allclose(np.sort(vocabulary.weigh(counts, {"words": 1.0}).toarray()[0]), expected)


def test_blocks_give_the_vocabulary_of_the_whole(crowd):
    authors, _ = crowd(30)
    whole, _ = Vocabulary({}).grow([count_ngrams(authors, WORDS)], 30)
    parts, _ = Vocabulary({}).grow([count_ngrams(authors[start : start + 7], WORDS) for start in range(0, 30, 7)], 30)
    assert np.array_equal(whole.views["words"].keys, parts.views["words"].keys)
    assert np.allclose(whole.views["words"].rarity, parts.views["words"].rarity)


def test_the_vocabulary_is_capped(crowd, monkeypatch):
    monkeypatch.setattr(vocabularies, "MOST_TERMS", 50)
    vocabulary = Vocabulary({})
    for seed in range(2):
        vocabulary, _ = vocabulary.grow([count_ngrams(crowd(30, seed=seed)[0], WORDS)], 30)
        assert len(vocabulary) == 50

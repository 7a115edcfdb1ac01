"""How alike two profiles are in one field."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from anyascii import anyascii
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer

from models.identity.pairs import Pairs, pair_products, scaled

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
SHORTEST_PIECE, LONGEST_GLUED = 3, 40
WHOLE_WORD = 1.5
"""What a word counts beside each of its letter pairs and triples."""
CONTAINMENT = 0.75
"""At 0, texts are compared by their cosine; at 1, by how much of the shorter is in the longer."""


@dataclass(frozen=True)
class Field:
    """One comparison between the profiles of A and those of B."""

    name: str
    codes: tuple[np.ndarray, np.ndarray]
    """A number for each node's value: equal for equal values, and -1 where it is missing."""
    closeness: Callable[[Pairs], np.ndarray]
    """How alike unequal values are, from 0 to 1."""
    keys: tuple[csr_array, csr_array] | None = None
    """Parts of values, by which a profile can look up those close to it."""
    suggested: csr_array | None = None
    """Pairs that the field itself puts forward, the best with the highest values."""

    def similarity(self, pairs: Pairs) -> np.ndarray:
        """1 for equal values, NaN where either is missing, and otherwise their closeness."""
        a, b = self.codes[0][pairs.a], self.codes[1][pairs.b]
        return np.where((a < 0) | (b < 0), np.float32("nan"), np.where(a == b, np.float32(1), self.closeness(pairs)))


def words(text: str) -> list[str]:
    """Lower-case Latin words in alphabetical order, whatever the script, accents and punctuation.

    >>> words("Пётр_Müller"), words("@RepJoeSmith")
    (['muller', 'petr'], ['joe', 'rep', 'smith'])
    """
    return sorted({word.lower() for word in WORD.findall(anyascii(text))})


def text_field(name: str, a: Sequence[str | None], b: Sequence[str | None]) -> Field:
    """Names, handles and places: by the words and the runs of letters that they share, rare ones counting most."""
    worded = [[words(text or "") for text in side] for side in (a, b)]
    texts = [*_unglued(*worded), *_unglued(*worded[::-1])]
    codes = _encode([text or None for text in texts], len(a))
    if not any(texts):
        return Field(name, codes, _unrelated)
    vectorizer = TfidfVectorizer(analyzer=_fragments, binary=True, norm=None, dtype=np.float32)
    distinct, rows = np.unique(np.array(texts, object), return_inverse=True)
    vectors = csr_array(vectorizer.fit_transform(distinct)).sorted_indices()[rows]
    vectors = scaled(
        vectors, columns=np.where(np.vectorize(len)(vectorizer.get_feature_names_out()) > 3, WHOLE_WORD, 1)
    )
    lengths = np.sqrt(vectors.power(2).sum(axis=1)) + 1e-6
    vectors = scaled(vectors, rows=1 / lengths)
    left, right = vectors[: len(a)], vectors[len(a) :]

    def closeness(pairs: Pairs) -> np.ndarray:
        ratio = lengths[pairs.a] / lengths[len(a) + pairs.b]
        return np.minimum(pair_products(left, right, pairs) * np.maximum(ratio, 1 / ratio) ** CONTAINMENT, 1)

    return Field(name, codes, closeness, keys=(left, right))


def category_field(name: str, a: Sequence[Hashable], b: Sequence[Hashable]) -> Field:
    """Values that are either equal or unrelated. None is missing."""
    return Field(name, _encode([*a, *b], len(a)), _unrelated)


def number_field(name: str, a: np.ndarray, b: np.ndarray) -> Field:
    """Numbers and dates: close when few people fall between them, so that units do not matter. NaN is missing."""
    values = np.concatenate([a, b])
    known = ~np.isnan(values)
    codes = np.where(known, np.unique(values, return_inverse=True)[1], -1).astype(np.int32)
    ranks = np.zeros(len(values), np.float32)
    ranks[known] = rankdata(values[known]) / max(known.sum(), 1)
    left, right = np.split(ranks, [len(a)])
    return Field(
        name,
        (codes[: len(a)], codes[len(a) :]),
        lambda pairs: 1 - np.sqrt(np.abs(left[pairs.a] - right[pairs.b])),
    )


def prior_field(name: str, similarities: csr_array) -> Field:
    """Similarities from 0 to 1 that were computed elsewhere. A pair that is not listed has 0."""
    height, width = similarities.shape
    codes = np.arange(height + width, dtype=np.int32)
    return Field(name, (codes[:height], codes[height:]), lambda pairs: pairs.read(similarities), suggested=similarities)


def _unglued(texts: list[list[str]], others: list[list[str]]) -> list[str]:
    """Handles run words together. A word that the other network lacks is cut into words that it has, if it can be."""
    known = set(chain.from_iterable(others))

    @cache
    def pieces(word: str) -> tuple[str, ...]:
        if word in known:
            return (word,)
        cuts = range(len(word) - SHORTEST_PIECE, SHORTEST_PIECE - 1, -1) if len(word) <= LONGEST_GLUED else ()
        return next(((word[:at], *rest) for at in cuts if word[:at] in known and (rest := pieces(word[at:]))), ())

    return [" ".join(sorted({piece for word in text for piece in pieces(word) or [word]})) for text in texts]


def _fragments(text: str) -> list[str]:
    # Whole words are there for the look-up: in a large network every triple of letters is common.
    padded = [f" {word} " for word in text.split()]
    return padded + [word[i : i + size] for word in padded for size in (2, 3) for i in range(len(word) - size + 1)]


def _encode(values: Sequence[Hashable], split: int) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[Hashable, int] = {None: -1}
    codes = np.array([numbers.setdefault(value, len(numbers) - 1) for value in values], np.int32)
    return codes[:split], codes[split:]


def _unrelated(pairs: Pairs) -> np.ndarray:
    return np.zeros(len(pairs), np.float32)

"""The batch recipe of Singh, Bagchi and Singla (2015), section 4.2, on gensim."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.compute.arrays import Array
from models.evaluation.embedding import Embedding
from models.evaluation.history import History

TAU_MS, WALK_LENGTH = 3_600_000, 10
DIMENSIONS = (100, 300)
MIN_COUNT = 5
"""word2vec's default, which the paper keeps."""
END = -1


def forward_walks(history: History, random: np.random.Generator) -> Array:
    """A walk from every post, padded with `END`. Each step is to any later post of the hashtag within τ."""
    rows = np.argsort(history.hashtags, kind="stable")
    # An offset per hashtag makes one sorted array, so that one search finds the end of every post's window.
    offsets = history.hashtags[rows].astype(np.int64) * len(history)
    first_too_late = history.times.searchsorted(history.times[rows] + TAU_MS, "right")
    window_ends = (offsets + rows).searchsorted(offsets + first_too_late)

    walks = np.full((len(rows), WALK_LENGTH), END, np.int32)
    walking = posts = np.arange(len(rows))
    for step in range(WALK_LENGTH):
        walks[walking, step] = history.users[rows[posts]]
        goes_on = window_ends[posts] > posts + 1
        walking, posts = walking[goes_on], posts[goes_on]
        posts = random.integers(posts + 1, window_ends[posts])
    return walks


def train(history: History, dimensions: int, seed: int) -> Embedding:
    """Skip-gram with hierarchical softmax for 20 epochs, on one thread so that it is repeatable."""
    from gensim.models import Word2Vec

    random = np.random.default_rng(seed)
    walks = forward_walks(history, random)
    # A walk of one teaches nothing, and would leave users in the vocabulary with their random first vectors.
    walks = random.permutation(walks[walks[:, 1] != END])
    if np.count_nonzero(np.bincount(walks[walks != END]) >= MIN_COUNT) < 2:  # a Huffman tree needs two leaves
        return Embedding(np.zeros(0, int), np.zeros((0, dimensions), np.float32))
    model = Word2Vec(
        _Sentences(walks, np.arange(history.user_count).astype(str).astype(object)),
        vector_size=dimensions,
        sg=1,
        hs=1,
        negative=0,
        window=10,
        sample=1e-4,
        min_count=MIN_COUNT,
        epochs=20,
        workers=1,
        seed=int(random.integers(2**31)),
    )
    return Embedding.of(np.array(model.wv.index_to_key, int), model.wv.vectors)


@dataclass(frozen=True)
class _Sentences:
    """The walks as lists of words, made anew each epoch: all at once, they would take several times the memory."""

    walks: Array
    words: Array

    def __iter__(self) -> Iterator[list[str]]:
        for block in np.array_split(self.walks, len(self.walks) // 4096 + 1):
            for words, length in zip(self.words[block].tolist(), (block != END).sum(axis=1).tolist(), strict=True):
                yield words[:length]

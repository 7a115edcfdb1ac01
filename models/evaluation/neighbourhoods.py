"""Section 5 of the paper: how a user's nearest vectors compare with their followers, and pictures of the vectors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models.compute.arrays import Array
from models.evaluation.baselines import without
from models.evaluation.embedding import Embedding
from models.evaluation.measures import Estimate, estimate
from models.evaluation.questions import Question

COMPARED_USERS, DRAWN_USERS = 10_000, 1000
FEWEST_DRAWN = 5
KINDS = ("followers", "nearest vectors", "random users")


@dataclass(frozen=True)
class Neighbourhood:
    kind: str
    users: int
    jaccard_with_followers: Estimate
    co_adoption: Estimate


class Comparison(NamedTuple):
    """A row for each of `KINDS` and a column for each sampled user."""

    jaccard: Array
    co_adoption: Array

    def summary(self) -> list[Neighbourhood]:
        users = np.arange(self.jaccard.shape[1])
        return [
            Neighbourhood(kind, len(users), estimate(jaccard, users), estimate(co_adoption, users))
            for kind, jaccard, co_adoption in zip(KINDS, self.jaccard, self.co_adoption, strict=True)
        ]


def compare(embedding: Embedding, followers: csr_array, adopted: csr_array, seed: int) -> Comparison | None:
    """Set each sampled user's followers against as many nearest users and, to show chance, as many random ones.

    Only users with vectors take part. None if none of them follows another.
    """
    random, users = np.random.default_rng(seed), embedding.users
    among = followers[users][:, users]
    sample = random.permutation(np.flatnonzero(np.diff(among.indptr)))[:COMPARED_USERS]
    found = Comparison(*np.zeros((2, len(KINDS), len(sample))))
    for column, place in enumerate(sample):
        user, following = users[[place]], users[among[[place]].indices]
        count, hashtags = len(following), adopted[user].indices
        anyone = without(random.choice(users, count + 1, replace=False), user)[:count]
        for kind, neighbours in enumerate((following, embedding.nearest(user, count), anyone)):
            shared = np.isin(neighbours, following).sum()
            found.jaccard[kind, column] = shared / (2 * count - shared)
            # The paper's equation 3.
            co_adoptions = np.isin(adopted[neighbours].indices, hashtags).sum()
            found.co_adoption[kind, column] = co_adoptions / (count * len(hashtags))
    return found if len(sample) else None


class Picture(NamedTuple):
    users: Array
    points: Array


def draw_sample(embedding: Embedding, users: Array, seed: int) -> Picture | None:
    return _draw(embedding, np.random.default_rng(seed).permutation(embedding.places(users))[:DRAWN_USERS], seed)


def draw_surroundings(embedding: Embedding, question: Question, seed: int) -> Picture | None:
    """The first adopters and the thousand users who are nearest to any of them."""
    users = np.concatenate([question.seen, embedding.nearest(question.seen, DRAWN_USERS)])
    return _draw(embedding, embedding.places(users), seed)


def _draw(embedding: Embedding, places: Array, seed: int) -> Picture | None:
    from sklearn.manifold import TSNE

    if len(places) < FEWEST_DRAWN:
        return None
    projection = TSNE(perplexity=min(30, len(places) / 4), max_iter=500, random_state=seed % 2**32)
    return Picture(embedding.users[places], projection.fit_transform(embedding.vectors[places]))

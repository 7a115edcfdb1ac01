"""Marks for answers, and their means with confidence intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from models.compute.arrays import Array
from models.evaluation.questions import FIRST_ADOPTERS, TOP, Answers, Question

CUTOFFS = (10, 50, 100)


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval. A single hashtag gives no interval."""

    mean: float
    low: float | None
    high: float | None


def estimate(values: Array, hashtags: Array, least: float = 0) -> Estimate:
    """Student's interval for values between `least` and 1.

    Questions about one hashtag are not independent, so the variance is that between hashtags (a cluster-robust error).

    >>> estimate(np.array([0.5, 0.5, 0.5]), np.arange(3))
    Estimate(mean=0.5, low=0.5, high=0.5)
    """
    mean = float(values.mean())
    residuals = np.bincount(np.unique(hashtags, return_inverse=True)[1], values - mean)
    if (count := len(residuals)) < 2:
        return Estimate(mean, None, None)
    margin = float(stdtrit(count - 1, 0.975) * np.sqrt(residuals @ residuals * count / (count - 1)) / len(values))
    return Estimate(mean, max(mean - margin, least), min(mean + margin, 1.0))


@dataclass(frozen=True)
class Precision:
    method: str
    first_adopters: int
    questions: int
    answered: int
    precision_at_10: Estimate
    behind_first_method: Estimate
    """The mean difference on the same questions, whose interval is narrower than the two methods' own suggest."""


@dataclass(frozen=True)
class NextAdopter:
    method: str
    questions: int
    hits_at: dict[int, Estimate]
    map_at: dict[int, Estimate]


class Marks:
    """Which candidates were right, for questions of one protocol. A question left unanswered scores nothing."""

    def __init__(self, questions: Sequence[Question], answers: Mapping[str, Answers]) -> None:
        self.questions = questions
        self.hashtags = np.array([question.hashtag for question in questions], int)
        self.seen = np.array([len(question.seen) for question in questions], int)
        self.right: dict[str, Array] = {}
        """For each method, questions by ranks."""
        self.answered: dict[str, Array] = {}
        for method, given in answers.items():
            right = self.right[method] = np.zeros((len(questions), questions[0].top if questions else TOP), bool)
            answered = self.answered[method] = np.zeros(len(questions), bool)
            for at, question in enumerate(questions):
                if len(users := given.get(question, question.seen[:0])[: question.top]):
                    right[at, : len(users)], answered[at] = np.isin(users, question.right), True

    def hits(self, method: str) -> Array:
        return self.right[method].sum(axis=1)

    def ranks(self, method: str) -> Array:
        """The rank of the first right candidate, counting from 1, or 0 if there is none."""
        return np.where(self.hits(method) > 0, self.right[method].argmax(axis=1) + 1, 0)

    def precisions(self) -> list[Precision]:
        shares = {method: self.hits(method) / TOP for method in self.right}
        first = next(iter(shares.values()))
        return [
            Precision(
                method,
                seen,
                int(asked.sum()),
                int(self.answered[method][asked].sum()),
                estimate(share[asked], self.hashtags[asked]),
                estimate((first - share)[asked], self.hashtags[asked], least=-1),
            )
            for method, share in shares.items()
            for seen in FIRST_ADOPTERS
            if (asked := self.seen == seen).any()
        ]

    def next_adopters(self) -> list[NextAdopter]:
        """With one right answer, average precision at k is 1/rank within the first k, and otherwise 0."""
        scores = []
        for method in self.right if self.questions else ():
            ranks = self.ranks(method)
            found = {k: (ranks > 0) & (ranks <= k) for k in CUTOFFS}
            hits = {k: estimate(found[k], self.hashtags) for k in CUTOFFS}
            reciprocals = {k: estimate(found[k] / np.maximum(ranks, 1), self.hashtags) for k in CUTOFFS}
            scores.append(NextAdopter(method, len(ranks), hits, reciprocals))
        return scores

"""Learning the energy's weights from nodes whose partner, or lack of one, is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from models.identity.assignment import LARGEST_LOG_ODDS, Contest
from models.identity.pairs import Pairs

NEWTON_STEPS = 20
LEAST_FREE = 1e-3  # so that one answer that a rival holds with false certainty cannot dominate the loss


@dataclass(frozen=True)
class Questions:
    """Nodes that must choose a partner or nobody, with a row for each of their candidates."""

    signals: np.ndarray
    asker: np.ndarray
    """Which question each candidate belongs to."""
    right: np.ndarray
    log_free: np.ndarray
    """The log of the chance that nobody else takes the candidate, which the weights need not explain."""

    @classmethod
    def about(cls, answers: Pairs, pairs: Pairs, signals: np.ndarray, contest: Contest) -> Self:
        """Two questions for each known pair: who is a's partner, and who is b's."""
        rows_a, rows_b = np.flatnonzero(np.isin(pairs.a, answers.a)), np.flatnonzero(np.isin(pairs.b, answers.b))
        rows = np.r_[rows_a, rows_b]
        asker = np.unique(np.r_[pairs.a[rows_a], ~pairs.b[rows_b]], return_inverse=True)[1]
        free = np.r_[contest.b_is_free[rows_a], contest.a_is_free[rows_b]]
        return cls(signals[rows], asker, pairs[rows].among(answers), np.log(free + LEAST_FREE))

    @classmethod
    def join(cls, parts: Sequence["Questions"]) -> Self:
        offsets = np.cumsum([0] + [part.asker.max(initial=-1) + 1 for part in parts])
        return cls(
            np.concatenate([part.signals for part in parts], dtype=float),
            np.concatenate([part.asker + offset for part, offset in zip(parts, offsets, strict=False)]),
            np.concatenate([part.right for part in parts]),
            np.concatenate([part.log_free for part in parts]),
        )

    def unanswerable(self) -> "Questions":
        """The same questions with their answers taken away, as they would be for people in only one network."""
        wrong = ~self.right
        return Questions(self.signals[wrong], self.asker[wrong], self.right[wrong], self.log_free[wrong])


def fit_weights(questions: Questions, base: float, defaults: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Conditional logistic regression, with a standard normal prior around the default weights.

    A candidate's odds against "nobody" are exp(base + signals · weights), times the chance that it is free.
    """
    signals, asker = questions.signals, questions.asker
    if not len(asker):
        return start
    answers = signals[questions.right].sum(axis=0)

    def choose(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and each candidate's probability."""
        odds = np.exp(np.minimum(base + questions.log_free + signals @ weights, LARGEST_LOG_ODDS))
        totals = 1 + np.bincount(asker, odds)
        return np.log(totals).sum() - answers @ weights + np.sum((weights - defaults) ** 2) / 2, odds / totals[asker]

    weights = min(start, defaults, np.zeros_like(start), key=lambda guess: choose(guess)[0])
    for _ in range(NEWTON_STEPS):
        loss, chances = choose(weights)
        means = csr_array((chances, (asker, np.arange(len(asker))))) @ signals
        gradient = means.sum(axis=0) - answers + weights - defaults
        step = np.linalg.solve((signals.T * chances) @ signals - means.T @ means + np.eye(len(weights)), gradient)
        if gradient @ step < 0.5:
            break
        # A step of more than a few units leaves the region where the quadratic model holds.
        step /= max(1, np.abs(step).max() / 4)
        while choose(weights - step)[0] > loss:
            step /= 2
        weights = weights - step
    return weights

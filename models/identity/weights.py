"""Learning the energy's weights from pairs whose answer is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from models.identity.assignment import LARGEST_LOG_ODDS, Contest
from models.identity.pairs import Pairs

STIFFNESS = 0.3  # the precision of the Gaussian prior around the default weights
NEWTON_STEPS = 20
LEAST_FREE = 1e-3  # so that one answer that a rival holds with false certainty cannot dominate the loss


@dataclass(frozen=True)
class Questions:
    """Nodes whose partner is known, each with the signals of its candidates."""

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


def fit_weights(questions: Questions, base: float, defaults: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Conditional logistic regression, in which a candidate's odds against "nobody" are exp(base + signals · weights).

    Known pairs show only people who are in both networks. So each question is also asked with its answer taken away,
    which is how someone in only one network looks, and then the right answer is "nobody".
    """
    signals, asker, right = questions.signals, questions.asker, questions.right
    if not len(asker):
        return start
    answers = signals[right].sum(axis=0)

    def choices(weights: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """The loss, and each candidate's probability with and without the answer."""
        odds = np.exp(np.minimum(base + questions.log_free + signals @ weights, LARGEST_LOG_ODDS))
        loss, chances = STIFFNESS / 2 * np.sum((weights - defaults) ** 2) - answers @ weights, []
        for offered in (odds, odds * ~right):
            totals = 1 + np.bincount(asker, offered)
            loss += np.log(totals).sum()
            chances.append(offered / totals[asker])
        return loss, chances

    weights = min(start, defaults, np.zeros_like(start), key=lambda guess: choices(guess)[0])
    for _ in range(NEWTON_STEPS):
        loss, chances = choices(weights)
        means = np.vstack([csr_array((chance, (asker, np.arange(len(asker))))) @ signals for chance in chances])
        gradient = means.sum(axis=0) - answers + STIFFNESS * (weights - defaults)
        hessian = (signals.T * sum(chances)) @ signals - means.T @ means + STIFFNESS * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 0.5:
            break
        while choices(weights - step)[0] > loss:
            step /= 2
        weights = weights - step
    return weights

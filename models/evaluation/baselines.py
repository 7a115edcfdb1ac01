"""Methods that only count."""

import numpy as np
from scipy.sparse import csr_array

from models.compute.arrays import Array
from models.evaluation.history import History
from models.evaluation.questions import NEXT_STEPS, NEXT_TOP, Method, Question

LEADERS = NEXT_TOP + NEXT_STEPS
"""Enough to fill the longest answer, even if all who are seen are among them."""


class Leaderboard:
    """Names the users with the highest scores, where each row combines its points into its user's score.

    Scores never fall, so only users who post can join the leaders, and a question costs nothing per idle user.
    """

    def __init__(self, history: History, points: Array, combine: np.ufunc) -> None:
        self.scores = np.zeros(history.user_count, np.int64)
        self._users, self._points, self._combine = history.users, points, combine
        self._leaders, self._read = history.users[:0], 0

    def __call__(self, question: Question) -> Array:
        if question.row >= self._read:
            new, self._read = slice(self._read, question.row + 1), question.row + 1
            self._combine.at(self.scores, self._users[new], self._points[new])
            contenders = np.union1d(self._leaders, self._users[new])
            self._leaders = contenders[np.argsort(-self.scores[contenders], kind="stable")[:LEADERS]]
        return without(self._leaders, question.seen)[: question.top]


def frequency(history: History) -> Leaderboard:
    """Those who have adopted the most hashtags so far."""
    return Leaderboard(history, history.is_first.astype(np.int64), np.add)


def recency(history: History) -> Leaderboard:
    """Those who posted last."""
    return Leaderboard(history, np.arange(1, len(history) + 1), np.maximum)


def exposure(history: History, followers: csr_array) -> Method:
    """Those who follow the most adopters, given each user's followers in a row. Frequency breaks ties and fills up."""
    board = frequency(history)

    def most_exposed(question: Question) -> Array:
        frequent = board(question)
        users, exposures = np.unique(followers[question.seen].indices, return_counts=True)
        ranked = users[np.lexsort((-board.scores[users], -exposures))]
        ranked = without(ranked[board.scores[ranked] > 0], question.seen)[: question.top]
        return np.concatenate([ranked, without(frequent, ranked)])[: question.top]

    return most_exposed


def without(users: Array, unwanted: Array) -> Array:
    return users[~np.isin(users, unwanted)]

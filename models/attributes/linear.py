"""The weights that both recipes learn."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from models.attributes.vocabulary import Vocabulary


@dataclass(frozen=True)
class Linear:
    """scores = features · weights + intercept, with a column of scores per category, or one for a number."""

    vocabulary: Vocabulary
    weights: np.ndarray
    intercept: np.ndarray
    centre: np.ndarray
    """The mean features of the first authors learnt from."""

    @classmethod
    def blank(cls) -> "Linear":
        return cls(Vocabulary({}), np.zeros((0, 0), np.float32), np.zeros(0), np.zeros(0, np.float32))

    def score(self, features: csr_array) -> np.ndarray:
        return features @ self.weights + self.intercept

    def widen(self, vocabulary: Vocabulary, kept: np.ndarray, outputs: int) -> "Linear":
        """A copy with zeros for new terms and new outputs. `kept` marks the old terms among the new."""
        weights, centre = np.zeros((len(vocabulary), outputs), np.float32), np.zeros(len(vocabulary), np.float32)
        weights[kept, : len(self.intercept)], centre[kept] = self.weights, self.centre
        intercept = np.pad(self.intercept, (0, outputs - len(self.intercept)))
        return replace(self, vocabulary=vocabulary, weights=weights, intercept=intercept, centre=centre)


@dataclass(frozen=True)
class Lesson:
    """What learning returns: the new weights, and scores for some rows made without those rows' labels."""

    linear: Linear
    rows: np.ndarray
    held_out: np.ndarray

"""Turn scores into probabilities, using scores that were made without their authors' labels."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax


@dataclass(frozen=True)
class Softmax:
    """P(category) ∝ exp(slope × score + offset): one slope for all, so that a few dozen labels can fit it."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, classes: np.ndarray) -> "Softmax":
        members = np.eye(scores.shape[1])[classes]
        prior = np.log(members.sum(axis=0) + 0.5)
        mean = scores.mean(axis=0)
        spread = (scores - mean).std() + 1e-6
        standard = (scores - mean) / spread
        # Weak priors keep the fit finite when the labels are few or perfectly separated.
        stiffness = np.append(0.1, np.ones(len(prior)))

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(point[0] * standard + point[1:] + prior, axis=1)
            excess = np.exp(logs) - members
            gradient = np.append((excess * standard).sum(), excess.sum(axis=0))
            return stiffness @ point**2 / 2 - (logs * members).sum(), gradient + stiffness * point

        # Leaving an author out tilts the rest against their label, which a negative slope would mistake for signal.
        bounds = [(0.0, np.inf)] + [(-np.inf, np.inf)] * len(prior)
        point = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
        slope = point[0] / spread
        return cls(slope, point[1:] + prior - slope * mean)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.slope * scores + self.offsets, axis=1)


@dataclass(frozen=True)
class Line:
    """value = slope × score + offset, with the chance of a near miss read off the held-out authors who scored alike."""

    slope: float
    offset: float
    grid: np.ndarray
    hit_rates: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, values: np.ndarray, tolerance: float) -> "Line":
        deviations = scores - scores.mean()
        slope = max(0.0, deviations @ values / (deviations @ deviations + 1e-9))
        offset = values.mean() - slope * scores.mean()
        hits = abs(slope * scores + offset - values) <= tolerance
        grid = np.linspace(scores.min(), scores.max(), 32)
        bandwidth = 2 * scores.std() * len(scores) ** -0.2 + 1e-9
        nearness = np.exp(-0.5 * ((grid[:, None] - scores) / bandwidth) ** 2)
        # Five imaginary authors at the overall rate steady the sparse ends.
        overall = (hits.sum() + 0.5) / (len(hits) + 1)
        return cls(slope, offset, grid, (nearness @ hits + 5 * overall) / (nearness.sum(axis=1) + 5))

    def __call__(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.slope * scores + self.offset, np.interp(scores, self.grid, self.hit_rates)

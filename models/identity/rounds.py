"""One round of inference: weigh the candidates, let them compete, and pass on the beliefs that result."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from models.identity.assignment import Contest, compete
from models.identity.energy import Candidates
from models.identity.pairs import Pairs, leading
from models.identity.profiles import prior_log_odds

FAINTEST_BELIEF = 1e-3
# Beliefs are passed on as if at least this share of people were in both networks. Doubt would otherwise feed on
# itself: faint beliefs give faint evidence, which lowers the estimate of the overlap, which makes beliefs fainter.
HOPED_OVERLAP = 0.5


@dataclass
class Judge:
    """Turns signals into probabilities, by what has been learned so far."""

    shape: tuple[int, int]
    known: int
    """How many given anchors are set aside before the contest."""
    overlap: float
    """The estimated number of people in both networks."""
    beliefs_per_node: int
    weights: np.ndarray | None = None
    slope: float = 1
    shift: float = 0

    @property
    def even_odds(self) -> float:
        """The log odds of one pair at which a node is as likely to have a partner as not."""
        return -np.log(np.array(self.shape) - min(self.overlap, 0.9 * min(self.shape))).mean()

    def evidence(self, candidates: Candidates) -> np.ndarray:
        weights = candidates.defaults if self.weights is None else self.weights
        return candidates.signals @ weights.astype(np.float32)

    def contest(self, candidates: Candidates) -> Contest:
        return compete(candidates.pairs, self.evidence(candidates) + self._prior())

    def verdict(self, candidates: Candidates) -> np.ndarray:
        """The probabilities to report, which unlike the beliefs are calibrated."""
        evidence = self.slope * self.evidence(candidates) + self.shift
        return compete(candidates.pairs, evidence + self._prior()).probability

    def next_beliefs(self, candidates: Candidates, fixed: Pairs) -> csr_array:
        hopes = compete(candidates.pairs, self.evidence(candidates) + self._prior(HOPED_OVERLAP)).probability
        return self.beliefs(candidates.pairs, hopes, fixed)

    def beliefs(self, pairs: Pairs, chances: np.ndarray, fixed: Pairs) -> csr_array:
        """Each node's few likeliest pairs, and certainty in the fixed ones."""
        heard = chances > FAINTEST_BELIEF
        matrix = pairs[heard].matrix(chances[heard], self.shape)
        kept = leading(matrix, self.beliefs_per_node)
        return kept.matrix(kept.read(matrix), self.shape) + fixed.certain(self.shape)

    def _prior(self, least_overlap: float = 0) -> float:
        free = self.shape[0] - self.known, self.shape[1] - self.known
        return prior_log_odds(max(self.overlap - self.known, least_overlap * min(free)), free)


def confidence(beliefs: csr_array, fixed: Pairs) -> float:
    """A count of matches in which doubtful ones hardly figure. Rounds have settled when it stops changing."""
    return float(beliefs.power(2).sum()) - len(fixed)

"""Profile energies: what agreement in each field says about a pair, as a log likelihood ratio.

The ratio is Fellegi and Sunter's: how often one person's two profiles are this similar, over how often strangers' are.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.sparse import csr_array, hstack

from models.identity.assignment import compete
from models.identity.fields import Field
from models.identity.pairs import Pairs, leading, top_products

LEVELS = 16  # of similarity; the last one is for equal values, or nearly equal ones
MISSING = LEVELS
# Imaginary pairs at each level, ten people and a hundred strangers, which carry lists too short to learn from.
EXPECTED_SAME = np.r_[1, 0.87 * np.linspace(0, 1, LEVELS - 1)[1:] ** 2, 4.5]
EXPECTED_STRANGERS = 50 * 0.5 ** np.arange(LEVELS) + 0.1
ENOUGH_ANCHORS = 20
RANDOM_PAIRS = 200_000
LOOKUP_EFFORT = 3000
EM_STEPS = 20


class Profiles:
    """The fields of two networks, the pairs that they put forward, and the evidence that they give."""

    def __init__(self, fields: Sequence[Field], shape: tuple[int, int], width: int, rng: np.random.Generator) -> None:
        self.fields, self.shape = fields, shape
        self.width = width
        tables = [leading(field.suggested, width) for field in fields if field.suggested is not None]
        self.candidates = Pairs.union(self.look_up(np.arange(shape[0]), np.arange(shape[1])), *tables)
        random = Pairs(*(rng.integers(size, size=RANDOM_PAIRS, dtype=np.int32) for size in shape))
        random = random[~random.among(self.candidates)]
        self._levels = [_levels(field, self.candidates) for field in fields]
        # Random pairs are almost never alike, so they stand only for the pairs that the look-up left out.
        stands_for = (shape[0] * shape[1] - len(self.candidates)) / max(len(random), 1)
        self._other_levels = [_count(_levels(field, random)) * stands_for for field in fields]
        self._rarities = [_rarity(*field.codes) for field in fields]
        self._ratios = np.zeros((len(fields), LEVELS + 1), np.float32)
        self._equal = np.zeros(len(fields), np.float32)

    def look_up(self, nodes_a: np.ndarray, nodes_b: np.ndarray) -> Pairs:
        """For each of these nodes, those of the other network that share the most, and the rarest, keys with it."""
        if not self.fields:
            return Pairs.none()
        keys = [_value_keys(*field.codes) for field in self.fields] + [f.keys for f in self.fields if f.keys]
        left, right = (hstack(side, format="csr") for side in zip(*keys, strict=True))
        left, right = left[nodes_a], right[nodes_b]
        found = Pairs.union(
            top_products(left, right.T.tocsr(), self.width, LOOKUP_EFFORT),
            top_products(right, left.T.tocsr(), self.width, LOOKUP_EFFORT).flipped,
        )
        return Pairs(nodes_a[found.a], nodes_b[found.b])

    def fit(self, anchors: Pairs) -> np.ndarray:
        """Learn the ratios from the anchors or, if they are few, by expectation-maximisation.

        Returns each candidate's probability of being one person, on the evidence of profiles alone.
        """
        beliefs = self.candidates.among(anchors).astype(float)
        known = [_count(_levels(field, anchors)) for field in self.fields]
        # People with an empty profile are in both networks as often as the rest, though no candidate shows it.
        filled = [np.any([field.codes[side] >= 0 for field in self.fields], axis=0).mean() for side in (0, 1)]
        matches, visible = min(self.shape) / 2, max(filled[0] * filled[1], 0.01)
        for _ in range(EM_STEPS):
            log_odds = np.full(len(beliefs), prior_log_odds(matches, self.shape))
            for index, levels in enumerate(self._levels):
                same = known[index] if len(anchors) >= ENOUGH_ANCHORS else _count(levels, beliefs)
                self._learn(index, same, self._other_levels[index] + _count(levels, 1 - beliefs))
                log_odds += self._evidence(index, self.candidates, levels)
            before, beliefs = beliefs, compete(self.candidates, log_odds).probability
            matches = beliefs.sum() / visible
            if np.abs(beliefs - before).sum() <= 0.005 * beliefs.sum():
                break
        return beliefs

    def evidence(self, pairs: Pairs) -> list[np.ndarray]:
        """Each field's log likelihood ratio for the pairs. A missing value gives 0."""
        return [self._evidence(index, pairs, _levels(field, pairs)) for index, field in enumerate(self.fields)]

    def _learn(self, index: int, same: np.ndarray, strangers: np.ndarray) -> None:
        occurs = same + strangers > 0
        same, strangers = same + EXPECTED_SAME * occurs + 1e-6, strangers + EXPECTED_STRANGERS * occurs + 1e-3
        # More similar must never count for less, so neighbouring levels that say otherwise pool their counts.
        starts = isotonic_regression(same / strangers, weights=strangers).blocks
        ratios = np.add.reduceat(same, starts[:-1]) / np.add.reduceat(strangers, starts[:-1])
        self._ratios[index, :LEVELS] = np.repeat(np.log(ratios * strangers.sum() / same.sum()), np.diff(starts))
        self._equal[index] = np.log(same[-1] / same.sum())

    def _evidence(self, index: int, pairs: Pairs, levels: np.ndarray) -> np.ndarray:
        codes_a, codes_b = self.fields[index].codes
        equal = (codes_a[pairs.a] == codes_b[pairs.b]) & (levels != MISSING)
        return np.where(equal, self._equal[index] + self._rarities[index][pairs.a], self._ratios[index][levels])


def prior_log_odds(matches: float, shape: tuple[int, int]) -> float:
    """The odds that two unmatched nodes are one person, when the networks have so many people in common."""
    shape = max(shape[0], 1), max(shape[1], 1)
    matches = np.clip(matches, 0.02 * min(shape), 0.9 * min(shape))
    return float(np.log(matches / ((shape[0] - matches) * (shape[1] - matches))))


def _levels(field: Field, pairs: Pairs) -> np.ndarray:
    similarity = field.similarity(pairs)
    return np.where(np.isnan(similarity), MISSING, np.minimum(similarity * LEVELS, LEVELS - 1)).astype(np.int8)


def _count(levels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(levels, weights, LEVELS + 1)[:LEVELS].astype(float)


def _rarity(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each node of A, minus the log of the chance that a stranger has its value."""
    size = max(a.max(), b.max(), 0) + 1
    in_a, in_b = (np.bincount(codes[codes >= 0], minlength=size) for codes in (a, b))
    people = in_a.sum() + in_b.sum() + 1
    # A value that nobody else has is as likely to recur as values are to repeat within a network.
    repeats = (in_a[in_a > 1].sum() + in_b[in_b > 1].sum() + 1) / people
    return np.log(people / (np.maximum(in_a + in_b - 2, 0) + repeats)).astype(np.float32)[a]


def _value_keys(a: np.ndarray, b: np.ndarray) -> tuple[csr_array, csr_array]:
    """A key for each distinct value. Sharing one scores up to 1, as equal texts do, and less if it is common."""
    codes = np.concatenate([a, b])
    nodes = np.flatnonzero(codes >= 0)
    counts = np.bincount(codes[nodes], minlength=1)
    weights = np.sqrt(np.log1p(len(codes) / counts[codes[nodes]]) / np.log1p(len(codes)))
    keys = Pairs(nodes, codes[nodes]).matrix(weights, (len(codes), len(counts)))
    return keys[: len(a)], keys[len(a) :]

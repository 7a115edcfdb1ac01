"""The Joint Link-Attribute model from Korshunov's RCDL 2013 slides, with learned weights.

It is a conditional random field in which each node of A takes a node of B as its label, or none. A pair's energy is a
weighted sum of what its profiles say and what its contacts' labels say. Inference repeats one round: from the beliefs
so far, find candidates, weigh them, and let them compete one-to-one. The weights are learned along the way, in
rehearsals that each hide some of the anchors and try to find them again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from models.identity.assignment import Contest, compete
from models.identity.energy import Candidates, Energy
from models.identity.fields import Field
from models.identity.network import Network
from models.identity.pairs import Pairs, leading
from models.identity.profiles import ENOUGH_ANCHORS, Profiles, prior_log_odds
from models.identity.seeds import guess_hubs
from models.identity.weights import Questions, fit_weights

MOST_ROUNDS = 16
SETTLED = 0.01  # rounds stop once confidence grows by less than this share
BELIEFS_PER_NODE = 4
FAINTEST_BELIEF = 1e-3
CONFIDENT = 0.9
MOST_HIDDEN = 2000
# Beliefs are passed on as if at least this share of people were in both networks. Doubt would otherwise feed on
# itself: faint beliefs give faint evidence, which lowers the estimate of the overlap, which makes beliefs fainter.
HOPED_OVERLAP = 0.5


@dataclass
class Rehearsal:
    shown: Pairs
    hidden: Pairs
    beliefs: csr_array


class JointModel:
    """Infers who is who in two networks. `report` is told what each round is for."""

    def __init__(
        self,
        a: Network,
        b: Network,
        fields: Sequence[Field],
        given: Pairs,
        rng: np.random.Generator,
        report: Callable[[str], None] = lambda stage: None,
    ) -> None:
        self.given, self.rng, self.report = given, rng, report
        self.shape = a.size, b.size
        # Small networks can afford more candidates and more rehearsals.
        nodes = a.size + b.size
        width = int(np.clip(100_000 // nodes, 16 if nodes < 100_000 else 6, 64))
        self.rehearsals = int(np.clip(100_000 // nodes, 4 if nodes < 50_000 else 1, 8))
        self.profiles = Profiles(fields, self.shape, width // 2, rng)
        self.energy = Energy(a, b, self.profiles, width)
        self.estimating = len(given) < ENOUGH_ANCHORS
        self.calibrated = True
        self.weights: np.ndarray | None = None
        self.overlap = len(given) + (min(self.shape) - len(given)) / 4
        """The estimated number of people in both networks."""

    def infer(self) -> tuple[Pairs, np.ndarray]:
        """Candidates for the nodes outside the given anchors, and the probability of each."""
        self.report("Comparing profiles")
        pairs, chances = self.profiles.candidates, self.profiles.fit(self.given)
        if not self.estimating:
            return self._spread(self._rehearse(self.given))
        free = ~pairs.touching(self.given)
        pairs, chances = pairs[free], chances[free]
        if not (self.energy.a.links.nnz and self.energy.b.links.nnz):
            return pairs, chances

        anchors = Pairs.union(self.given, pairs[chances > CONFIDENT])
        if len(anchors) < ENOUGH_ANCHORS:
            self.calibrated = False
            start = self._beliefs(pairs, chances, self.given)
            pairs, chances = self._spread(start if len(anchors) else start + guess_hubs(self.energy.a, self.energy.b))
            anchors = Pairs.union(self.given, pairs[chances > CONFIDENT])
            return self._spread(self._rehearse(anchors)) if len(anchors) >= ENOUGH_ANCHORS else (pairs, chances)

        pairs, chances = self._spread(self._rehearse(anchors))
        if len(anchors) >= MOST_HIDDEN:
            return pairs, chances
        # Links have now confirmed pairs whose profiles were only fairly alike, so there are more to learn from.
        confirmed = (chances > CONFIDENT) & (np.sum(self.profiles.evidence(pairs), axis=0) > 2)
        anchors = Pairs.union(self.given, pairs[confirmed])
        self.profiles.fit(anchors)
        return self._spread(self._rehearse(anchors))

    def _rehearse(self, anchors: Pairs) -> csr_array:
        """Learn the weights and the overlap. Returns the rehearsals' mean beliefs, with every anchor put back."""
        folds = self.rng.permutation(len(anchors)) % max(4, self.rehearsals, len(anchors) // MOST_HIDDEN)
        rehearsals = [
            Rehearsal(anchors[folds != fold], anchors[folds == fold], self._certain(anchors[folds != fold]))
            for fold in range(self.rehearsals)
        ]
        confidence = 0.0
        for number in range(MOST_ROUNDS):
            self.report(f"Learning from {len(anchors):,} anchors, round {number + 1}")
            before, confidence = confidence, self._rehearse_round(rehearsals, refits=2 if number < 2 else 1)
            if number > 2 and confidence <= before * (1 + SETTLED):
                break
        mean = sum((rehearsal.beliefs for rehearsal in rehearsals), csr_array(self.shape)) / len(rehearsals)
        pairs = Pairs.of(mean)
        free = ~pairs.touching(anchors)
        return self._beliefs(pairs[free], mean.data[free], anchors)

    def _rehearse_round(self, rehearsals: list[Rehearsal], refits: int) -> float:
        # Estimated anchors were chosen for their profiles. They can teach about links only with those covered up.
        attempts = [
            (r, self.energy.candidates(r.beliefs, r.shown, r.hidden if self.estimating else Pairs.none()))
            for r in rehearsals
        ]
        defaults = attempts[0][1].defaults
        strangers = np.array(self.shape) - min(self.overlap, 0.9 * min(self.shape))
        for _ in range(refits):
            questions = Questions.join(
                [Questions.about(r.hidden, c.pairs, c.signals, self._contest(c, r.shown)) for r, c in attempts]
            )
            self.weights = fit_weights(questions, -np.log(strangers).mean(), defaults, self._weights(defaults))

        # Hidden anchors that are not among the candidates show how many other matches must be out of reach.
        reach = (questions.right.sum() / 2 + 1) / (sum(len(r.hidden) for r in rehearsals) + 1)
        found, confidence = 0.0, 0.0
        for rehearsal, candidates in attempts:
            chances, rehearsal.beliefs = self._round(candidates, rehearsal.shown)
            found += len(rehearsal.shown) + chances.sum() / reach
            confidence += rehearsal.beliefs.power(2).sum() - len(rehearsal.shown)
        self.overlap = found / len(rehearsals)
        return confidence

    def _spread(self, beliefs: csr_array) -> tuple[Pairs, np.ndarray]:
        """Run rounds until they settle. Only the given anchors stay fixed: estimated ones may be revised."""
        confidence = 0.0
        for number in range(MOST_ROUNDS):
            self.report(f"Matching, round {number + 1}")
            candidates = self.energy.candidates(beliefs, self.given, Pairs.none())
            pairs, (chances, beliefs) = candidates.pairs, self._round(candidates, self.given)
            del candidates  # the largest table here, which should not exist twice
            before, confidence = confidence, beliefs.power(2).sum() - len(self.given)
            if abs(confidence - before) <= before * SETTLED:
                break
        return pairs, chances

    def _round(self, candidates: Candidates, fixed: Pairs) -> tuple[np.ndarray, csr_array]:
        """The candidates' probabilities, and the beliefs to start the next round from."""
        chances = hopes = self._contest(candidates, fixed).probability
        if self._prior(fixed, HOPED_OVERLAP) > self._prior(fixed):
            hopes = self._contest(candidates, fixed, HOPED_OVERLAP).probability
        return chances, self._beliefs(candidates.pairs, hopes, fixed)

    def _contest(self, candidates: Candidates, fixed: Pairs, least_overlap: float = 0) -> Contest:
        evidence = candidates.signals @ self._weights(candidates.defaults).astype(np.float32)
        return compete(candidates.pairs, evidence + self._prior(fixed, least_overlap))

    def _prior(self, fixed: Pairs, least_overlap: float = 0) -> float:
        # Estimated anchors are the people with telling profiles. Setting them aside makes no one else less likely.
        known = len(self.given if self.estimating else fixed)
        free = self.shape[0] - known, self.shape[1] - known
        return prior_log_odds(max(self.overlap - known, least_overlap * min(free)), free)

    def _weights(self, defaults: np.ndarray) -> np.ndarray:
        return defaults if self.weights is None else self.weights

    def _beliefs(self, pairs: Pairs, chances: np.ndarray, fixed: Pairs) -> csr_array:
        heard = chances > FAINTEST_BELIEF
        matrix = pairs[heard].matrix(chances[heard], self.shape)
        kept = leading(matrix, BELIEFS_PER_NODE)
        return kept.matrix(kept.read(matrix), self.shape) + self._certain(fixed)

    def _certain(self, pairs: Pairs) -> csr_array:
        return pairs.matrix(np.ones(len(pairs)), self.shape)

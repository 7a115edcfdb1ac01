"""Learning by rehearsal: hide some of the anchors, try to find them again, and fit the judge to what happens."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numba
import numpy as np
from scipy.sparse import csr_array

from models.identity.energy import Candidates, Energy
from models.identity.pairs import Pairs
from models.identity.rounds import Judge, confidence
from models.identity.weights import Questions, fit_weights

Result = TypeVar("Result")

MOST_HIDDEN = 2000
DECOY_ROUNDS = 3


@dataclass
class Rehearsal:
    shown: Pairs
    hidden: Pairs
    beliefs: csr_array


class Rehearsals:
    """Several rehearsals in step, each hiding a different share of the anchors.

    Estimated anchors were chosen for their profiles, so they can teach about links only with those `blanked`.
    """

    def __init__(
        self, energy: Energy, judge: Judge, anchors: Pairs, count: int, blanked: bool, rng: np.random.Generator
    ) -> None:
        self.energy, self.judge, self.anchors, self.blanked = energy, judge, anchors, blanked
        anchors = anchors[rng.permutation(len(anchors))]
        size = min(len(anchors) // max(4, count), MOST_HIDDEN)
        self.shown = len(anchors) - size
        self.rehearsals = []
        for number in range(count):
            turned = anchors[np.roll(np.arange(len(anchors)), -number * size)]
            self.rehearsals.append(Rehearsal(turned[size:], turned[:size], turned[size:].certain(judge.shape)))
        self.reach = 1.0
        """The share of hidden anchors that are among the candidates."""

    def learn(self, refits: int) -> float:
        """Fit the weights and the overlap, and take one round. Returns the rehearsals' confidence after it."""
        judge = self.judge
        attempts = self._each(lambda r: (r, self._candidates(r.beliefs, r.shown, r.hidden, Pairs.none())))
        defaults = attempts[0][1].defaults
        for _ in range(refits):
            contests = [judge.contest(candidates) for _, candidates in attempts]
            asked = [
                Questions.about(r.hidden, candidates.pairs, candidates.signals, contest)
                for (r, candidates), contest in zip(attempts, contests, strict=True)
            ]
            questions = Questions.join(asked + [part.unanswerable() for part in asked])
            start = defaults if judge.weights is None else judge.weights
            judge.weights = fit_weights(questions, judge.even_odds, defaults, start)

        self.reach = (questions.right.sum() / 2 + 1) / (sum(len(r.hidden) for r in self.rehearsals) + 1)
        found = [
            judge.contest(candidates).probability @ self._stands_for(candidates.pairs) for _, candidates in attempts
        ]
        for rehearsal, candidates in attempts:
            rehearsal.beliefs = judge.next_beliefs(candidates, rehearsal.shown)
        self._estimate_overlap(found)
        return sum(confidence(r.beliefs, r.shown) for r in self.rehearsals)

    def calibrate(self) -> None:
        """Fit the judge's slope and shift against decoys: anchors that look for a partner, barred from their own.

        Someone in only one network settles on the best wrong candidate, and grows surer of it with each round.
        Taking a question's answer away at the last moment cannot show that, but a decoy does.
        """
        judge, (asked, attempts) = self.judge, zip(*self._each(self._with_decoys), strict=True)
        unchanged = np.array([1.0, 0.0])
        judge.slope, judge.shift = fit_weights(Questions.join(asked), judge.even_odds, unchanged, unchanged)
        self._estimate_overlap([judge.verdict(candidates) @ counts for candidates, counts in attempts])

    def _with_decoys(self, rehearsal: Rehearsal) -> tuple[Questions, tuple[Candidates, np.ndarray]]:
        decoys, shown = rehearsal.shown[: len(rehearsal.hidden)], rehearsal.shown[len(rehearsal.hidden) :]
        judge, tested, beliefs = self.judge, Pairs.union(rehearsal.hidden, decoys), rehearsal.beliefs
        for _ in range(DECOY_ROUNDS):
            candidates = self._candidates(beliefs, shown, tested, decoys)
            beliefs = judge.next_beliefs(candidates, rehearsal.shown)
        line = np.column_stack([judge.evidence(candidates), np.ones(len(candidates.pairs))])
        counts = self._stands_for(candidates.pairs) * ~candidates.pairs.touching(decoys)
        return Questions.about(tested, candidates.pairs, line, judge.contest(candidates)), (candidates, counts)

    def beliefs(self) -> csr_array:
        """The rehearsals' mean beliefs, with every anchor put back."""
        mean = sum((r.beliefs for r in self.rehearsals), csr_array(self.judge.shape)) / len(self.rehearsals)
        pairs = Pairs.of(mean)
        free = ~pairs.touching(self.anchors)
        return self.judge.beliefs(pairs[free], mean.data[free], self.anchors)

    def _each(self, work: Callable[[Rehearsal], Result]) -> list[Result]:
        """Side by side. The work must change nothing that the rehearsals share."""
        with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as threads:  # type: ignore[attr-defined]
            return list(threads.map(work, self.rehearsals))

    def _candidates(self, beliefs: csr_array, shown: Pairs, tested: Pairs, barred: Pairs) -> Candidates:
        return self.energy.candidates(beliefs, shown, blanked=tested if self.blanked else Pairs.none(), barred=barred)

    def _stands_for(self, pairs: Pairs) -> np.ndarray:
        """How many matches each pair represents, counting those out of reach. Blanked anchors measure links' reach."""
        return np.where(self.blanked & pairs.among(self.energy.profiles.candidates), 1, 1 / self.reach)

    def _estimate_overlap(self, found: Sequence[float]) -> None:
        self.judge.overlap = self.shown + float(np.mean(found))

"""The Joint Link-Attribute model from Korshunov's RCDL 2013 slides, with learned weights.

It is a conditional random field in which each node of A takes a node of B as its label, or none. A pair's energy is a
weighted sum of what its profiles say and what its contacts' labels say. Inference repeats one round: from the beliefs
so far, find candidates, weigh them, and let them compete one-to-one.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from models.identity.energy import Energy
from models.identity.fields import Field
from models.identity.network import Network
from models.identity.pairs import Pairs
from models.identity.profiles import ENOUGH_ANCHORS, Profiles
from models.identity.rehearsals import MOST_HIDDEN, Rehearsals
from models.identity.rounds import Judge, confidence
from models.identity.seeds import guess_hubs

MOST_ROUNDS = 16
SETTLED = 0.01  # rounds stop once confidence changes by less than this share
CONFIDENT = 0.9
PROFILE_SUPPORT = 2  # log odds


class JointModel:
    """Infers who is who in two networks. `report` is told what each round is for."""

    def __init__(
        self,
        a: Network,
        b: Network,
        fields: Sequence[Field],
        given: Pairs,
        rng: np.random.Generator,
        report: Callable[[str], None],
    ) -> None:
        self.given, self.rng, self.report = given, rng, report
        shape, nodes = (a.size, b.size), a.size + b.size
        # Small networks can afford more candidates, rehearsals and beliefs.
        width = int(np.clip(100_000 // nodes, 16 if nodes < 100_000 else 6, 64))
        self.rehearsals = int(np.clip(100_000 // nodes, 4 if nodes < 50_000 else 1, 8))
        self.profiles = Profiles(fields, shape, width // 2, rng)
        self.energy = Energy(a, b, self.profiles, width, learns_profiles=len(given) >= ENOUGH_ANCHORS)
        overlap = len(given) + (min(shape) - len(given)) / 4
        beliefs = int(np.clip(1_800_000 // (nodes + a.links.nnz + b.links.nnz), 4, 10))
        self.judge = Judge(shape, len(given), overlap, beliefs_per_node=beliefs)
        self.calibrated = True

    def infer(self) -> tuple[Pairs, np.ndarray]:
        """Candidates for the nodes outside the given anchors, and the probability of each."""
        self.report("Comparing profiles")
        pairs, chances = self.profiles.candidates, self.profiles.fit(self.given)
        if len(self.given) >= ENOUGH_ANCHORS:
            return self._learn_and_spread(self.given)
        free = ~pairs.touching(self.given)
        pairs, chances = pairs[free], chances[free]
        if not (self.energy.a.links.nnz and self.energy.b.links.nnz):
            return pairs, chances

        anchors = Pairs.union(self.given, pairs[chances > CONFIDENT])
        if len(anchors) < ENOUGH_ANCHORS:
            return self._bootstrap(self.judge.beliefs(pairs, chances, self.given), has_anchors=len(anchors) > 0)
        if len(anchors) < MOST_HIDDEN:
            # Links confirm pairs whose profiles are only fairly alike, which gives more to learn from.
            pairs, chances = self._learn_and_spread(anchors)
            confirmed = (chances > CONFIDENT) & (np.sum(self.profiles.evidence(pairs), axis=0) > PROFILE_SUPPORT)
            if confirmed.sum() >= ENOUGH_ANCHORS:
                anchors = Pairs.union(self.given, pairs[confirmed])
                self.profiles.fit(anchors)
        return self._learn_and_spread(anchors)

    def _bootstrap(self, beliefs: csr_array, has_anchors: bool) -> tuple[Pairs, np.ndarray]:
        """With too few anchors to learn from, start on the default weights and learn from what they are sure of."""
        self.calibrated = False
        pairs, chances = self._spread(beliefs if has_anchors else beliefs + guess_hubs(self.energy.a, self.energy.b))
        anchors = Pairs.union(self.given, pairs[chances > CONFIDENT])
        return self._learn_and_spread(anchors) if len(anchors) >= ENOUGH_ANCHORS else (pairs, chances)

    def _learn_and_spread(self, anchors: Pairs) -> tuple[Pairs, np.ndarray]:
        estimated = len(anchors) > len(self.given)
        rehearsals = Rehearsals(self.energy, self.judge, anchors, self.rehearsals, estimated, self.rng)
        # Estimated anchors are the people with telling profiles. Setting them aside makes no one else less likely.
        self.judge.known = len(self.given) if estimated else rehearsals.shown
        after = 0.0
        for number in range(MOST_ROUNDS):
            self.report(f"Learning from {len(anchors):,} anchors, round {number + 1}")
            before, after = after, rehearsals.learn(refits=2 if number < 2 else 1)
            if number > 2 and after <= before * (1 + SETTLED):
                break
        self.report("Calibrating")
        rehearsals.calibrate()
        self.judge.known = len(self.given)
        return self._spread(self._look_again(rehearsals.beliefs()))

    def _look_again(self, beliefs: csr_array) -> csr_array:
        """Add, as the faintest of beliefs, pairs of doubtful nodes that look-alikes had crowded out of the look-up."""
        doubtful = (np.flatnonzero(beliefs.max(axis=axis).toarray() < CONFIDENT) for axis in (1, 0))
        return beliefs + self.profiles.look_up(*doubtful).certain(beliefs.shape) * 1e-9

    def _spread(self, beliefs: csr_array) -> tuple[Pairs, np.ndarray]:
        """Run rounds until they settle. Only the given anchors stay fixed: estimated ones may be revised."""
        after = 0.0
        for number in range(MOST_ROUNDS):
            self.report(f"Matching, round {number + 1}")
            candidates = self.energy.candidates(beliefs, self.given, blanked=Pairs.none(), barred=Pairs.none())
            beliefs = self.judge.next_beliefs(candidates, self.given)
            before, after = after, confidence(beliefs, self.given)
            if abs(after - before) <= before * SETTLED:
                break
        return candidates.pairs, self.judge.verdict(candidates)

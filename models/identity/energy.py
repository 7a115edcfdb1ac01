"""The candidates of one round, and the signals whose weighted sum is each one's energy."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from models.identity.company import Company
from models.identity.links import Links
from models.identity.network import Network
from models.identity.pairs import Pairs
from models.identity.profiles import Profiles
from models.identity.signals import Signal

SUREST = 1 - 2**-24  # the last float32 under 1


@dataclass(frozen=True)
class Candidates:
    """Pairs, with a row of signals each. A weight is the log odds that a unit of its signal adds: minus its energy."""

    pairs: Pairs
    signals: np.ndarray
    defaults: np.ndarray


@dataclass(frozen=True)
class Energy:
    a: Network
    b: Network
    profiles: Profiles
    width: int
    """How many partners the links put forward for each node."""
    learns_profiles: bool
    """Whether there are enough given anchors to learn what profiles are worth beside links."""

    @cached_property
    def company(self) -> Company | None:
        return Company(self.a, self.b, self.profiles.fields) if self.learns_profiles and self.profiles.fields else None

    def candidates(self, beliefs: csr_array, fixed: Pairs, *, blanked: Pairs, barred: Pairs) -> Candidates:
        """Pairs of nodes that are not `fixed`, except the `barred`. The `blanked` pairs' profiles count as empty."""
        links, alike = Links(self.a, self.b, beliefs), self.profiles.candidates
        if self.company:
            alike = Pairs.union(alike, self.company.candidates)
        pairs = Pairs.union(alike[~alike.touching(blanked)], Pairs.of(beliefs), links.candidates(fixed, self.width))
        pairs = pairs[~pairs.touching(fixed) & ~pairs.among(barred)]

        # An account with no links is judged on its profile, and is not marked down for sharing no contacts.
        linked = (self.a.degrees[pairs.a] > 0) & (self.b.degrees[pairs.b] > 0)
        readable = ~pairs.touching(blanked)
        fields = [evidence * readable for evidence in self.profiles.evidence(pairs)]
        # Last round's belief carries evidence forward, which lets faint matches build on each other.
        before = pairs.read(beliefs)
        if fields and not self.learns_profiles:
            # Without the profiles' share: they would count twice, and nothing could learn to make up for that.
            before = expit(logit(np.minimum(before, SUREST)) - np.sum(fields, axis=0))
        signals = chain(
            (signal._replace(values=signal.values * linked) for signal in links.signals(pairs)),
            (Signal(evidence, 1) for evidence in fields),
            self.company.signals(pairs) if self.company else (),
            (Signal(before), Signal(np.sqrt(before))),
        )
        values, defaults = zip(*signals, strict=True)
        return Candidates(pairs, np.stack(values, dtype=np.float32).T, np.array(defaults, float))

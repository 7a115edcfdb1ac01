"""Link energies: how well a pair's neighbourhoods agree, given current beliefs about everybody else."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from models.identity.correlation import correlations
from models.identity.network import Network
from models.identity.pairs import Pairs, pair_products, scaled, top_products
from models.identity.signals import Signal
from models.identity.traits import Trait

SURPRISE = 10  # scales a link's likelihood ratio, so that even a weak belief about a contact is heard
LOOKUP_EFFORT = 4000


class View:
    """The other network as seen from this one, through the beliefs (own nodes by other nodes)."""

    def __init__(self, own: Network, other: Network, beliefs: csr_array) -> None:
        self.own, self.other, self.beliefs = own, other, beliefs
        self.matched = beliefs.sum(axis=1)
        # support[y, u] = log(1 + c Σ_v belief(u, v) link(v, y) / chance(v, y)): what having the contact u says for
        # being y. By chance, v and y are linked in proportion to their degrees.
        reach = other.links @ scaled(beliefs, columns=other.inverse_degrees).T.tocsr()
        self.support = scaled(reach, rows=SURPRISE * other.links.nnz * other.inverse_degrees)
        np.log1p(self.support.data, out=self.support.data)
        self.traits = [Trait(own, beliefs, holders) for holders in other.traits]

    def candidates(self, seeking: np.ndarray, available: np.ndarray, width: int) -> Pairs:
        """For the nodes that are seeking, the best supported nodes of the other network."""
        contacts = scaled(self.own.links, rows=seeking)
        contacts.eliminate_zeros()
        # Hubs gather support from everywhere, so they are marked down a little.
        offers = scaled(self.support, rows=available * self.other.inverse_degrees**0.15)
        offers.eliminate_zeros()
        return Pairs.union(
            top_products(contacts, offers.T.tocsr(), width, LOOKUP_EFFORT),
            *(trait.candidates(seeking, available, width // 4, LOOKUP_EFFORT) for trait in self.traits),
        )

    def signals(self, pairs: Pairs, shared: np.ndarray) -> Iterator[Signal]:
        own, nodes = self.own, pairs.a
        support, inverse_degrees = pair_products(self.support, own.links, pairs.flipped), own.inverse_degrees[nodes]
        # Contacts are far from independent, so how fast their support saturates is left to the learned weights.
        yield Signal(np.sqrt(support), 0.5)
        yield Signal(np.log1p(support))
        yield Signal(support * np.sqrt(inverse_degrees))
        yield Signal(support * inverse_degrees)

        unshared = np.maximum((own.links @ self.matched)[nodes] - shared, 0)
        yield Signal(np.log1p(unshared), -0.5)
        yield Signal(unshared / (unshared + shared + 0.5))

        # Well connected people may be likelier to be in both networks.
        yield Signal(own.log_degrees[nodes])
        yield Signal(inverse_degrees)

        for trait in self.traits:
            yield from trait.signals(pairs)


class Links:
    """The evidence of links under one set of beliefs: a sparse matrix of the probability that a is b."""

    def __init__(self, a: Network, b: Network, beliefs: csr_array) -> None:
        self.a, self.b, self.beliefs = a, b, beliefs
        self.from_a, self.from_b = View(a, b, beliefs), View(b, a, beliefs.T.tocsr())

    def candidates(self, fixed: Pairs, width: int) -> Pairs:
        """Up to `width` partners for each node that is not in a fixed pair."""
        free_a, free_b = np.ones(self.a.size, np.float32), np.ones(self.b.size, np.float32)
        free_a[fixed.a] = free_b[fixed.b] = 0
        # A node that seems taken can still be claimed, on stronger support.
        open_a, open_b = (1 - 0.7 * self.beliefs.max(axis=axis).toarray() for axis in (1, 0))
        return Pairs.union(
            self.from_a.candidates(free_a, free_b * open_b, width),
            self.from_b.candidates(free_b, free_a * open_a, width).flipped,
        )

    def shared(self, pairs: Pairs) -> np.ndarray:
        """The expected number of contacts that the two accounts have in common."""
        return pair_products(self.a.links @ self.beliefs, self.b.links, pairs)

    def dice(self, pairs: Pairs) -> np.ndarray:
        """The weighted Dice measure, over the contacts that are in both networks."""
        common, total_a, total_b = self._ties(pairs)
        return 2 * common / (total_a + total_b)

    def signals(self, pairs: Pairs) -> Iterator[Signal]:
        a, b, shared = self.a, self.b, self.shared(pairs)
        yield Signal(np.ones(len(pairs), np.float32), -1)  # the intercept
        yield Signal(np.log1p(shared), 1)

        common, total_a, total_b = self._ties(pairs)
        dice = 2 * common / (total_a + total_b)
        yield Signal(dice, 4)
        yield Signal(np.sqrt(dice))

        # Dice favours hubs in a dense network, so the ties in common are also measured against chance.
        people = self.beliefs.sum() + 1
        expected = (a.root_ties @ self.from_a.matched)[pairs.a] * (b.root_ties @ self.from_b.matched)[pairs.b] / people
        yield Signal(np.arcsinh((common - expected) * np.sqrt(people / (total_a * total_b)) / 3))

        gap = a.log_degrees[pairs.a] - b.log_degrees[pairs.b]
        yield Signal(np.abs(gap), -0.25)
        yield Signal(gap**2)
        yield Signal(gap == 0)
        yield Signal(np.abs(a.neighbours_log_degree[pairs.a] - b.neighbours_log_degree[pairs.b]))

        yield from self.from_a.signals(pairs, shared)
        yield from self.from_b.signals(pairs.flipped, shared)

        # Where the networks have the same links, the signals above say it all, and more would only overfit.
        unlike = 1 - self._agreement()
        for view, its_pairs in ((self.from_a, pairs), (self.from_b, pairs.flipped)):
            for signal in correlations(view.own.closeness, view.other, view.beliefs, its_pairs):
                yield Signal(signal.values * unlike)

    def _agreement(self) -> float:
        """Among the surest matches, the share of the sparser network's links that the other has too."""
        sure = Pairs.of(self.beliefs)[self.beliefs.data > 0.9]
        ours, theirs = self.a.links[sure.a][:, sure.a], self.b.links[sure.b][:, sure.b]
        return (ours * theirs).nnz / (min(ours.nnz, theirs.nnz) + 1)

    def _ties(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weight of the ties in common, and of each account's ties to matched people, never quite 0."""
        common = pair_products(self.a.root_ties @ self.beliefs, self.b.root_ties, pairs)
        total_a, total_b = (
            view.own.ties @ view.matched + 0.3 * view.own.typical_tie for view in (self.from_a, self.from_b)
        )
        return common, total_a[pairs.a], total_b[pairs.b]

"""Fit the model of `likelihood.py` to a graph, starting from the labels that propagation left."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from models.communities.cover import is_strongest
from models.communities.graph import strengths_of
from models.communities.likelihood import Model, choose
from models.communities.memory import WIDTH, as_sparse, normalise, volumes
from models.communities.reshape import merge, split
from models.communities.workers import Workers, halves, update

FIRST_NOISE = 0.3
NOISE_RANGE = (0.02, 0.6)

SMOOTHING = 0.02 * 0.6 ** np.arange(WIDTH)
"""Added to the observed shares of nodes in 1, 2, ... communities, so that no count becomes impossible."""


class Refinement:
    """A Markov chain over memberships. The noise and the prior on their number are refitted as it runs."""

    def __init__(self, workers: Workers, memory: np.ndarray, rng: np.random.Generator, tick: Callable[[], None]):
        self._workers, self._memory, self._rng, self._tick = workers, memory, rng, tick
        self._strengths = np.concatenate(workers.map(strengths_of, workers.nodes)).astype(float)
        self._noise, self._count_shares = FIRST_NOISE, SMOOTHING
        normalise(memory)

    @staticmethod
    def rounds(splits: int, samples: int) -> int:
        """How many times `run` ticks."""
        return 11 + 7 * splits + samples

    def run(self, splits: int, samples: int) -> sparse.csr_array:
        """Each node's mean share in the communities that it chose in most samples, and always in its strongest."""
        self._settle(7)
        for _ in range(2):
            self._merge()
            self._settle(2)
        for _ in range(splits):
            twins = split(self._memory, self._rng)
            self._settle(4)
            self._merge(twins)
            self._settle(1)
            self._merge()
            self._settle(2)

        # The real part sums the shares and the imaginary part counts the samples, on one pattern of entries.
        sums = sparse.csr_array((self._workers.nodes,) * 2, dtype=np.complex64)
        for _ in range(samples):
            self._settle(1)
            sample = as_sparse(self._memory).astype(np.complex64)
            sample.data += 1j
            sums += sample
        shares = sums.real.copy()
        shares.data *= (sums.data.imag >= samples / 2) | is_strongest(shares)
        return shares

    def _merge(self, twins: np.ndarray | None = None) -> None:
        merge(self._workers, self._memory, self._strengths, twins)

    def _settle(self, rounds: int) -> None:
        total = self._strengths.sum()
        for _ in range(rounds):
            prior, explained = np.log(self._count_shares) + gammaln(np.arange(WIDTH) + 2), 0.0
            for half in halves(self._workers.nodes, self._rng):
                model = Model(volumes(self._memory, self._strengths), total, self._noise, prior)
                update(self._workers, half, choose, self._memory, int(self._rng.integers(2**62)), model)
                shares, counts = normalise(self._memory)
                explained += (shares * self._strengths * half).sum()
            self._noise = float(np.clip(1 - explained / total, *NOISE_RANGE))
            self._count_shares = counts / counts.sum() + SMOOTHING
            self._tick()

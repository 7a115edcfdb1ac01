"""Random numbers computed from where they are used, so that no division of the work can change a result."""

import numpy as np
from numba import njit

from models.compute.chance import scramble

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@njit(cache=True)
def mix(key: int, value: int) -> int:
    """A new 63-bit key from a key and a number, as SplitMix64 would draw it."""
    return scramble(np.uint64(key) + np.uint64(value + 1) * GOLDEN) & (2**63 - 1)  # type: ignore[arg-type]


@njit(cache=True)
def uniform(key: int, value: int) -> float:
    """A number strictly between 0 and 1."""
    return ((mix(key, value) >> 11) + 0.5) * 2.0**-52


@njit(cache=True)
def jitter(weight: float, key: int, value: int) -> float:
    """The weight, raised by enough to break a tie at random and too little to do anything else."""
    return weight * (1 + 1e-7 * uniform(key, value))

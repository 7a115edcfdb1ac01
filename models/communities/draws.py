"""Random numbers computed from where they are used, so that no division of the work can change a result."""

import numpy as np
from numba import njit


@njit(cache=True)
def mix(key: int, value: int) -> int:
    """A new 63-bit key from a key and a number, by the SplitMix64 finaliser."""
    bits = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@njit(cache=True)
def uniform(key: int, value: int) -> float:
    """A number strictly between 0 and 1."""
    return ((mix(key, value) >> 11) + 0.5) * 2.0**-52


@njit(cache=True)
def jitter(weight: float, key: int, value: int) -> float:
    """The weight, raised by enough to break a tie at random and too little to do anything else."""
    return weight * (1 + 1e-7 * uniform(key, value))

"""Random numbers whose whole state is one integer, so that a checkpoint can hold it (SplitMix64)."""

import numpy as np

from models.compute.arrays import Record, record
from models.compute.compiling import kernel

u64 = np.uint64


def new_chance(seed: int) -> Record:
    return record(state=seed)


@kernel
def scramble(value: int) -> int:
    bits = u64(value)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> u64(31)))  # type: ignore[return-value]


@kernel
def uniform(chance: Record) -> float:
    """A number in [0, 1)."""
    chance.state = np.int64(u64(chance.state) + u64(0x9E3779B97F4A7C15))
    return (scramble(chance.state) & (2**53 - 1)) * 2.0**-53


@kernel
def below(chance: Record, limit: int) -> int:
    return int(uniform(chance) * limit)

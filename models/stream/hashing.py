"""64-bit keys for text that stay the same across machines and releases, and sets of such keys."""

import numpy as np

from models.compute.arrays import Array
from models.compute.chance import scramble
from models.compute.compiling import entry, kernel

EMPTY, ERASED = 0, 2
"""What a set's slot holds in place of a key. Keys are odd."""


def keys_of(texts: list[str]) -> Array:
    encoded = [text.encode() for text in texts]
    keys = np.fromiter(map(len, encoded), np.int64, len(encoded))
    _hash(np.frombuffer(b"".join(encoded), np.uint8), keys)
    return keys


@entry
def _hash(text: Array, lengths: Array) -> None:
    """Replace each length by the scrambled FNV-1a hash of the next that many bytes."""
    start = 0
    for i in range(len(lengths)):
        key = np.uint64(0xCBF29CE484222325)
        for at in range(start, start + lengths[i]):
            key = (key ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
        start += lengths[i]
        lengths[i] = scramble(np.int64(key)) | 1  # type: ignore[arg-type]


@kernel
def find(slots: Array, start: int, size: int, key: int) -> int:
    """Where the key is, or else the empty slot where it belongs, in a set of a power of two slots that is not full."""
    at = (key >> 1) & (size - 1)
    while slots[start + at] != key and slots[start + at] != EMPTY:
        at = (at + 1) & (size - 1)
    return start + at

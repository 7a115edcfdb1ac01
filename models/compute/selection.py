"""Picking the highest of many scores."""

import numpy as np

from models.compute.arrays import Array
from models.compute.compiling import kernel


@kernel
def select(scores: Array, count: int, wanted: int, out: Array) -> int:
    """Write where the `wanted` highest positive scores stand, in no order, and return how many there are.

    Positive floats sort like their bits, so this bisects on the bits: a few passes that vectorise, with no branch
    to mispredict. Of equal scores, the first win.
    """
    low, high = 0, 0x7F800000  # more than `wanted` lie above `low`, unless it is 0; no more than that above `high`
    above_high = 0
    while high - low > 1 and above_high < wanted:
        middle = (low + high) // 2
        threshold = np.int32(middle).view(np.float32)
        above = np.int32(0)
        for i in range(count):
            above = np.int32(above + (scores[i] > threshold))
        if above > wanted:
            low = middle
        else:
            high, above_high = middle, int(above)
    threshold = np.int32(high).view(np.float32)
    found = 0
    for i in range(count):
        out[found] = i
        found += scores[i] > threshold
    for i in range(count if found < wanted else 0):
        if scores[i] == threshold and found < wanted:
            out[found] = i
            found += 1
    return found


@kernel
def order(scores: Array, count: int, wanted: int, out: Array) -> int:
    """Write where the `wanted` highest scores stand, best first, and return how many there are. For short lists."""
    found = 0
    for i in range(count):
        if found < wanted or scores[i] > scores[out[found - 1]]:
            found = min(found + 1, wanted)
            place = found - 1
            while place > 0 and scores[i] > scores[out[place - 1]]:
                out[place] = out[place - 1]
                place -= 1
            out[place] = i
    return found

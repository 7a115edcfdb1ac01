"""One term of the energy."""

from typing import NamedTuple

import numpy as np


class Signal(NamedTuple):
    """A value for each pair, and its weight until anchors teach a better one."""

    values: np.ndarray
    default: float = 0

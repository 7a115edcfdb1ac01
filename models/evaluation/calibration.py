"""Every prediction against what happened within its horizon, whether or not its cascade went on."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.compute.arrays import Array
from models.evaluation.history import History
from models.evaluation.measures import Estimate, estimate
from models.evaluation.questions import TOP

SIZES = (3, 5, 10, 20, 50, 100, 500)
"""Where each band of cascade sizes starts."""
PROBABILITIES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
VACANT = -1


class Forecasts(NamedTuple):
    """A row per prediction. The last two have ten columns; a missing candidate is `VACANT`."""

    hashtags: Array
    sizes: Array
    times: Array
    users: Array
    probabilities: Array


@dataclass(frozen=True)
class Bin:
    """The candidates whose probabilities lie in one range."""

    low: float
    high: float
    candidates: int
    expected: float
    observed: float


@dataclass(frozen=True)
class Band:
    """The predictions for cascades in one range of sizes."""

    adopters: str
    predictions: int
    died: float
    """The share after which nobody at all adopted within the horizon."""
    precision_at_10: Estimate
    expected_precision_at_10: float
    eventual_precision_at_10: float
    calibration_error: float
    brier_score: float
    bins: list[Bin]


@dataclass(frozen=True)
class Calibration:
    horizon_seconds: float
    unfinished: int
    """Predictions left out because the data ends within their horizon."""
    overall: Band
    by_size: list[Band]
    by_final_size: list[Band]


def calibrate(history: History, made: Forecasts, horizon_ms: int) -> Calibration | None:
    """None if no prediction's horizon passed."""
    finished = made.times + horizon_ms <= history.times[-1]
    if not finished.any():
        return None
    hashtags, sizes, times, users, probabilities = (column[finished] for column in made)

    def in_time(rows: Array, since: Array) -> Array:
        return (rows >= 0) & (history.times[rows] >= since) & (history.times[rows] <= since + horizon_ms)

    adopted = history.row_of(hashtags[:, None], users)
    came_true = in_time(adopted, times[:, None])
    eventually = (adopted >= 0) & (history.times[adopted] >= times[:, None])
    died = ~in_time(history.row_at(hashtags, sizes + 1), times)

    def band(name: str, inside: Array) -> Band:
        named = (users != VACANT) & inside[:, None]
        said, happened = probabilities[named].astype(float), came_true[named]
        bins, candidates = _bins(said, happened), max(len(said), 1)
        return Band(
            adopters=name,
            predictions=int(inside.sum()),
            died=float(died[inside].mean()),
            precision_at_10=estimate(came_true[inside].mean(axis=1), hashtags[inside]),
            expected_precision_at_10=float(said.sum() / (TOP * inside.sum())),
            eventual_precision_at_10=float(eventually[inside].mean()),
            calibration_error=sum(one.candidates * abs(one.expected - one.observed) for one in bins) / candidates,
            brier_score=float(np.square(said - happened).sum() / candidates),
            bins=bins,
        )

    def bands(by: Array) -> list[Band]:
        names = [*(f"{low}–{high - 1}" for low, high in pairwise(SIZES)), f"{SIZES[-1]}+"]
        numbers = np.digitize(by, SIZES[1:])
        return [band(names[number], numbers == number) for number in np.unique(numbers)]

    overall = band("all", np.ones(len(sizes), bool))
    return Calibration(horizon_ms / 1000, int((~finished).sum()), overall, bands(sizes), bands(history.sizes[hashtags]))


def _bins(said: Array, happened: Array) -> list[Bin]:
    numbers = np.digitize(said, PROBABILITIES[1:-1])
    return [
        Bin(low, high, int(inside.sum()), float(said[inside].mean()), float(happened[inside].mean()))
        for number, (low, high) in enumerate(pairwise(PROBABILITIES))
        if (inside := numbers == number).any()
    ]

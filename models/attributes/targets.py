"""The two kinds of attribute, categories and numbers, and how their labels become regression targets."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from models.attributes.calibration import Line, Softmax

Kind = Literal["auto", "category", "number"]
Decoder = Callable[[np.ndarray], tuple[list[str], np.ndarray]]
"""From scores to values and their confidences."""

MOST_CATEGORIES = 200
FEWEST_NUMBERS = 13
"""Numeric labels with fewer distinct values than this are taken for codes."""


@dataclass(frozen=True)
class Categories:
    """With `bands`, numeric labels are first replaced by the name of their band."""

    names: tuple[str, ...] = ()
    bands: tuple[float, ...] = ()

    def including(self, labels: Sequence[str]) -> "Categories":
        names = (*self.names, *sorted(set(map(self.term, labels)) - set(self.names)))
        if len(names) < 2:
            raise ValueError(f"every label is {names[0]!r}; at least two different values are needed")
        if len(names) > MOST_CATEGORIES:
            raise ValueError(f"the labels have {len(names)} different values; merge them to {MOST_CATEGORIES} or fewer")
        return replace(self, names=names)

    def term(self, label: str) -> str:
        if not self.bands:
            return label
        middle = (f"{low:.12g} to <{high:.12g}" for low, high in itertools.pairwise(self.bands))
        names = [f"<{self.bands[0]:.12g}", *middle, f"{self.bands[-1]:.12g}+"]
        return names[np.searchsorted(self.bands, _number(label), side="right")]

    def encode(self, labels: Sequence[str]) -> np.ndarray:
        columns = {name: column for column, name in enumerate(self.names)}
        return np.eye(len(columns))[[columns[self.term(label)] for label in labels]]

    def decoder(self, held_out: np.ndarray, targets: np.ndarray) -> Decoder:
        calibrated = Softmax.fit(held_out, targets.argmax(axis=1))

        def decode(scores: np.ndarray) -> tuple[list[str], np.ndarray]:
            chances = calibrated(scores)
            return [self.names[best] for best in chances.argmax(axis=1)], chances.max(axis=1)

        return decode

    def hits(self, guesses: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        return np.array([guess == self.term(label) for guess, label in zip(guesses, labels, strict=True)])

    def typical(self, targets: np.ndarray) -> str:
        return self.names[targets.sum(axis=0).argmax()]


@dataclass(frozen=True)
class Numbers:
    """A guess is right when it is within `tolerance` of the label."""

    mean: float
    deviation: float
    tolerance: float

    def including(self, labels: Sequence[str]) -> "Numbers":
        return self

    def term(self, label: str) -> str:
        return str(math.floor(2 * (_number(label) - self.mean) / self.deviation))

    def encode(self, labels: Sequence[str]) -> np.ndarray:
        return (np.array([[_number(label)] for label in labels]) - self.mean) / self.deviation

    def decoder(self, held_out: np.ndarray, targets: np.ndarray) -> Decoder:
        calibrated = Line.fit(held_out[:, 0], targets[:, 0], self.tolerance / self.deviation)

        def decode(scores: np.ndarray) -> tuple[list[str], np.ndarray]:
            values, chances = calibrated(scores[:, 0])
            return [self._format(value) for value in values.clip(targets.min(), targets.max())], chances

        return decode

    def hits(self, guesses: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        return self.errors(guesses, labels) <= self.tolerance

    def errors(self, guesses: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        return abs(self.encode(guesses) - self.encode(labels))[:, 0] * self.deviation

    def typical(self, targets: np.ndarray) -> str:
        return self._format(float(np.median(targets)))

    def _format(self, standard: float) -> str:
        decimals = max(0, 1 - math.floor(math.log10(self.deviation / 2)))
        return f"{self.mean + standard * self.deviation:.{decimals}f}"


Target = Categories | Numbers


def choose_target(
    labels: Sequence[str], kind: Kind = "auto", bands: Sequence[float] = (), tolerance: float | None = None
) -> Target:
    if bands:
        if kind == "number" or not np.isfinite(bands).all():
            raise ValueError("bands need finite edges, and make the attribute a category")
        return Categories(bands=tuple(sorted(set(bands)))).including(labels)
    distinct = set(labels)
    # One "unknown" among ages should be reported, not turn every age into a category.
    numeric = sum(map(_is_number, distinct)) >= max(FEWEST_NUMBERS, 0.8 * len(distinct))
    if kind == "category" or (kind == "auto" and not numeric and tolerance is None):
        return Categories().including(labels)
    values = np.array([_number(label) for label in labels])
    if not values.std():
        raise ValueError("at least two different values are needed")
    return Numbers(float(values.mean()), float(values.std()), tolerance or float(f"{values.std() / 2:.1g}"))


def _is_number(label: str) -> bool:
    try:
        return abs(float(label)) < 1e100  # Its square must be finite too.
    except ValueError:
        return False


def _number(label: str) -> float:
    if not _is_number(label):
        raise ValueError(f"the label {label!r} is not a number; leave unknown values empty, or use categories")
    return float(label)

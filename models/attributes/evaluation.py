"""Measure guesses on authors that the model has not learnt from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.attributes.context import Context
from models.attributes.model import Model
from models.attributes.ngrams import Author
from models.attributes.targets import Numbers, Target


@dataclass(frozen=True)
class Trial:
    """Guesses beside the truth. `baseline` always answers the commonest training label, or the median."""

    target: Target
    users: list[str]
    labels: list[str]
    guesses: list[str]
    confidences: np.ndarray
    baseline: list[str]

    @classmethod
    def pool(cls, trials: Sequence["Trial"]) -> "Trial":
        def joined(name: str) -> list:
            return [item for trial in trials for item in getattr(trial, name)]

        columns = joined("users"), joined("labels"), joined("guesses"), np.array(joined("confidences"))
        return cls(trials[0].target, *columns, joined("baseline"))

    @property
    def hits(self) -> np.ndarray:
        return self.target.hits(self.guesses, self.labels)

    def figures(self) -> dict[str, float]:
        hits = self.hits
        figures = {"accuracy": hits.mean(), "baseline_accuracy": self.target.hits(self.baseline, self.labels).mean()}
        if isinstance(self.target, Numbers):
            figures["mean_error"] = self.target.errors(self.guesses, self.labels).mean()
            figures["baseline_mean_error"] = self.target.errors(self.baseline, self.labels).mean()
        else:
            classes = _strata(self.target, self.labels)
            figures["balanced_accuracy"] = np.mean(np.bincount(classes, hits) / np.bincount(classes))
        figures["calibration_error"] = calibration_error(self.confidences, hits)
        return {name: float(figure) for name, figure in figures.items()}


def try_model(
    model: Model, authors: Sequence[Author], labels: Mapping[str, str], context: Context, known: Mapping[str, str]
) -> Trial:
    """`known` are the labels that neighbours may show."""
    users = [author.user for author in authors]
    guesses, confidences = model.predict(authors, context, known)
    baseline = [model.target.typical(model.held_out[1])] * len(users)
    return Trial(model.target, users, [labels[user] for user in users], guesses, confidences, baseline)


def cross_validate(
    blank: Model, authors: Sequence[Author], labels: Mapping[str, str], context: Context, folds: int, repeats: int
) -> Iterator[Trial]:
    """A trial per fold. A fold's labels are withheld from everything, its users' neighbours included."""
    strata = _strata(blank.target, [labels[author.user] for author in authors])
    for rows in split(strata, folds, repeats):
        tested = [authors[row] for row in rows]
        withheld = {author.user for author in tested}
        known = {user: label for user, label in labels.items() if user not in withheld}
        yield try_model(blank.learn(authors, known, context), tested, labels, context, known)


def split(strata: np.ndarray, folds: int, repeats: int) -> Iterator[np.ndarray]:
    """Each fold's test rows. Strata are dealt out like cards, so even one with a single member is allowed."""
    if len(strata) < folds:
        raise ValueError(f"{len(strata)} labelled users cannot fill {folds} folds")
    random = np.random.default_rng(0)
    for _ in range(repeats):
        deck = np.lexsort([random.random(len(strata)), strata])
        yield from (np.sort(deck[fold::folds]) for fold in range(folds))


def coverage_curve(confidences: np.ndarray, hits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each confidence as a threshold, highest first: the threshold, the share answered, and their accuracy."""
    thresholds, places, counts = np.unique(-confidences, return_inverse=True, return_counts=True)
    answered = counts.cumsum()
    return -thresholds, answered / len(hits), np.bincount(places, hits).cumsum() / answered


def calibration_error(confidences: np.ndarray, hits: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over tenths of the confidence scale."""
    tenths = np.minimum(confidences * 10, 9).astype(int)
    return abs(np.bincount(tenths, confidences - hits)).sum() / len(hits)


def _strata(target: Target, labels: Sequence[str]) -> np.ndarray:
    return np.unique([target.term(label) for label in labels], return_inverse=True)[1]

"""The three protocols, each as a list of questions, and how a method is put through them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.compute.arrays import Array
from models.evaluation.history import History

FIRST_ADOPTERS = (10, 20, 30, 40, 50)
TOP = 10
WARM_UP = 0.7

NEXT_TOP = 100
NEXT_LARGEST, NEXT_STEPS, NEXT_WARM_UP = 500, 200, 0.9

HELD_OUT, SAMPLED_HASHTAGS = 0.2, 100
REFITS = 4


@dataclass(frozen=True, eq=False, slots=True)
class Question:
    """Knowing the rows up to and including `row`, name `top` users who adopt after those `seen`."""

    hashtag: int
    row: int
    seen: Array
    right: Array
    top: int = TOP


Method = Callable[[Question], Array]
"""Gives distinct users, best first. It is asked in order of row, and must not look at `right`."""
Answers = dict[Question, Array]


def live_questions(history: History, seen: int) -> list[Question]:
    """One when a hashtag gains its `seen`-th adopter, if ten more follow. The first 70% are warm-up, and left out."""
    hashtags = np.flatnonzero(history.sizes >= seen + TOP)
    rows = np.sort(history.row_at(hashtags, seen))
    return [_later(history, int(history.hashtags[row]), seen, row) for row in rows[int(WARM_UP * len(rows)) :]]


def next_questions(history: History, most: int, seed: int) -> list[Question]:
    """One just before each of the first 200 steps of the last tenth of cascades with 2 to 500 adopters, or a sample."""
    hashtags = np.flatnonzero((history.sizes >= 2) & (history.sizes <= NEXT_LARGEST))
    latest = hashtags[np.argsort(history.row_at(hashtags, 1))][int(NEXT_WARM_UP * len(hashtags)) :]
    steps = [(hashtag, seen) for hashtag in latest for seen in range(1, min(history.sizes[hashtag], NEXT_STEPS + 1))]
    questions = []
    for step in np.random.default_rng(seed).permutation(len(steps))[:most]:
        hashtag, seen = steps[step]
        # Before the whole post: its other hashtags would give its author away.
        adopters, row = history.adopters(hashtag), history.post_starts[history.rows(hashtag)[seen]] - 1
        questions.append(Question(int(hashtag), int(row), adopters[:seen], adopters[seen : seen + 1], NEXT_TOP))
    return in_order(questions)


def held_out_questions(history: History, least: int, seed: int) -> tuple[Array, list[Question]]:
    """The paper's split: which hashtags are held out, and questions about a sample of those with `least` adopters.

    Time plays no part, so every question may use all rows of the other hashtags.
    """
    shuffled = np.random.default_rng(seed).permutation(history.hashtag_count)
    tested = shuffled[: round(HELD_OUT * len(shuffled))]
    sample = tested[history.sizes[tested] >= least][:SAMPLED_HASHTAGS]
    return np.isin(np.arange(len(shuffled)), tested), [
        _later(history, hashtag, seen, len(history) - 1)
        for seen in FIRST_ADOPTERS
        for hashtag in sample[history.sizes[sample] >= seen + TOP]
    ]


def _later(history: History, hashtag: int, seen: int, row: int) -> Question:
    adopters = history.adopters(hashtag)
    return Question(int(hashtag), int(row), adopters[:seen], adopters[seen:])


def in_order(questions: Iterable[Question]) -> list[Question]:
    return sorted(questions, key=lambda question: question.row)


def ask(methods: Mapping[str, Method], questions: Iterable[Question]) -> dict[str, Answers]:
    ordered = in_order(questions)
    return {name: {question: method(question) for question in ordered} for name, method in methods.items()}


def ask_refitted(
    fit: Callable[[History], Mapping[str, Method]], history: History, questions: Sequence[Question]
) -> dict[str, Answers]:
    """Put batch methods to live questions, fitting them afresh to the past at four points of the test period.

    The points divide the questions at ten adopters evenly. Any other question that comes before them all adds a fit.
    """
    rows = np.array([question.row for question in questions], int)
    leading = np.sort(rows[[len(question.seen) == FIRST_ADOPTERS[0] and question.top == TOP for question in questions]])
    cuts = np.unique([rows.min(), *(part[0] for part in np.array_split(leading, REFITS) if len(part))])
    periods = cuts.searchsorted(rows, "right") - 1
    answers: dict[str, Answers] = {}
    for period, cut in enumerate(cuts):
        methods = fit(history.where(slice(cut + 1)))
        for name, given in ask(methods, (questions[at] for at in np.flatnonzero(periods == period).tolist())).items():
            answers.setdefault(name, {}).update(given)
    return answers

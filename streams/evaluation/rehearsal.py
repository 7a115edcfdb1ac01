"""One pass of the engine over a history, which answers every question on the way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.engine import queries
from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.results import Prediction, moment
from models.engine.settings import EngineSettings
from models.evaluation.calibration import VACANT, Forecasts
from models.evaluation.history import History
from models.evaluation.questions import TOP, Answers, Question, in_order
from streams.evaluation.dataset import Dataset

SLICE = 16_384


class Rehearsal(NamedTuple):
    answers: Answers
    forecasts: Forecasts


def new_engine(settings: EngineSettings) -> Engine:
    """A service's settings may ask for a shard or a short list, but every question needs ten candidates."""
    return Engine(replace(settings, shard="0/1", top=max(settings.top, TOP)))


def slices(data: Dataset, history: History, start: int, stop: int) -> Iterator[Adoptions]:
    for at in range(start, stop, SLICE):
        part = history.where(slice(at, min(at + SLICE, stop)))
        yield Adoptions(data.users.names[part.users].tolist(), data.hashtags.names[part.hashtags].tolist(), part.times)


def rehearse(
    engine: Engine,
    data: Dataset,
    live: Sequence[Question],
    very_next: Sequence[Question] = (),
    advance: Callable[[int], object] = lambda rows: None,
) -> Rehearsal:
    """Live questions are answered by the predictions that the engine publishes anyway, the others by a query."""
    history, answers, parts, fed = data.history, Answers(), [_forecasts(data, [])], 0
    awaited = {
        (data.hashtags.names[one.hashtag], len(one.seen), moment(int(history.times[one.row]))): one for one in live
    }

    def feed(stop: int) -> None:
        nonlocal fed
        for adoptions in slices(data, history, fed, stop):
            if predictions := engine.take(adoptions).predictions:
                parts.append(_forecasts(data, predictions))
            for made in predictions:
                if question := awaited.pop((made.hashtag, made.adopter_count, made.time), None):
                    answers[question] = data.users.of(candidate.user for candidate in made.candidates)
            advance(len(adoptions.users))
        fed = stop

    for question in in_order(very_next):
        feed(question.row + 1)
        hashtag, now = data.hashtags.names[question.hashtag], history.times[question.row] / 1000
        if hashtag in engine.hashtags.rows:  # it may have been evicted
            candidates = queries.for_hashtag(engine, hashtag, question.top, now=now, very_next=True)
            answers[question] = data.users.of(candidate.user for candidate in candidates)
    feed(len(history))
    return Rehearsal(answers, Forecasts(*map(np.concatenate, zip(*parts, strict=True))))


def _forecasts(data: Dataset, predictions: list[Prediction]) -> Forecasts:
    named = np.arange(TOP) < np.array([len(made.candidates) for made in predictions], int)[:, None]
    candidates = [candidate for made in predictions for candidate in made.candidates[:TOP]]
    users, probabilities = np.full(named.shape, VACANT, np.int32), np.zeros(named.shape, np.float32)
    users[named] = data.users.of(candidate.user for candidate in candidates)
    probabilities[named] = [candidate.probability for candidate in candidates]
    return Forecasts(
        data.hashtags.of(made.hashtag for made in predictions),
        np.array([made.adopter_count for made in predictions], int),
        np.array([round(made.time.timestamp() * 1000) for made in predictions], np.int64),
        users,
        probabilities,
    )

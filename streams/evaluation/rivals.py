"""Another system's predictions, as answers to the live questions."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np

from models.engine.results import moment
from models.evaluation.questions import Answers, Question
from streams.errors import UptakeError
from streams.evaluation.dataset import Dataset
from streams.reading.sources import open_source
from streams.reading.topics import fold
from streams.wording import printable


class _Candidate(msgspec.Struct):
    user: str | int


class _Prediction(msgspec.Struct):
    hashtag: str | int
    adopter_count: int
    time: datetime
    candidates: list[_Candidate]


def read_rival(path: Path, data: Dataset, questions: Sequence[Question]) -> Answers:
    """The file's answers. One that is dated after its question is refused, since it may have seen the future."""
    history, answers = data.history, Answers()
    asked = {(data.hashtags.names[question.hashtag], len(question.seen)): question for question in questions}
    known = np.maximum.accumulate(history.users)
    for place, made in _predictions(path):
        if not (question := asked.get((fold(str(made.hashtag)), made.adopter_count))):
            continue
        subject = printable(f"{place}: #{made.hashtag} at {made.adopter_count} adopters")
        due = moment(int(history.times[question.row]))
        if made.time.replace(tzinfo=made.time.tzinfo or UTC) > due:
            raise UptakeError(f"{subject} is answered at {made.time}, but was asked at {due}")
        users = data.users.of(dict.fromkeys(str(one.user) for one in made.candidates[: question.top]))
        # No method may name a user who has yet to post. By time, as another reader may order equal times otherwise.
        users[users > known[history.times.searchsorted(history.times[question.row], "right") - 1]] = -1
        if not np.array_equal(answers.setdefault(question, users), users):
            raise UptakeError(f"{subject} has two different answers")
    if questions and not answers:
        example, count = next(iter(asked))
        raise UptakeError(printable(f"{path} answers none of the questions, such as #{example} at {count} adopters"))
    return answers


def _predictions(path: Path) -> Iterator[tuple[str, _Prediction]]:
    decode = msgspec.json.Decoder(_Prediction, strict=False).decode
    with open_source(path) as source:
        for number, line in enumerate(source.text(), 1):
            place = f"{source.name}, line {number}"
            try:
                if line.strip():
                    yield place, decode(line)
            except (msgspec.DecodeError, UnicodeError) as error:
                raise UptakeError(
                    printable(f"{place}: {error}; expected a prediction as `uptake replay` writes it")
                ) from None
        if source.damage:
            raise UptakeError(f"{source.name}: {source.damage}")

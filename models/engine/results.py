"""What the engine gives out. These are also the records of the output topics."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import msgspec

SCHEMA = 1
_EPOCH = datetime.fromtimestamp(0, UTC)


class Candidate(msgspec.Struct, gc=False, omit_defaults=True):
    """A user who may adopt. Scores compare within one prediction; the probability is that of adopting in time."""

    user: str
    score: float
    probability: float
    handle: str | None = None
    platform: str | None = None


class Prediction(msgspec.Struct, gc=False):
    """Who is likely to adopt a hashtag, best first, from the posts up to `time`."""

    schema: int
    id: str
    hashtag: str
    time: datetime
    adopter_count: int
    horizon_seconds: int
    candidates: list[Candidate]


class Outcome(msgspec.Struct, gc=False):
    """A candidate adopted within the horizon of the prediction that named them. Ranks count from 1."""

    schema: int
    prediction_id: str
    hashtag: str
    user: str
    rank: int
    time: datetime


class Walk(msgspec.Struct, gc=False):
    """The users on a walk back in time from one post, its author first."""

    schema: int
    hashtag: str
    time: datetime
    users: list[str]


@dataclass
class Results:
    predictions: list[Prediction] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    walks: list[Walk] = field(default_factory=list)
    grades: list[list[int]] = field(default_factory=list)
    """For each prediction whose horizon passed: its hits among the first ten, and the frequency baseline's."""


def prediction_id(hashtag: str, adopter_count: int, milliseconds: int) -> str:
    return f"{hashtag}:{adopter_count}:{milliseconds}"


def moment(milliseconds: int) -> datetime:
    return _EPOCH + timedelta(0, 0, 0, milliseconds)

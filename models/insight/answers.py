"""What the questions return. These are also the API's responses, and their docstrings its description."""

from datetime import datetime
from typing import Literal

import msgspec

from models.engine.results import Candidate


class NotFound(LookupError):
    """The engine has no such user or hashtag."""


class Person(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A user, with their handle and platform if their posts gave them."""

    user: str
    handle: str | None = None
    platform: str | None = None


class Curve(msgspec.Struct):
    """The number of adopters at evenly spaced times from `start` to `end`."""

    start: datetime
    end: datetime
    counts: list[int]


class Trend(msgspec.Struct):
    """A live cascade. `gained` counts its new adopters within the window."""

    hashtag: str
    adopter_count: int
    gained: int
    curve: Curve


class Rising(msgspec.Struct):
    """The live cascades that gained the most adopters within the window, most first."""

    time: datetime
    window_seconds: float
    cascades: list[Trend]


class Adopter(Person, kw_only=True):
    """Places count from 1."""

    place: int
    time: datetime


class Named(Person, kw_only=True):
    """A candidate in a published prediction, and whether they adopted within its horizon."""

    rank: int
    came_true: bool


class Published(msgspec.Struct):
    """A prediction as it was published. It is open until its horizon passes."""

    id: str
    time: datetime
    adopter_count: int
    open: bool
    candidates: list[Named]


class Cascade(msgspec.Struct):
    """One hashtag: its adopters, latest first, its candidates as of now, and its latest published predictions."""

    hashtag: str
    adopter_count: int
    started: datetime
    last_adoption: datetime
    horizon_seconds: int
    curve: Curve
    adopters: list[Adopter]
    candidates: list[Candidate]
    published: list[Published]


class Precedent(msgspec.Struct):
    """Another hashtag that the user adopted, as did `shared` of this one's latest adopters."""

    hashtag: str
    adopter_count: int
    shared: int
    weight: float


class Influence(Person, kw_only=True):
    """A recent adopter, who has `shared` of the precedents in common with the user. Similarity is a cosine."""

    shared: int
    weight: float
    similarity: float | None


class Activity(Person, kw_only=True):
    """How many hashtags a user has adopted, and when they last posted."""

    adoptions: int
    last_seen: datetime


class Reasons(msgspec.Struct):
    """What speaks for a user, weightiest first. Weights are shares of the votes that similar cascades gave them."""

    candidate: Activity
    probability: float | None
    hashtags: list[Precedent]
    adopters: list[Influence]


class Forecast(msgspec.Struct, omit_defaults=True):
    """Who would follow these adopters of a new hashtag. Those who are `unknown` added nothing."""

    horizon_seconds: int
    candidates: list[Candidate]
    unknown: list[str]
    reasons: Reasons | None = None


class Neighbour(Person, kw_only=True):
    """Similarity is the cosine between the two users' vectors."""

    similarity: float


class Prospect(msgspec.Struct):
    """A live hashtag, and the probability that the user adopts it within the horizon."""

    hashtag: str
    adopter_count: int
    probability: float


class Portrait(Activity, kw_only=True):
    """A user's latest hashtags, their nearest users, and the live hashtags that they are likeliest to adopt."""

    adopted: list[str]
    neighbours: list[Neighbour]
    likely: list[Prospect]


Role = Literal["adopter", "candidate", "other"]


class Point(Person, kw_only=True):
    """x is the cosine with the adopters' mean vector; y runs along the direction in which the rest varies most."""

    role: Role
    x: float
    y: float


class Map(msgspec.Struct):
    """A cascade's latest adopters and its candidates in vector space, among a sample of other users."""

    hashtag: str
    points: list[Point]


class Match(msgspec.Struct):
    """A hashtag that was searched for."""

    hashtag: str
    adopter_count: int


class Matches(msgspec.Struct):
    """An exact match comes first, then the most recently active."""

    hashtags: list[Match]
    users: list[Person]

"""What each query takes, and its limits."""

from typing import Annotated

import msgspec
from msgspec import Meta

from models.engine.queries import MOST_ADOPTERS
from streams.reading.topics import MAX_TOPIC_LENGTH

Name = Annotated[str, Meta(min_length=1, max_length=MAX_TOPIC_LENGTH)]
User = Annotated[Name, Meta(description="A user's id, as predictions give it.")]
Hashtag = Annotated[Name, Meta(description="In any case, with or without its #.")]
Top = Annotated[int, Meta(ge=1, le=100, description="How many to list.")]
Place = Annotated[int, Meta(ge=1, le=2**30)]
After = Annotated[Place | None, Meta(description="The adopter_count of a published prediction. Unless set, now.")]


class Query(msgspec.Struct, forbid_unknown_fields=True):
    pass


class RisingQuery(Query):
    top: Top = 20
    window: Annotated[
        Annotated[int, Meta(ge=1, le=10**9)] | None,
        Meta(description="The seconds over which gains are counted. Unless set, half the horizon."),
    ] = None


class CascadeQuery(Query):
    hashtag: Hashtag
    top: Top = 10
    adopters: Annotated[int, Meta(ge=0, le=500, description="How many places of adopters to list.")] = 50
    before: Annotated[Place | None, Meta(description="List the adopters before this place, for paging.")] = None


class MapQuery(Query):
    hashtag: Hashtag
    after: After = None


class WhyQuery(Query):
    hashtag: Hashtag
    user: User
    after: After = None


class UserQuery(Query):
    user: User
    top: Top = 10


class SearchQuery(Query):
    q: Annotated[Name, Meta(description="Part of a hashtag, an id or a handle.")]
    top: Top = 10
    among: Annotated[
        int, Meta(ge=0, le=250_000, description="How many of the most recently active to look through.")
    ] = 10_000


class PredictQuery(Query):
    """The adopters of a new hashtag, in order."""

    users: Annotated[list[User], Meta(min_length=1, max_length=MOST_ADOPTERS)]
    top: Top = 10
    why: Annotated[Name | None, Meta(description="Also give the reasons for this user.")] = None

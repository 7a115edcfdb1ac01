"""What every shape of record is turned into: posts, notices and account deletions."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import polars as pl
from msgspec import Struct

from streams.reading import topics
from streams.reading.options import TopicKind

MAX_ID_LENGTH = 512
ROUNDED = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)0*[1-9]\d*$"
"""What a spreadsheet leaves of a long number: 1.23E+17."""
_GROUPED = r"^\d{1,3}(?:(?:[,\xa0\u202f]\d{3}){2,}|(?:\.\d{3}){2}|(?:\.\d{3}){4,})$"  # Spares IP addresses.
MANGLED = f"{ROUNDED}|{_GROUPED}"
"""An id that has been treated as a number."""

Id = str | int | float
"""A float is never a sound id, but it is let in so that it can be refused by name."""

_is_mangled = re.compile(MANGLED).match


class Mention(NamedTuple):
    user: str | None
    handle: str | None

    def __str__(self) -> str:
        return self.user or f"@{self.handle}"


class Profile(NamedTuple):
    name: str | None = None
    description: str | None = None
    location: str | None = None
    followers: int | None = None
    following: int | None = None
    post_count: int | None = None


_TEXT, _NUMBER, _WORDS = pl.String(), pl.Int64(), pl.List(pl.String)
_ORIGIN = {"time": _NUMBER, "post": _TEXT, "handle": _TEXT, "platform": _TEXT}
_CONTENT = {"text": _TEXT, "language": _TEXT, "repost": pl.Boolean(), "mentions": _WORDS}
ADOPTION_SCHEMA = pl.Schema({"user": _TEXT, "hashtag": _TEXT, **_ORIGIN})
PROFILE_SCHEMA = pl.Schema(zip(Profile._fields, (_TEXT, _TEXT, _TEXT, _NUMBER, _NUMBER, _NUMBER), strict=True))
POST_SCHEMA = pl.Schema({"user": _TEXT, "hashtags": _WORDS, **_ORIGIN, **_CONTENT, **PROFILE_SCHEMA})


class Content(Struct, gc=False, kw_only=True):
    """What a post says. Topics come from its words, unless a platform has marked them up and overrides these."""

    def words(self) -> str | None:
        raise NotImplementedError

    def spoken(self) -> str | None:
        """The language."""
        raise NotImplementedError

    def tagged(self) -> Sequence[str]:
        return topics.hashtags_in(self.words() or "")

    def linked(self) -> Sequence[str]:
        return topics.urls_in(self.words() or "")

    def mentioned(self) -> Sequence[Mention]:
        return [Mention(None, handle) for handle in topics.mentions_in(self.words() or "")]


class Author(Protocol):
    def profile(self) -> Profile: ...


class Post(Struct, gc=False):
    """A repost has the reposter's `user`, `time` and `id`, with the original's `content`."""

    user: Id | None
    time: float | str | None
    id: Id | None
    handle: str | None
    platform: str | None
    content: Content
    author: Author | None
    repost: bool = False
    reposted: Mention | None = None

    def mentions(self) -> Sequence[Mention]:
        mentioned = self.content.mentioned()
        return [self.reposted, *mentioned] if self.reposted else mentioned

    def topics(self, kind: TopicKind) -> list[str]:
        if kind == "hashtag":
            found = self.content.tagged()
        elif kind == "url":
            found = self.content.linked()
        else:
            found = [mention.handle or mention.user or "" for mention in self.mentions()]
        return topics.adopted(found) if found else []


class Notice(Struct, gc=False):
    """A record that is not a post. `deleted_user` is set only when an account is gone for good."""

    deleted_user: Id | None = None


class Fault(Struct, gc=False):
    """An unreadable post among sound ones in the same record."""

    cause: str


Item = Post | Notice | Fault


class Shape(Content, kw_only=True):
    """A platform's record, recognised by its required fields and by the absence of those typed `None`."""

    hashtag: None = None
    hashtags: None = None

    def items(self) -> Sequence[Item]:
        raise NotImplementedError


def exact_id(value: Id | None) -> str:
    """A user's or a post's id as a string, unless it has lost digits on its way here."""
    if isinstance(value, str) and value.isalnum() and len(value) <= MAX_ID_LENGTH:
        return value
    text = "" if value is None else str(value).strip()
    if not text:
        raise ValueError("the post has no user")
    if len(text) > MAX_ID_LENGTH:
        raise ValueError(f"an id is longer than {MAX_ID_LENGTH} characters")
    # Data frames write whole numbers this way, and up to 15 digits come through unharmed.
    is_float = text.endswith(".0") and text[:-2].isdecimal()
    if is_float and len(text) <= 17:
        return text[:-2]
    if is_float or isinstance(value, float):
        raise ValueError(f"an id has been rounded to a floating-point number ({text}); keep ids as strings")
    if _is_mangled(text):
        raise ValueError(mangled_id(text))
    return text


def mangled_id(text: str) -> str:
    harm = "rounded" if re.match(ROUNDED, text) else "reformatted"
    return f"a spreadsheet has {harm} an id ({text}); export the file again with the column as text"

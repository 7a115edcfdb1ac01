"""Parse a batch of JSON records, from Kafka or from a file, without ever raising on a bad one.

`Parser.parse` gives adoptions. `Parser.parse_posts` gives whole posts with their text, language and author's profile,
in the columns of `posts.POST_SCHEMA`; `files.read_posts` does the same for files.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any

import msgspec
import polars as pl

from streams.reading import topics
from streams.reading.fields import named_fields
from streams.reading.options import ReadOptions
from streams.reading.posts import ADOPTION_SCHEMA, MAX_ID_LENGTH, POST_SCHEMA, Fault, Post, Profile, exact_id
from streams.reading.shapes import BAD_RECORD, Recogniser, cause_of
from streams.reading.sources import MAX_RECORD_BYTES
from streams.reading.times import FUTURE_ALLOWANCE_MS, LARGEST_SECONDS, Clock

_ADOPTIONS = pl.Schema({**ADOPTION_SCHEMA, "record": pl.UInt32()})
_POSTS = pl.Schema({**POST_SCHEMA, "record": pl.UInt32()})
_NO_ADOPTIONS, _NO_POSTS = _ADOPTIONS.to_frame(), _POSTS.to_frame()


@dataclass
class Parsed:
    """What a batch held. Indexes, like the `record` column, point into the values that were parsed."""

    adoptions: pl.DataFrame = field(default_factory=lambda: _NO_ADOPTIONS)
    """From `parse`: a row for each hashtag of each post, in record order."""
    contents: pl.DataFrame = field(default_factory=lambda: _NO_POSTS)
    """From `parse_posts`: a row for each post, with hashtags or without."""
    rejected: list[tuple[int, str]] = field(default_factory=list)
    """A record is listed once, with its first fault. If it is a page of posts, the sound ones are still read."""
    deleted: list[tuple[int, str]] = field(default_factory=list)
    posts: int = 0
    notices: int = 0
    without_hashtags: int = 0


_ShortId = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ID_LENGTH)]


class _Simplest(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    user: _ShortId
    hashtag: str
    timestamp: Annotated[int, msgspec.Meta(ge=0)]
    id: _ShortId | None = None


_decode_simplest = msgspec.json.Decoder(_Simplest).decode
_needs_a_look = re.compile(r"[\s+.,]").search  # Whatever `exact_id` would change or refuse has one of these.


class Parser:
    def __init__(self, options: ReadOptions) -> None:
        self._kind = options.topic_kind
        self._clock = Clock(options)
        self._for_adoptions = Recogniser(options, brief=options.topic_kind == "hashtag")
        self._for_posts = Recogniser(options, brief=False)
        changes_simplest = options.record_path or options.time_unit or named_fields(options)
        self._tries_simplest = options.topic_kind == "hashtag" and not changes_simplest

    @property
    def shapes(self) -> set[str]:
        """The names of the shapes met so far."""
        return self._for_adoptions.seen | self._for_posts.seen

    def parse(self, values: Sequence[bytes | None], now_ms: int) -> Parsed:
        """Only an unreachable Schema Registry raises, since that is no fault of the records."""
        if self._tries_simplest and (adoptions := self._parse_simplest(values, now_ms)) is not None:
            return Parsed(adoptions, posts=len(values))
        parsed = Parsed()
        posts = self._posts(self._for_adoptions, values, now_ms, parsed, needs_time=True)
        rows = [
            (user, hashtag, time, post_id, post.handle, post.platform, index)
            for index, post, user, hashtags, time, post_id in posts
            for hashtag in hashtags
        ]
        if rows:
            parsed.adoptions = _frame(list(zip(*rows, strict=True)), _ADOPTIONS)
        return parsed

    def parse_posts(self, values: Sequence[bytes | None], now_ms: int, *, needs_time: bool = False) -> Parsed:
        """Fills `contents`. A post with no time gets a null, unless `needs_time` rejects it."""
        parsed, rows = Parsed(), []
        posts = self._posts(self._for_posts, values, now_ms, parsed, needs_time)
        for index, post, user, hashtags, time, post_id in posts:
            try:
                rows.append((user, hashtags, time, post_id, post.handle, post.platform, *_details(post), index))
            except BAD_RECORD as error:
                parsed.rejected.append((index, cause_of(error)))
                parsed.posts -= 1
                parsed.without_hashtags -= not hashtags
        if rows:
            parsed.contents = _frame(list(zip(*rows, strict=True)), _POSTS)
        return parsed

    def _posts(
        self, recogniser: Recogniser, values: Sequence[bytes | None], now_ms: int, parsed: Parsed, needs_time: bool
    ) -> Iterator[tuple[int, Post, str, list[str], int | None, str | None]]:
        """Yield each sound post with its checked fields, and tally the rest in `parsed`."""
        items_of, read_time, latest = recogniser.items, self._clock.read, now_ms + FUTURE_ALLOWANCE_MS
        for index, value in enumerate(values):
            if not value or value.isspace():  # A tombstone, or a stream's keep-alive.
                parsed.notices += 1
                continue
            try:
                items = items_of(value)
            except BAD_RECORD as error:
                items = [Fault(cause_of(error))]
            for item in items:
                try:
                    if isinstance(item, Post):
                        user, hashtags = exact_id(item.user), item.topics(self._kind)
                        time = read_time(item.time, latest) if needs_time or item.time is not None else None
                        post_id = None if item.id is None or item.id == "" else exact_id(item.id)
                        parsed.posts += 1
                        parsed.without_hashtags += not hashtags
                        yield index, item, user, hashtags, time, post_id
                    elif isinstance(item, Fault):
                        raise ValueError(item.cause)
                    else:
                        if item.deleted_user is not None:
                            parsed.deleted.append((index, exact_id(item.deleted_user)))
                        parsed.notices += 1
                except BAD_RECORD as error:
                    if not parsed.rejected or parsed.rejected[-1][0] != index:
                        parsed.rejected.append((index, cause_of(error)))

    def _parse_simplest(self, values: Sequence[Any], now_ms: int) -> pl.DataFrame | None:
        """Work by the column if every record is the simplest kind and beyond doubt; otherwise None."""
        try:
            records = list(map(_decode_simplest, values))
            hashtags = list(map(_lone_topic, [record.hashtag for record in records]))
        except (*BAD_RECORD, TypeError):
            return None
        users, ids = [record.user for record in records], [record.id for record in records]
        times = [record.timestamp for record in records]
        if times and min(times) < LARGEST_SECONDS:
            times = [seconds * 1000 for seconds in times]
        if not records or max(times) > now_ms + FUTURE_ALLOWANCE_MS or max(map(len, values)) > MAX_RECORD_BYTES:
            return None
        if not (joined := "".join(users) + "".join(filter(None, ids))).isalnum() and _needs_a_look(joined):
            return None
        self._for_adoptions.seen.add("plain records")
        unknown = [None] * len(records)
        return _frame([users, hashtags, times, ids, unknown, unknown, range(len(records))], _ADOPTIONS)


@lru_cache(1 << 16)
def _lone_topic(cell: str) -> str:
    (topic,) = topics.adopted(topics.single_in(cell))
    return topic


def _details(post: Post) -> tuple[Any, ...]:
    mentions = [str(mention) for mention in post.mentions() if any(mention)]
    profile = post.author.profile() if post.author else Profile()
    return post.content.words(), post.content.spoken(), post.repost, mentions, *profile


def _frame(columns: Sequence[Sequence[Any]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame([_series(*column) for column in zip(schema, columns, schema.values(), strict=True)])


def _series(name: str, values: Sequence[Any], kind: pl.DataType) -> pl.Series:
    if isinstance(kind, pl.List):  # Polars builds nested columns slowly from Python, and quickly from JSON.
        return pl.Series(name, [msgspec.json.encode(value).decode() for value in values]).str.json_decode(kind)
    return pl.Series(name, values, kind, strict=False)

"""The records of the adoption log, which gives all posts one order. They are MessagePack."""

from collections.abc import Iterator
from typing import Self

import msgspec
import numpy as np

from models.compute.arrays import Array
from models.engine.adoptions import Adoptions, Profile
from streams.errors import UptakeError

VERSION = 1
MOST_BYTES = 900_000
"""Under a broker's default limit for one record."""


class Rows(msgspec.Struct, omit_defaults=True):
    """`Adoptions`, as stored. Times are little-endian int64."""

    users: list[str] = []
    hashtags: list[str] = []
    times: bytes = b""
    posts: list[str | None] | None = None
    profiles: list[Profile] | None = None

    @classmethod
    def of(cls, adoptions: Adoptions) -> Self:
        users, hashtags, times, posts, profiles = adoptions
        return cls(users, hashtags, times.astype("<i8").tobytes(), posts, profiles)

    def adoptions(self) -> Adoptions:
        return Adoptions(self.users, self.hashtags, np.frombuffer(self.times, "<i8"), self.posts, self.profiles)


class Span(msgspec.Struct, omit_defaults=True):
    """All that one source partition held from offset `start` up to `end`. An empty span reports progress."""

    topic_id: str
    partition: int
    start: int
    end: int
    caught_up: bool
    rows: Rows = msgspec.field(default_factory=Rows)
    offsets: bytes = b""
    """Each row's source offset, as little-endian int64."""

    def row_offsets(self) -> Array:
        return np.frombuffer(self.offsets, "<i8")

    def cut(self, start: int, end: int) -> "Span":
        first, last = np.searchsorted(self.row_offsets(), [start, end])
        rows, caught_up = Rows.of(self.rows.adoptions().part(first, last)), self.caught_up and end == self.end
        return Span(self.topic_id, self.partition, start, end, caught_up, rows, self.offsets[8 * first : 8 * last])


class Batch(msgspec.Struct):
    version: int
    read_at: int
    """When intake read it, in Unix milliseconds. This is the log's clock."""
    sources: dict[str, int]
    """How many partitions each source topic has, by topic id."""
    spans: list[Span]


class _Versioned(msgspec.Struct):
    version: int


_decode = msgspec.msgpack.Decoder(Batch).decode


def encode(batch: Batch) -> Iterator[bytes]:
    """One record, or several if it is too large for one. A post is never split."""
    value = msgspec.msgpack.encode(batch)
    if len(value) <= MOST_BYTES:
        yield value
        return
    if len(batch.spans) > 1:
        halves = batch.spans[: len(batch.spans) // 2], batch.spans[len(batch.spans) // 2 :]
    else:
        (span,) = batch.spans
        posts = np.unique(span.row_offsets())
        if len(posts) == 1:
            yield value
            return
        middle = int(posts[len(posts) // 2])
        halves = [span.cut(span.start, middle)], [span.cut(middle, span.end)]
    for spans in halves:
        yield from encode(msgspec.structs.replace(batch, spans=spans))


def decode(value: bytes, place: str) -> Batch:
    try:
        if (version := msgspec.msgpack.decode(value, type=_Versioned).version) != VERSION:
            raise UptakeError(f"{place} is in log format {version}, and this release reads {VERSION}: upgrade Uptake")
        return _decode(value)
    except (msgspec.DecodeError, TypeError):
        raise UptakeError(f"{place} was not written by Uptake; choose another --name") from None


def watermark(times: Array) -> int:
    """How far a partition has come, by the middle of its latest few times, which a false date cannot move."""
    latest = sorted(times[-9:].tolist())
    return latest[(len(latest) - 1) // 2]

"""Read posts from files of any supported format, or from standard input as `-`.

- `read_adoptions`: adoptions in time order, for the engine.
- `read_records`: plain JSON records in time order, for a Kafka topic.
- `read_posts`: whole posts in file order, for whatever needs their text. The columns are `posts.POST_SCHEMA`: `user`,
  `hashtags`, `time`, `post`, `handle`, `platform`, `text`, `language`, `repost`, `mentions`, and the author's `name`,
  `description`, `location`, `followers`, `following` and `post_count`. What the input lacks is null, even the time,
  so a table of `user,text` will do. A repost has the original's text. For Kafka values, the same frame is
  `records.Parser(options).parse_posts(values, now_ms).contents`.

Any row may be the earliest, so the two ordered readers go through all their input before they yield a first batch.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from streams.errors import UptakeError
from streams.reading.json_records import is_json, json_records
from streams.reading.options import ReadOptions
from streams.reading.ordering import RUN_BYTES, in_time_order
from streams.reading.platforms.plain import EXPECTED, Plain
from streams.reading.posts import ADOPTION_SCHEMA
from streams.reading.records import Parser
from streams.reading.sources import Source, open_source
from streams.reading.summary import Summary
from streams.reading.table_posts import EXPECTED as EXPECTED_TABLE
from streams.reading.table_posts import PostTable
from streams.reading.times import FUTURE_ALLOWANCE_MS
from streams.reading.topics import single_in

Paths = Sequence[Path | str]


def read_adoptions(
    paths: Paths, options: ReadOptions, summary: Summary, run_bytes: int = RUN_BYTES
) -> Iterator[pl.DataFrame]:
    """Batches in the columns of `posts.ADOPTION_SCHEMA`. A batch may end between two hashtags of one post."""
    return _delivered(_Reading(options, summary, detailed=False, needs_time=True).frames(paths), summary, run_bytes)


def read_posts(
    paths: Paths, options: ReadOptions, summary: Summary, *, needs_time: bool = False
) -> Iterator[pl.DataFrame]:
    return _Reading(options, summary, detailed=True, needs_time=needs_time).frames(paths)


def read_records(paths: Paths, options: ReadOptions, summary: Summary) -> Iterator[list[tuple[bytes, bytes]]]:
    """Batches of (key, JSON): each post that has hashtags or text, and last a notice for each deleted account.

    The key is the first hashtag, or else the user. A cascade then stays in one partition, and its equal times in order.
    """
    encode = msgspec.json.Encoder().encode
    has_content = (pl.col("hashtags").list.len() > 0) | pl.col("text").is_not_null()
    posts = (frame.filter(has_content) for frame in read_posts(paths, options, summary, needs_time=True))
    for batch in _delivered(posts, summary):
        known = (column for column in batch.drop("mentions").rename({"post": "id"}) if column.count())
        rows = pl.DataFrame(known).iter_rows(named=True)
        yield [((row["hashtags"] or [row["user"]])[0].encode(), encode(_plain(**row))) for row in rows]
    if summary.deleted:
        yield [(user.encode(), encode({"user_delete": {"id_str": user}})) for user in sorted(summary.deleted)]


def adoptions_of(posts: pl.DataFrame) -> pl.DataFrame:
    adopting = posts.filter(pl.col("hashtags").list.len() > 0).rename({"hashtags": "hashtag"})
    return adopting.select(ADOPTION_SCHEMA.names()).explode("hashtag")


def _plain(time: int, hashtags: list[str], repost: bool, text: str | None = None, **others: Any) -> Plain:
    # Seconds, since small numbers of milliseconds would be taken for seconds.
    record = Plain(timestamp=time / 1000 if time % 1000 else time // 1000, **others)
    if len(hashtags) == 1 and single_in(hashtags[0]) == hashtags:
        record.hashtag = hashtags[0]
    else:
        record.hashtags = hashtags
    if text is not None:
        record.text, record.repost = text, repost
    return record


def _delivered(frames: Iterable[pl.DataFrame], summary: Summary, run_bytes: int = RUN_BYTES) -> Iterator[pl.DataFrame]:
    total = done = 0

    def counting() -> Iterator[pl.DataFrame]:
        nonlocal total
        for frame in frames:
            total += frame.height
            yield frame

    for batch in in_time_order(counting(), run_bytes):
        yield batch
        done += batch.height
        summary.on_progress("delivering", done, total)


class _Reading:
    """One pass over some files, yielding posts if `detailed` and adoptions if not."""

    def __init__(self, options: ReadOptions, summary: Summary, *, detailed: bool, needs_time: bool) -> None:
        self._options, self._summary = options, summary
        self._detailed, self._needs_time = detailed, needs_time
        self._now_ms = int(time.time() * 1000)

    def frames(self, paths: Paths) -> Iterator[pl.DataFrame]:
        if not paths:
            raise UptakeError("name at least one file, or - for standard input")
        if missing := [path for path in paths if str(path) != "-" and not Path(path).exists()]:
            raise UptakeError(f"cannot read {missing[0]}: there is no such file")
        sizes = [0 if str(path) == "-" else Path(path).stat().st_size for path in paths]
        done, total = 0, sum(sizes)
        for path, size in zip(paths, sizes, strict=True):
            with open_source(path, self._options.encoding) as source:
                for frame in self._file(source):
                    self._summary.on_progress("reading", done + min(source.position, size), total)
                    yield frame
            done += size
            self._summary.on_progress("reading", done, total)

    def _file(self, source: Source) -> Iterator[pl.DataFrame]:
        if not source.opening().strip():
            raise UptakeError(f"{source.name} is empty; expected JSON posts, or {EXPECTED_TABLE}")
        own = Summary()
        as_json = not source.is_parquet and is_json(source)
        yield from self._json(source, own) if as_json else self._table(source, own)
        if source.damage:
            own.reject(source.name, source.damage)
        self._summary.absorb(own)
        own.require_posts(source.name, EXPECTED if as_json else EXPECTED_TABLE)

    def _json(self, source: Source, own: Summary) -> Iterator[pl.DataFrame]:
        parser = Parser(self._options)
        layout, batches = json_records(source, lambda line, cause: own.reject(f"{source.name}, line {line}", cause))
        for lines, values in batches:
            if self._detailed:
                parsed = parser.parse_posts(values, self._now_ms, needs_time=self._needs_time)
            else:
                parsed = parser.parse(values, self._now_ms)
            own.add(parsed, f"{source.name}, line ", lines)
            yield (parsed.contents if self._detailed else parsed.adoptions).drop("record")
        own.formats[source.name] = ", ".join([layout, *sorted(parser.shapes)])

    def _table(self, source: Source, own: Summary) -> Iterator[pl.DataFrame]:
        unit = "row" if source.is_parquet else "line"

        def reject(line: int, cause: str) -> None:
            own.reject(f"{source.name}, {unit} {line}", cause)

        table = PostTable(source, self._options, reject, self._detailed, self._needs_time)
        own.formats[source.name] = table.format
        for posts in table.posts(self._now_ms + FUTURE_ALLOWANCE_MS):
            counts = posts["hashtags"].list.len()
            own.posts += posts.height
            own.adoptions += int(counts.sum())
            own.without_hashtags += int((counts == 0).sum())
            yield posts if self._detailed else adoptions_of(posts)

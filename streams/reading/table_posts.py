"""Read a table of posts or adoptions, a column at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from streams.errors import UptakeError
from streams.reading import topics
from streams.reading.fields import field_names, named_fields
from streams.reading.headers import find_header, first_line, match_columns
from streams.reading.options import ReadOptions
from streams.reading.platforms.plain import NOT_REPOSTS
from streams.reading.posts import MAX_ID_LENGTH, POST_SCHEMA, ROUNDED, exact_id
from streams.reading.rows import LINE, ParquetRows, Reject, text_rows
from streams.reading.sources import Source
from streams.reading.times import Clock

EXPECTED = "a table with columns for user, timestamp, and hashtag, hashtags or text"
MAX_UNDECIDED_ROWS = 2_000_000

_FLAGS = {"user": "--user-field", "timestamp": "--time-field", "hashtag or text": "--hashtag-field or --text-field"}
_IN_TEXT = {"hashtag": topics.hashtags_in, "url": topics.urls_in, "mention": topics.mentions_in}
_FORMATS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars", " ": "space-separated table"}
_FOR_ADOPTIONS = {"user", "timestamp", "day", "hashtag", "hashtags", "id", "handle", "platform"}
_JOIN = "\x1f"


class PostTable:
    """`detailed` adds text and profiles to the columns that adoptions need."""

    def __init__(self, source: Source, options: ReadOptions, reject: Reject, detailed: bool, needs_time: bool) -> None:
        self._name, self._reject = source.name, reject
        self._detailed, self._needs_time = detailed, needs_time
        self._clock, self._in_text = Clock(options), _IN_TEXT[options.topic_kind]
        names = field_names(options) | {"day": ["date"]}
        if source.is_parquet:
            parquet = ParquetRows(source)
            wanted = self._choose(parquet.columns, names, options)
            self.format, self._batches = "Parquet", parquet.batches(wanted)
        elif layout := find_header(source.opening(), lambda cells: len(match_columns(cells, names))):
            wanted = self._choose(layout.columns, names, options)
            self.format, self._batches = _FORMATS[layout.separator], text_rows(source, layout, wanted, reject)
        else:
            start = first_line(source.opening())
            raise UptakeError(
                f"{source.name} has no header that Uptake knows; expected JSON, or {EXPECTED}. It begins {start!r}"
            )

    def _choose(self, columns: list[str], names: dict[str, list[str]], options: ReadOptions) -> dict[str, int]:
        found = match_columns(columns, names)
        listing = f"Its columns: {', '.join(columns)[:300]}"
        for ours, theirs in named_fields(options).items():
            if ours not in found:
                raise UptakeError(f"{self._name} has no column {theirs}. {listing}")
        has_topics = bool(found.keys() & {"hashtag", "hashtags"})
        present = [("user" in found), "timestamp" in found or not self._needs_time, has_topics or "text" in found]
        for (what, flag), is_present in zip(_FLAGS.items(), present, strict=True):
            if not is_present:
                raise UptakeError(
                    f"{self._name} has no {what} column; expected {EXPECTED}, or name one with {flag}. {listing}"
                )
        for ours in found.keys() & {"user", "timestamp", "hashtag"}:
            if columns.count(columns[found[ours]]) > 1:
                raise UptakeError(f"{self._name} has two columns named {columns[found[ours]]}; rename one")
        needed = _FOR_ADOPTIONS if has_topics else {*_FOR_ADOPTIONS, "text"}
        return {ours: position for ours, position in found.items() if self._detailed or ours in needed}

    def posts(self, latest_ms: int) -> Iterator[pl.DataFrame]:
        """Batches in the columns of `POST_SCHEMA`; without `detailed`, only as far as `platform`."""
        # Rows wait here until a later one shows whether the file puts the day or the month first.
        waiting: list[pl.DataFrame] = []
        doubt = None
        for batch in map(_with_whole_times, self._batches):
            waiting.append(batch)
            known = self._clock.order, self._clock.unit
            news = self._clock.learn(batch["timestamp"])
            doubt = None if known != (self._clock.order, self._clock.unit) else doubt or news
            if not doubt:
                yield from (self._convert(rows, latest_ms) for rows in waiting)
                waiting.clear()
            elif sum(map(len, waiting)) > MAX_UNDECIDED_ROWS:
                break
        if doubt:
            raise UptakeError(f"{self._name}: {doubt}")

    def _convert(self, rows: pl.DataFrame, latest_ms: int) -> pl.DataFrame:
        faults: dict[int, str] = {}

        def attempt(doubtful: pl.DataFrame, name: str, read: Callable[[Any], Any], kind: Any) -> pl.Series:
            results, causes = _each_distinct(doubtful[name], read, kind)
            if causes:
                for line, value in doubtful.filter(results.is_null()).select(LINE, name).iter_rows():
                    faults.setdefault(line, causes[value])
            return results

        for name in {"user", "id"}.intersection(rows.columns):
            cell = pl.col(name)
            doubtful = cell.str.contains(ROUNDED) | (cell.str.len_bytes() > MAX_ID_LENGTH)
            attempt(rows.filter(doubtful.fill_null(name == "user")), name, exact_id, pl.String)

        times = self._clock.read_common(rows["timestamp"], latest_ms)
        unread = times.is_null() if self._needs_time else times.is_null() & rows["timestamp"].is_not_null()
        if unread.any():
            late = attempt(rows.filter(unread), "timestamp", lambda cell: self._clock.read(cell, latest_ms), pl.Int64)
            times = times.scatter(unread.arg_true(), late)

        readers = {"hashtag": topics.single_in, "hashtags": topics.listed_in}
        sources = {name: read for name, read in readers.items() if name in rows.columns} or {"text": self._in_text}
        first, *second = (attempt(rows, name, _joined(read), pl.String) for name, read in sources.items())
        hashtags = _split(first) if not second else _split(first + _JOIN + second[0]).list.unique(maintain_order=True)

        posts = rows.with_columns(time=times, hashtags=hashtags).rename({"id": "post"}, strict=False)
        for line, cause in sorted(faults.items()):
            self._reject(line, cause)
        return self._in_schema(posts.filter(~pl.col(LINE).is_in(list(faults))) if faults else posts)

    def _in_schema(self, posts: pl.DataFrame) -> pl.DataFrame:
        schema = dict(list(POST_SCHEMA.items())[: None if self._detailed else POST_SCHEMA.names().index("text")])
        posts = posts.with_columns(pl.lit(None, pl.String).alias(name) for name in schema if name not in posts.columns)
        if self._detailed:
            mentions, _ = _each_distinct(posts["text"], _mentions, pl.String)
            marked = ~pl.col("repost").str.to_lowercase().is_in(NOT_REPOSTS)
            repost = pl.coalesce(marked, pl.col("text").str.starts_with("RT @"), False)
            posts = posts.with_columns(repost=repost, mentions=_split(mentions))
        return posts.select(pl.col(name).cast(kind, strict=False) for name, kind in schema.items())


def _with_whole_times(rows: pl.DataFrame) -> pl.DataFrame:
    """Join a date and a time of day that have a column each."""
    if "timestamp" not in rows.columns:
        return rows.with_columns(timestamp=pl.lit(None, pl.String))
    if "day" not in rows.columns:
        return rows
    time = pl.col("timestamp")
    whole = pl.when(time.str.contains(r"^\d\d?:\d\d")).then(pl.col("day") + " " + time).otherwise(time)
    return rows.with_columns(timestamp=whole)


def _each_distinct(column: pl.Series, read: Callable[[Any], Any], kind: Any) -> tuple[pl.Series, dict[Any, str]]:
    """Call `read` once for each distinct cell. Where it raises, the result is null and the cause is kept."""
    distinct, results, causes = column.unique(), [], {}
    for cell in distinct.to_list():
        try:
            results.append(read(cell))
        except ValueError as error:
            results.append(None)
            causes[cell] = str(error)
    table = pl.DataFrame({"cell": distinct, "result": pl.Series(results, dtype=kind)})
    joined = column.to_frame("cell").join(table, "cell", "left", nulls_equal=True, maintain_order="left")
    return joined["result"], causes


def _joined(read: Callable[[str], list[str]]) -> Callable[[str | None], str]:
    # Polars takes strings from Python many times faster than lists.
    return lambda cell: _JOIN.join(topics.adopted(read(cell))) if cell else ""


def _mentions(text: str | None) -> str:
    return _JOIN.join(f"@{handle}" for handle in topics.mentions_in(text or ""))


def _split(joined: pl.Series) -> pl.Series:
    return joined.str.extract_all(f"[^{_JOIN}]+")

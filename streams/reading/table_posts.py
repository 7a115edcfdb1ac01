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
from streams.reading.posts import MANGLED, MAX_ID_LENGTH, POST_SCHEMA, exact_id
from streams.reading.rows import LINE, ParquetRows, Reject, text_rows
from streams.reading.sources import Source
from streams.reading.times import Clock

EXPECTED = "a table with columns for user, timestamp, and hashtag, hashtags or text"
MAX_UNDECIDED_ROWS = 2_000_000

_FLAGS = {"user": "--user-field", "timestamp": "--time-field", "hashtag or text": "--hashtag-field or --text-field"}
_IN_TEXT = {
    "hashtag": ("[#＃]", topics.hashtags_in),
    "url": ("://", topics.urls_in),
    "mention": ("[@＠]", topics.mentions_in),
}
_FORMATS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars", " ": "space-separated table"}
_FOR_ADOPTIONS = {"user", "timestamp", "day", "hashtag", "hashtags", "id", "handle", "platform"}
_JOIN = "\x1f"


class PostTable:
    """`detailed` adds text and profiles to the columns that adoptions need."""

    def __init__(self, source: Source, options: ReadOptions, reject: Reject, detailed: bool, needs_time: bool) -> None:
        self._name, self._reject = source.name, reject
        self._detailed, self._needs_time = detailed, needs_time
        self._clock = Clock(options)
        self._sign, self._in_text = _IN_TEXT[options.topic_kind]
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
            known = self._clock.settled
            news = self._clock.learn(batch["timestamp"])
            doubt = news if known != self._clock.settled else doubt or news
            if not doubt:
                yield from (self._convert(rows, latest_ms) for rows in waiting)
                waiting.clear()
            elif sum(map(len, waiting)) > MAX_UNDECIDED_ROWS:
                break
        if doubt:
            raise UptakeError(f"{self._name}: {doubt}")

    def _convert(self, rows: pl.DataFrame, latest_ms: int) -> pl.DataFrame:
        cells = _Cells(rows)
        for name in sorted({"user", "id"}.intersection(rows.columns), reverse=True):
            doubtful = rows[name].str.contains(rf"{MANGLED}|\.0$") | (rows[name].str.len_bytes() > MAX_ID_LENGTH)
            rows = rows.with_columns(cells.amend(rows[name], doubtful.fill_null(name == "user"), name, exact_id))

        times = self._clock.read_common(rows["timestamp"], latest_ms)
        unread = times.is_null() if self._needs_time else times.is_null() & rows["timestamp"].is_not_null()
        times = cells.amend(times, unread, "timestamp", lambda cell: self._clock.read(cell, latest_ms))

        posts = rows.with_columns(time=times, hashtags=self._topics(cells)).rename({"id": "post"}, strict=False)
        for line, cause in sorted(cells.faults.items()):
            self._reject(line, cause)
        return self._in_schema(posts.filter(~pl.col(LINE).is_in(list(cells.faults))) if cells.faults else posts)

    def _topics(self, cells: "_Cells") -> pl.Series:
        found = []
        for name, read in {"hashtag": topics.single_in, "hashtags": topics.listed_in}.items():
            if name in cells.rows.columns:
                column = cells.rows[name].fill_null("")
                is_word = column.str.contains(r"^[A-Za-z0-9_]*$") & ~column.is_in(topics.MISSING)
                doubtful = ~is_word | (column.str.len_bytes() > topics.MAX_TOPIC_LENGTH)
                found.append(cells.amend(column.str.to_lowercase(), doubtful, name, _adopted(read)))
        if len(found) == 2:
            return _split((found[0] + _JOIN + found[1]).str.strip_chars(_JOIN)).list.unique(maintain_order=True)
        return _split(found[0]) if found else cells.search_text(self._sign, _adopted(self._in_text))

    def _in_schema(self, posts: pl.DataFrame) -> pl.DataFrame:
        schema = dict(list(POST_SCHEMA.items())[: None if self._detailed else POST_SCHEMA.names().index("text")])
        posts = posts.with_columns(pl.lit(None, pl.String).alias(name) for name in schema if name not in posts.columns)
        if self._detailed:
            mentions = _Cells(posts).search_text(_IN_TEXT["mention"][0], _mentions)
            marked = ~pl.col("repost").str.to_lowercase().is_in(NOT_REPOSTS)
            repost = pl.coalesce(marked, pl.col("text").str.starts_with("RT @"), False)
            posts = posts.with_columns(repost=repost, mentions=mentions)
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


class _Cells:
    """Hands the few cells that whole-column operations cannot vouch for to the code that reads JSON's values."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self.rows = rows
        self.faults: dict[int, str] = {}

    def amend(self, results: pl.Series, doubtful: pl.Series, name: str, read: Callable[[Any], Any]) -> pl.Series:
        """Replace the doubtful results by reading their cells in column `name`, each distinct cell once."""
        if not doubtful.any():
            return results
        cells = self.rows[name].filter(doubtful).to_list()
        values, causes = dict.fromkeys(cells), {}
        for cell in values:
            try:
                values[cell] = read(cell)
            except ValueError as error:
                causes[cell] = str(error)
        if causes:
            lines = self.rows[LINE].filter(doubtful)
            self.faults = {
                line: causes[cell] for line, cell in zip(lines, cells, strict=True) if cell in causes
            } | self.faults
        return results.clone().scatter(
            doubtful.arg_true(), pl.Series([values[cell] for cell in cells], dtype=results.dtype)
        )

    def search_text(self, sign: str, read: Callable[[str], str]) -> pl.Series:
        nothing = pl.repeat("", self.rows.height, eager=True)
        return _split(self.amend(nothing, self.rows["text"].str.contains(sign).fill_null(False), "text", read))


# Lists travel as joined strings, which Polars takes from Python many times faster.
def _adopted(read: Callable[[str], list[str]]) -> Callable[[str], str]:
    return lambda cell: _JOIN.join(topics.adopted(read(cell)))


def _mentions(text: str) -> str:
    return _JOIN.join(f"@{handle}" for handle in topics.mentions_in(text))


def _split(joined: pl.Series) -> pl.Series:
    return joined.replace("", None).str.split(_JOIN).fill_null([])

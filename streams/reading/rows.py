"""The rows of a CSV, TSV or Parquet file, in batches of strings that remember their line."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TextIO

import polars as pl

from streams.errors import UptakeError
from streams.reading.headers import COMMENTS, Layout
from streams.reading.sources import BLOCK_BYTES, MAX_RECORD_BYTES, NOT_UTF8, TOO_LARGE, Source

Reject = Callable[[int, str], None]
"""Told the line and the cause of each row that cannot be read."""

LINE = "__line__"
NEEDS_GUARD = r"(?:'*[=+\-@\s]|(?s:.*)\s$)"
"""Text that a spreadsheet would run as a formula, or that we would trim. It is written after an apostrophe."""

_UNDECODED = re.compile("[\udc80-\udcff]")


def text_rows(source: Source, layout: Layout, wanted: Mapping[str, int], reject: Reject) -> Iterator[pl.DataFrame]:
    """Batches with `LINE` and a column for each of `wanted`, which maps names to positions."""
    text = source.text()
    done = sum(1 for _ in islice(text, layout.skip))
    while block := text.read(BLOCK_BYTES):
        block += _next_line(text)
        if source.damage:  # Half a row would pass for a whole one.
            block = block[: max(block.rfind("\n"), block.rfind("\r")) + 1]
        if (cells := _regular_block(block, layout, done)) is not None:
            done += cells.height
        else:
            lines = io.StringIO(block, newline="").readlines()
            cells = _irregular_block(lines, text, layout, done, reject)
            done += len(lines)
        yield _tidy(cells, wanted, layout)


def _next_line(text: TextIO) -> str:
    """One line. Of an endless one, just enough to show that it is too long."""
    line = rest = text.readline(MAX_RECORD_BYTES + 1)
    while len(rest) > MAX_RECORD_BYTES and not rest.endswith(("\n", "\r")):
        rest = text.readline(MAX_RECORD_BYTES + 1)
    return line


def _schema(layout: Layout) -> dict[str, type[pl.String]]:
    return {str(position): pl.String for position in range(len(layout.columns))}


def _regular_block(block: str, layout: Layout, done: int) -> pl.DataFrame | None:
    """Polars is fast but cannot name a bad line, so it gets only blocks in which each line is one sound row."""
    separator = layout.separator
    if not layout.has_header and any(mark in block for mark in COMMENTS):
        return None
    if separator == " " and ("  " in block or "\n " in block or block.startswith(" ")):
        return None
    if len(block) > MAX_RECORD_BYTES or ("\r" in block and block.count("\r") != block.count("\r\n")):
        return None
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{separator}]*)'
    try:
        if '"' in block and not pl.Series([block]).str.contains(rf"^{cell}(?:(?:[{separator}]|\r?\n){cell})*$").item():
            return None
        schema = _schema(layout)
        # The header that is put in front fixes the width, whatever the first row holds.
        cells = pl.read_csv(f"{separator.join(schema)}\n{block}".encode(), separator=separator, schema=schema)
    except (pl.exceptions.PolarsError, UnicodeEncodeError):
        return None
    if cells.height != block.count("\n") + (not block.endswith("\n")):
        return None
    return cells.with_row_index(LINE, done + 1)


def _irregular_block(lines: list[str], text: TextIO, layout: Layout, done: int, reject: Reject) -> pl.DataFrame:
    """Read row by row. A quoted cell that runs past the block extends `lines` from `text`."""
    position, end, width = 0, len(lines), len(layout.columns)

    def feed() -> Iterator[str]:
        nonlocal position
        while True:
            if position == len(lines):
                if not (line := _next_line(text)):
                    return
                lines.append(line)
            position += 1
            yield lines[position - 1]

    def start_reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=layout.separator, skipinitialspace=True, strict=True)

    reader, rows = start_reader(), []
    while position < end:
        first, fault = position, ""
        if not layout.has_header and lines[first].startswith(COMMENTS):
            position += 1
            continue
        try:
            row = next(reader)
        except csv.Error as error:
            # A stray quote swallows the lines after it: go back for them.
            position, end, reader = first + 1, len(lines), start_reader()
            row = lines[first].rstrip("\r\n").split(layout.separator)
            # Tab-separated files often quote nothing, so there a quote can be mere text.
            if layout.separator != "\t" or len(row) != width:
                fault = f"a quote is left open, or a cell is too long ({error})"
        if len(lines[first]) > MAX_RECORD_BYTES:
            fault = TOO_LARGE
        elif not fault and len(row) > width and "".join(row[width:]).strip():
            fault = f"the row has more cells than the table has columns ({len(row)} for {width})"
        elif _UNDECODED.search("".join(row)):
            fault = NOT_UTF8
        if fault:
            reject(done + first + 1, fault)
        else:
            rows.append((done + first + 1, *row[:width], *[None] * (width - len(row))))
    return pl.DataFrame(rows, {LINE: pl.UInt32, **_schema(layout)}, orient="row")


def _tidy(cells: pl.DataFrame, wanted: Mapping[str, int], layout: Layout) -> pl.DataFrame:
    """Name and trim the wanted columns, and drop empty rows and the headers of files that were joined end to end."""
    columns = (_trimmed(cells[str(position)]).alias(name) for name, position in wanted.items())
    frame = pl.DataFrame([cells[LINE], *columns])
    keep = pl.any_horizontal(pl.exclude(LINE).is_not_null())
    if layout.has_header and len(wanted) > 2:
        keep &= pl.any_horizontal(pl.col(name).ne_missing(layout.columns[at]) for name, at in wanted.items())
    return frame.filter(keep)


def _trimmed(column: pl.Series) -> pl.Series:
    trimmed = column.str.strip_chars()
    if column.str.starts_with("'").any():
        guarded = column.str.contains(f"^'{NEEDS_GUARD}").fill_null(False)
        trimmed = column.str.slice(1).zip_with(guarded, trimmed)
    return trimmed.replace("", None) if (trimmed == "").any() else trimmed


class ParquetRows:
    """A Parquet file as strings. A struct's fields become dotted columns, and a list becomes words."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        # Parquet keeps its index at the end, so a pipe or a compressed copy has to be held whole.
        on_disk = source.name.lower().endswith((".parquet", ".pq")) and Path(source.name).is_file()
        try:
            self._scan = pl.scan_parquet(source.name if on_disk else source.stream.read(), glob=False)
            self._cells = dict(self._flatten(self._scan.collect_schema()))
        except pl.exceptions.PolarsError as error:
            raise self._damaged(error) from None
        self.columns = list(self._cells)

    def batches(self, wanted: Mapping[str, int]) -> Iterator[pl.DataFrame]:
        cells = {name: self._cells[self.columns[position]].replace("", None) for name, position in wanted.items()}
        try:
            yield from self._scan.select(**cells).with_row_index(LINE, 1).collect_batches(chunk_size=1 << 17)
        except pl.exceptions.PolarsError as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> UptakeError:
        return UptakeError(f"{self._name} cannot be read as Parquet: {error}")

    def _flatten(self, schema: Mapping, parent: pl.Expr | None = None, path: str = "") -> Iterator[tuple[str, pl.Expr]]:
        for name, kind in schema.items():
            cell = pl.col(name) if parent is None else parent.struct.field(name)
            if isinstance(kind, pl.Struct):
                yield from self._flatten(kind.to_schema(), cell, f"{path}{name}.")
            elif isinstance(kind, pl.List) and not kind.inner.is_nested():
                yield path + name, cell.cast(pl.List(pl.String)).list.join(" ")
            elif not kind.is_nested():
                yield path + name, cell.cast(pl.String)

"""Read and write the tables that commands take: edge lists, labels, profiles, anchors and lists of users."""

import contextlib
import re
from pathlib import Path
from types import MappingProxyType
from typing import Any, NoReturn

import polars as pl

from streams.errors import UptakeError
from streams.outputs import replacing
from streams.reading.headers import COMMENTS, Layout, Names, find_bare_list, find_header, first_line, match_columns
from streams.reading.posts import MANGLED, mangled_id
from streams.reading.rows import LINE, NEEDS_GUARD, ParquetRows, text_rows
from streams.reading.sources import Source, open_source


def read_table(
    path: Path | str, required: Names, optional: Names = MappingProxyType({}), *, rest: bool = False
) -> pl.DataFrame:
    """Read a CSV, TSV or Parquet file, or a list with no header, as exact strings under our column names.

    `required` and `optional` map our name for a column to its usual names. An optional column that the file lacks
    is left out, and `rest` keeps all other columns under their own names. Empty cells are null. Any bad row, such as
    one whose first required column is empty, raises an `UptakeError` that names its line.
    """
    names = {ours: [*usual, ours] for ours, usual in {**required, **optional}.items()}
    with open_source(path) as source:

        def refuse(line: int, cause: str) -> NoReturn:
            raise UptakeError(f"{source.name}, line {line}: {cause.removesuffix(', or name its --encoding')}")

        if source.is_parquet:
            parquet = ParquetRows(source)
            wanted = _choose(source, parquet.columns, names, required, rest)
            batches = parquet.batches(wanted)
        else:
            layout = _layout(source, names, required)
            wanted = _choose(source, layout.columns, names, required, rest)
            batches = text_rows(source, layout, wanted, refuse)
        table = pl.concat([pl.DataFrame(schema={LINE: pl.UInt32, **dict.fromkeys(wanted, pl.String)}), *batches])
        if source.damage:
            raise UptakeError(f"{source.name}: {source.damage}")

    for name in list(required)[:1]:
        for (line,) in table.filter(pl.col(name).is_null()).select(LINE).head(1).rows():
            refuse(line, f"the row has no {name}")
    for name in required.keys() - {"text"}:
        for line, value in table.filter(pl.col(name).str.contains(MANGLED)).select(LINE, name).head(1).rows():
            refuse(line, mangled_id(value))
    return table.drop(LINE)


def _layout(source: Source, names: Names, required: Names) -> Layout:
    opening = source.opening()
    if not opening.strip():
        raise UptakeError(f"{source.name} is empty; expected a table with the columns {', '.join(required)}")
    header = find_header(opening, lambda cells: len(match_columns(cells, names)))
    if header and len(header.columns) == 1 and _follows_a_value(opening, header):
        header = None
    if header and required.keys() <= match_columns(header.columns, names).keys():
        return header
    # Part of a header on the first line is a header; further down, it is a value that happens to be a column's name.
    if header and header.skip == 1:
        return header
    bare = find_bare_list(opening, list(names), len(required))
    return bare or header or Layout([first_line(opening)], ",", 1)


def _follows_a_value(opening: str, header: Layout) -> bool:
    """In a single column, a user who is called `user` must not turn the lines above into a title."""
    above = ["", *opening.splitlines()][header.skip - 1].strip()
    return bool(above) and not above.startswith(COMMENTS)


def _choose(source: Source, columns: list[str], names: Names, required: Names, rest: bool) -> dict[str, int]:
    wanted = match_columns(columns, names)
    if missing := [ours for ours in required if ours not in wanted]:
        expected = "; ".join(f"{ours} (named {' or '.join(dict.fromkeys(names[ours]))})" for ours in missing)
        raise UptakeError(f"{source.name} has no column for {expected}. It has: {', '.join(columns)[:300]}")
    for position, column in enumerate(columns if rest else ()):
        if column and position not in wanted.values():
            wanted[f"{column}_{position + 1}" if column in wanted else column] = position
    return wanted


def write_table(frame: pl.DataFrame, path: Path | str) -> None:
    """Write CSV, TSV or Parquet, as the suffix says; text may add `.gz` or `.zst`. `-` is standard output."""
    with TableWriter(path) as writer:
        writer.write(frame)


class TableWriter:
    """Writes a table batch by batch. The file takes its name only once it is whole."""

    def __init__(self, path: Path | str) -> None:
        self._path = Path(path)
        kind = re.search(r"\.(tsv|tab|parquet|pq)(\.\w+)?$", self._path.name.lower())
        self._parquet = bool(kind) and kind[1] in ("parquet", "pq")  # type: ignore[index]
        self._separator = "\t" if kind else ","
        self._output = replacing(self._path)
        self._batches: list[pl.DataFrame] = []
        self._started = False

    def __enter__(self) -> "TableWriter":
        self._file = self._output.__enter__()
        return self

    def write(self, frame: pl.DataFrame) -> None:
        if self._parquet:
            self._batches.append(frame)
            return
        text = pl.col(pl.String)
        risky = text.str.contains(f"^{NEEDS_GUARD}") & ~text.str.contains(r"^-\d+(\.\d+)?$")
        guarded = frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())
        self._file.write(guarded.write_csv(separator=self._separator, include_header=not self._started).encode())
        self._started = True

    def __exit__(self, *failure: Any) -> None:
        if self._batches and not any(failure):
            with contextlib.ExitStack() as closing:
                closing.push(self._output)
                pl.concat(self._batches).write_parquet(self._file)
        else:
            self._output.__exit__(*failure)

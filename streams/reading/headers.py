"""Find a table's header among its first lines, and our columns in the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

Names = Mapping[str, Sequence[str]]
"""Our name for each column, and the names that it usually goes by, best first."""

SEPARATORS = ",\t;| "
COMMENTS = ("#", "%")
SEARCHED_LINES = 100


@dataclass(frozen=True)
class Layout:
    """How a text table is laid out. `skip` counts the lines before its first row of data."""

    columns: list[str]
    separator: str
    skip: int
    has_header: bool = True


def plain_name(name: str) -> str:
    """`User ID`, `user_id` and `userId` are one name."""
    return re.sub(r"[\W_]+", "", name).casefold()


def match_columns(columns: Sequence[str], names: Names) -> dict[str, int]:
    """The position of each of our columns that is present. No column serves twice."""
    plain = [plain_name(column) for column in columns]
    found: dict[str, int] = {}
    for ours, usual in names.items():
        exact_first = (
            position
            for name in usual
            for spelled, wanted in ((columns, name), (plain, plain_name(name)))
            for position, column in enumerate(spelled)
            if column == wanted and position not in found.values()
        )
        if (position := next(exact_first, None)) is not None:
            found[ours] = position
    return found


def find_header(opening: str, score: Callable[[list[str]], int]) -> Layout | None:
    """The line and separator whose cells score highest, the earliest among equals. None if nothing scores."""
    best, layout = 0, None
    for number, line in _first_lines(opening):
        for separator in SEPARATORS:
            cells = _split(line.lstrip("#% "), separator)
            # Split at spaces, a title or a comment would pass for a header by mentioning a column.
            if separator == " " and (line.startswith(COMMENTS) or 2 * score(cells) <= len(cells)):
                continue
            if (points := score(cells)) > best:
                best, layout = points, Layout(cells, separator, number)
    return layout


def find_bare_list(opening: str, names: Sequence[str], at_least: int) -> Layout | None:
    """Lay out a list with no header, such as SNAP's edge lists, giving its columns `names` in order.

    An unfamiliar header must not pass for data, so the first row has to hold a number or a value that comes again.
    """
    lines = [line for _, line in _first_lines(opening, None) if not line.startswith(COMMENTS)]
    if not lines:
        return None
    separator = next((separator for separator in SEPARATORS if separator in lines[0].strip()), ",")
    first, *others = (_split(line, separator) for line in lines)
    later = {cell for row in others for cell in row}
    is_data = any(cell in later or cell.isdigit() for cell in first if cell)
    if len(first) < at_least or not (is_data or len(first) == 1):
        return None
    return Layout([*names, *[""] * len(first)][: len(first)], separator, 0, has_header=False)


def first_line(opening: str) -> str:
    """For messages: what stood where a header was expected."""
    return next((line.strip()[:200] for _, line in _first_lines(opening)), "")


def _first_lines(opening: str, limit: int | None = SEARCHED_LINES) -> Iterator[tuple[int, str]]:
    lines = enumerate(islice(io.StringIO(opening, newline=None), limit), 1)
    return ((number, line) for number, line in lines if line.strip())


def _split(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()].strip(" \n")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]

"""Messages and tables for people. Users' text is never taken for markup."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from streams.errors import UptakeError
from streams.reading.summary import printable


def say(message: str) -> None:
    lines = "\n".join(map(printable, message.split("\n")))
    Console(stderr=True, markup=False, emoji=False, highlight=False).print(lines, soft_wrap=True)


def show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for position, name in enumerate(header):
        table.add_column(printable(name), justify="right" if position else "left")
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


@contextlib.contextmanager
def explained(subject: object) -> Iterator[None]:
    """The models raise `ValueError` for data they cannot use, which is the user's to fix."""
    try:
        yield
    except ValueError as error:
        raise UptakeError(printable(f"{subject}: {error}")) from None

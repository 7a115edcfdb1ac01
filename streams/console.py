"""Messages, tables and progress bars for people. Users' text is never taken for markup."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from streams.wording import printable

if TYPE_CHECKING:
    from streams.reading.summary import Summary

_console = functools.partial(Console, markup=False, emoji=False, highlight=False)


def say(message: object, *, stderr: bool = True) -> None:
    lines = "\n".join(map(printable, str(message).split("\n")))
    _console(stderr=stderr).print(lines, soft_wrap=True)


def show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for position, name in enumerate(header):
        table.add_column(printable(name), justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    _console().print(table)


@contextlib.contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A bar in a terminal, and a function that changes its `description`, `total` or `completed`, or its `advance`."""
    hidden = not sys.stderr.isatty()
    with Progress(console=_console(stderr=True), transient=True, disable=hidden, redirect_stdout=False) as bar:
        yield functools.partial(bar.update, bar.add_task(description, total=total))


@contextlib.contextmanager
def reading_progress(delivering: str) -> Iterator["Summary"]:
    """A summary for the readers to fill, which moves a progress bar as they do."""
    from streams.reading.summary import Summary

    with progress("Reading") as update:

        def note(stage: str, done: int, total: int) -> None:
            update(description="Reading" if stage == "reading" else delivering, completed=done, total=total or None)

        yield Summary(on_progress=note)

"""What commands say on standard error: logs and progress."""

import contextlib
import logging
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import structlog

if TYPE_CHECKING:
    from streams.reading.summary import Summary


def start_logging(level: int = logging.INFO) -> None:
    """A line of JSON per event, or plain text for a terminal."""
    render = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )


@contextlib.contextmanager
def reading_progress(delivering: str) -> Iterator["Summary"]:
    """A summary for the readers to fill, which moves a progress bar as they do."""
    from rich.console import Console
    from rich.progress import Progress

    from streams.reading.summary import Summary

    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty(), redirect_stdout=False
    ) as bar:
        task = bar.add_task("Reading", total=None)

        def show(stage: str, done: int, total: int) -> None:
            bar.update(
                task, description="Reading" if stage == "reading" else delivering, completed=done, total=total or None
            )

        yield Summary(on_progress=show)

"""When the service checkpoints, and in what steps."""

import time
from collections.abc import Callable
from datetime import timedelta

import structlog

from streams.kafka.clients import Sender
from streams.service.metrics import EngineMetrics
from streams.state.checkpoint import Progress
from streams.state.folder import StateFolder

log = structlog.get_logger()

LONGEST_ERASURE_WAIT = 600.0
"""Purging a large state holds up scoring, so erasures are gathered for up to this many seconds."""


class Checkpointing:
    def __init__(
        self,
        folder: StateFolder,
        progress: Progress,
        sender: Sender,
        every: timedelta,
        metrics: EngineMetrics,
        commit: Callable[[int], None],
    ) -> None:
        self._folder, self._progress, self._sender = folder, progress, sender
        self._metrics, self._commit = metrics, commit
        self._every = every.total_seconds()
        self._next = time.monotonic() + self._every
        self._next_purge = 0.0
        self._purged = False
        self._writing: tuple[float, int] | None = None  # when the checkpoint under way began, and its offset
        metrics.checkpoint_time.set_to_current_time()

    def advance(self) -> None:
        """Call it between records of the log."""
        now = time.monotonic()
        if self._writing:
            # 3. Put the file in place. A crash before this falls back on the previous checkpoint.
            if self._folder.finish_saving(alone=self._purged):
                self._done(*self._writing)
            return
        if now >= self._next_purge:
            self._purge()
        if now >= self._next or self._purged:
            # 1. Wait until Kafka has every prediction so far. A crash here repeats them, with the same ids.
            self._sender.flush()
            # 2. Write from a copy of this process. A crash leaves a partial file, which the next start removes.
            self._folder.start_saving(self._progress)
            self._writing = now, self._offset()
            self._metrics.checkpoint_pause.set(time.monotonic() - now)

    def last(self) -> None:
        began = time.monotonic()
        self._purge()
        self._sender.flush()
        self._folder.save(self._progress, alone=self._purged)
        self._done(began, self._offset())

    def _purge(self) -> None:
        if count := len(self._progress.engine.erasing):
            began = time.monotonic()
            self._purged |= self._progress.engine.purge()
            self._next_purge = began + min(200 * (time.monotonic() - began), LONGEST_ERASURE_WAIT)
            log.info("erased users purged", users=count)

    def _offset(self) -> int:
        assert self._progress.log
        return self._progress.log.offset

    def _done(self, began: float, offset: int) -> None:
        # 4. Commit the offset, for tools that watch lag. A crash here costs nothing: the checkpoint's offset counts.
        self._commit(offset)
        took = time.monotonic() - began
        self._writing, self._purged, self._next = None, False, began + max(self._every, 10 * took)
        self._next_purge = max(self._next_purge, began + min(10 * took, LONGEST_ERASURE_WAIT))
        self._metrics.checkpoint_took.set(took)
        self._metrics.checkpoint_time.set(time.time() - took)
        log.info("checkpoint written", offset=offset, seconds=round(took, 2))

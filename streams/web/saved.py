"""A state folder as the server's backend."""

import asyncio
import signal
from collections.abc import Callable
from pathlib import Path

import structlog

from models.engine.engine import Engine
from models.insight.cascade import latest_grades
from streams.errors import UptakeError
from streams.service.grading import WINDOW, Grading
from streams.service.metrics import EngineMetrics, new_registry
from streams.state.folder import open_state
from streams.web.backend import Answer
from streams.web.server import serving
from streams.web.settings import WebSettings

log = structlog.get_logger()

LOOK_EVERY = 1.0


class Saved:
    """Answers from the latest checkpoint. It follows the folder, so a user who is erased there goes from here too."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.registry = folder, new_registry()
        self._metrics = EngineMetrics(self.registry)
        self._seen, self._problem = self._checkpoints(), ""
        self._engine: Engine | None = self._load()

    def unhealthy(self) -> str | None:
        return None

    def unready(self) -> str | None:
        return None if self._engine else self._problem

    async def ask(self, question: Callable[[Engine], Answer]) -> Answer:
        if self._engine is None:
            raise UptakeError(self._problem)
        return question(self._engine)

    async def refresh(self) -> None:
        if (found := self._checkpoints()) != self._seen:
            self._seen = found
            try:
                self._engine = await asyncio.to_thread(self._load)
            except (UptakeError, OSError) as error:
                log.warning("cannot load the state", cause=str(error))
                self._engine, self._problem = None, "the saved state can no longer be read"

    def _checkpoints(self) -> set[Path]:
        return set(self._folder.glob("checkpoint-*"))

    def _load(self) -> Engine:
        engine = open_state(self._folder)
        self._metrics.users.set(len(engine.users))
        self._metrics.cascades.set(len(engine.hashtags))
        self._metrics.graded.reset()
        Grading(self._metrics).add(latest_grades(engine, WINDOW))
        return engine


async def serve_saved(folder: Path, settings: WebSettings) -> None:
    """Until a signal."""
    backend, stopping = Saved(folder), asyncio.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, stopping.set)
    async with serving(backend, settings, saved=True):
        log.info("serving", state=str(folder), url=settings.url)
        while not stopping.is_set():
            await backend.refresh()
            await asyncio.sleep(LOOK_EVERY)

"""Puts questions to the engine at a pace that leaves the stream most of its time."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable

from models.engine import queries
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from streams.web.backend import Answer, Backend
from streams.web.refusals import Refusal

MOST_WAITING = 32
AT_ONCE = 4
"""How many questions may share one pause of the stream."""
SHARE, BURST = 0.25, 2.0
"""Questions get this share of one core. They can save it up for this many seconds."""
PATIENCE = 5.0


class Asker:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._engine: Engine | None = None
        self._compiled, self._waiting, self._turns = False, 0, asyncio.Semaphore(AT_ONCE)
        self._paid_until = 0.0

    async def compile(self) -> None:
        """Compile the query kernel on a spare engine, while the backend loads its own. Intake alone never has one."""
        while not self._has_engine():
            if self._backend.unready() is None:
                return
            await asyncio.sleep(0.02)
        await asyncio.to_thread(_rehearse)
        self._compiled = True

    def unready(self) -> str | None:
        return self._backend.unready() or ("starting" if not self._compiled and self._has_engine() else None)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Hold this around the questions of one request."""
        if not self._compiled and self._has_engine():
            raise Refusal(503, "the engine is not running yet")
        if self._waiting >= MOST_WAITING:
            raise Refusal(429, f"{MOST_WAITING} queries are waiting already; try again shortly")
        self._waiting += 1
        try:
            async with asyncio.timeout(PATIENCE), self._turns:
                await asyncio.sleep(self._paid_until - time.monotonic())
                yield
        except TimeoutError:
            raise Refusal(503, f"the engine had no pause for {PATIENCE:.0f} seconds; try again shortly") from None
        finally:
            self._waiting -= 1

    async def ask(self, question: Callable[[Engine], Answer]) -> Answer:
        """Call this while the engine stands still."""

        def put(engine: Engine) -> Answer:
            self._engine = engine
            return self._charged(question, engine)

        return await self._backend.ask(put)

    async def survey(self, scan: Callable[[Engine], Answer]) -> Answer:
        """Call this in another thread, while the engine goes on."""
        engine = self._engine or await self.ask(lambda engine: engine)
        return await asyncio.to_thread(self._charged, scan, engine)

    def _charged(self, work: Callable[[Engine], Answer], engine: Engine) -> Answer:
        began = time.thread_time()
        try:
            return work(engine)
        finally:
            owed = (time.thread_time() - began) / SHARE
            self._paid_until = max(self._paid_until, time.monotonic() - BURST) + owed

    def _has_engine(self) -> bool:
        return self._backend.registry.get_sample_value("uptake_users") is not None


def _rehearse() -> None:
    queries.for_adopters(Engine(EngineSettings(memory_gb=0.001, indexed_users=2, open_predictions=1)), [""])

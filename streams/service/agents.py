"""Runs each stage as a Faust agent.

Faust supervises the agents and bounds their channels, but confluent-kafka does the talking to Kafka: it reads a batch
in about the time that Faust's own consumer takes over a record. Both block, so each stage has two threads, and the
event loop stays free to answer HTTP.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterable, Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, Protocol

import faust
import mode

from streams.kafka.cluster import Topic

QUEUED = 4
"""How many batches a stage may fetch ahead. Beyond that, a burst waits in Kafka."""


class Stage(Protocol):
    name: str
    topics: dict[str, Topic]

    def fetch(self) -> Any:
        """Wait briefly for a batch, and return it or None."""

    def handle(self, batch: Any, stopping: Event) -> None:
        """It may return early once `stopping` is set, if `close` can save what is left."""

    def unready(self) -> str | None:
        """Why it is not fit for use, if it is not."""

    def close(self, *, cleanly: bool) -> None: ...


class App(faust.App):
    class BootStrategy(faust.app.BootStrategy):
        enable_kafka = enable_web = enable_sensors = False

    def __init__(self, name: str) -> None:
        super().__init__(name, agent_supervisor=mode.CrashingSupervisor, loop=asyncio.get_running_loop())
        self.flow_control.resume()
        for library in ("faust", "mode"):  # a failure is reported once, by the service
            logging.getLogger(library).setLevel(logging.CRITICAL)

    async def on_first_start(self) -> None:
        """There are no tables, so no folders to make for them."""

    async def _wait_for_table_recovery_completed(self) -> bool:
        return False


class Runner:
    """Feeds one stage's agent, and calls `fail` with whatever stops it."""

    def __init__(self, app: App, stage: Stage, fail: Callable[[BaseException], None]) -> None:
        self.stage, self._fail = stage, fail
        self.handler, self._fetcher = (ThreadPoolExecutor(1, f"{stage.name}-{job}") for job in ("handle", "fetch"))
        self.handled_at = time.monotonic()
        self._stopping, self._sound = Event(), True
        self._channel = app.channel(maxsize=QUEUED)
        app.agent(self._channel, name=stage.name)(self._agent())
        self._feeding = asyncio.create_task(self._feed())

    async def stop(self) -> None:
        """Batches that were fetched ahead are read again at the next start."""
        self._stopping.set()
        self._feeding.cancel()
        await asyncio.wrap_future(self._fetcher.submit(lambda: None))
        await asyncio.wrap_future(self.handler.submit(lambda: self.stage.close(cleanly=self._sound)))

    async def _feed(self) -> None:
        try:
            while True:
                if (batch := await asyncio.wrap_future(self._fetcher.submit(self.stage.fetch))) is not None:
                    await self._channel.put(batch)
        except Exception as error:
            self._fail(error)

    def _agent(self) -> Callable[[AsyncIterable[Any]], Any]:
        async def agent(batches: AsyncIterable[Any]) -> None:
            try:
                async for batch in batches:
                    await asyncio.wrap_future(self.handler.submit(self._handle, batch))
            except Exception as error:
                self._fail(error)

        return agent

    def _handle(self, batch: Any) -> None:
        if not self._stopping.is_set():
            self._sound = False  # a stage that fails midway must not save its state
            self.stage.handle(batch, self._stopping)
            self._sound, self.handled_at = True, time.monotonic()

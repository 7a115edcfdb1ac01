"""The running service: its start, its health and its end."""

import asyncio
import contextlib
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

import structlog
from confluent_kafka import KafkaException

from models.engine.settings import EngineSettings
from streams.errors import UptakeError
from streams.kafka.clients import OUTAGE
from streams.kafka.cluster import Cluster
from streams.kafka.settings import KafkaSettings
from streams.reading.options import ReadOptions
from streams.service.agents import App, Runner, Stage
from streams.service.metrics import EngineMetrics, IntakeMetrics, new_registry
from streams.service.settings import ServiceSettings
from streams.settings import Filters
from streams.web.server import serving
from streams.web.settings import WebSettings

if TYPE_CHECKING:
    from models.engine.engine import Engine
    from streams.service.scoring import Scoring

log = structlog.get_logger()
Answer = TypeVar("Answer")

STALLED = 60.0
"""A stage that finishes nothing for this many seconds is unhealthy."""
GRACE = 9.0
"""Seconds from a signal to the exit, checkpoint or not."""
_CHECK_EVERY = 3.0


@dataclass
class Service:
    state: Path
    kafka: KafkaSettings
    service: ServiceSettings
    engine: EngineSettings
    reading: ReadOptions
    filters: Filters
    web: WebSettings
    connect: Callable[[KafkaSettings], Cluster] = Cluster

    def __post_init__(self) -> None:
        self.registry = new_registry()
        self.started, self._stopping = asyncio.Event(), asyncio.Event()
        self._runners: list[Runner] = []
        self._scoring: Scoring | None = None
        self._failure: BaseException | None = None
        self._unreachable = False

    def unhealthy(self) -> str | None:
        stalled = [runner.stage.name for runner in self._runners if time.monotonic() - runner.handled_at > STALLED]
        return f"{' and '.join(stalled)} made no progress for {STALLED:.0f} seconds" if stalled else None

    def unready(self) -> str | None:
        if not self.started.is_set() or self._stopping.is_set():
            return "stopping" if self._stopping.is_set() else "starting"
        if self._unreachable:
            return "Kafka does not answer"
        return self.unhealthy() or next(filter(None, (runner.stage.unready() for runner in self._runners)), None)

    async def ask(self, question: Callable[["Engine"], Answer]) -> Answer:
        """Call this on the engine in its own thread, between two slices of the stream."""
        if self._scoring is None or not self.started.is_set() or self._stopping.is_set():
            raise UptakeError(
                "this process has no engine" if self.service.role == "intake" else "the engine is not running yet"
            )
        answer = self._scoring.ask(question)
        self._runners[-1].handler.submit(self._scoring.answer)
        return await asyncio.wrap_future(answer)

    def stop(self, failure: BaseException | None = None) -> None:
        self._failure = self._failure or failure
        self._stopping.set()

    async def run(self) -> None:
        """Until a signal, `stop` or a failure, which it raises."""
        # The engine's thread needs the interpreter only briefly between kernels, and must not wait long for it.
        sys.setswitchinterval(0.0005)
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, self.stop)
        async with serving(self, self.web), contextlib.AsyncExitStack() as stack:
            app = App(self.kafka.name)
            starting, stopping = _in_daemon(lambda: self._stages(stack)), asyncio.create_task(self._stopping.wait())
            await asyncio.wait(list[asyncio.Future]([starting, stopping]), return_when=asyncio.FIRST_COMPLETED)
            if not starting.done():
                _leave(0)
            cluster, stages = starting.result()
            gc.freeze()  # so that collections, here and in a checkpoint's copy, pass over millions of names
            self._runners = [Runner(app, stage, self.stop) for stage in stages]
            await app.start()
            self.started.set()
            log.info("ready", role=self.service.role, broker=self.kafka.broker, port=self.web.port)
            watching = asyncio.create_task(self._watch(cluster))
            await stopping
            watching.cancel()
            await self._wind_down(app)
        if self._failure:
            raise self._failure

    def _stages(self, stack: contextlib.AsyncExitStack) -> tuple[Cluster, list[Stage]]:
        cluster, stages = self.connect(self.kafka), list[Stage]()
        if self.service.role != "intake":
            from streams.service.scoring import Scoring
            from streams.state.folder import StateFolder

            folder, metrics = stack.enter_context(StateFolder(self.state)), EngineMetrics(self.registry)
            log.info(
                "loading the engine; the first start after installing compiles it, which takes about half a minute"
            )
            self._scoring = Scoring(cluster, folder, self.service, self.engine, self.filters, metrics)
            stages.append(self._scoring)
        if self.service.role != "engine":
            from streams.service.intake import Intake

            stages.insert(0, Intake(cluster, self.service, self.reading, IntakeMetrics(self.registry)))
        return cluster, stages

    async def _watch(self, cluster: Cluster) -> None:
        """Stop if a topic is replaced or Kafka stays away, either of which a consumer would sit through in silence."""
        known = {name: topic for runner in self._runners for name, topic in runner.stage.topics.items()}
        answered_at = time.monotonic()
        while True:
            await asyncio.sleep(_CHECK_EVERY)
            try:
                found = await _in_daemon(lambda: cluster.describe(known))
            except UptakeError as error:
                return self.stop(error)
            except KafkaException:
                self._unreachable = True
                if time.monotonic() - answered_at > OUTAGE:
                    return self.stop(
                        UptakeError(
                            f"Kafka at {self.kafka.broker} has not answered for {OUTAGE} seconds; nothing is lost"
                        )
                    )
                continue
            self._unreachable, answered_at = False, time.monotonic()
            for name, topic in known.items():
                if name not in found or found[name].id != topic.id:
                    return self.stop(
                        UptakeError(
                            f"the topic {name} was deleted. Start again to go on with a new one, from its beginning."
                        )
                    )

    async def _wind_down(self, app: App) -> None:
        stopping = [asyncio.create_task(runner.stop()) for runner in self._runners]
        done, late = await asyncio.wait(stopping, timeout=GRACE)
        for task in done:
            self._failure = self._failure or task.exception()
        if late:
            log.warning("leaving without waiting longer; the next start resumes from the latest checkpoint")
            _leave(self._failure or 0)
        await app.stop()
        log.info("stopped")


def _in_daemon(work: Callable[[], Answer]) -> "asyncio.Future[Answer]":
    """Like `asyncio.to_thread`, but exiting does not wait for it."""
    result: Future[Answer] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)


def _leave(reason: BaseException | int) -> NoReturn:
    """Exit although a thread is stuck in a call. That is as safe as any crash."""
    if reason:
        print(f"uptake: {reason}", file=sys.stderr)
    sys.stderr.flush()
    os._exit(1 if reason else 0)

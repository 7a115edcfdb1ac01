"""Runs the service, the feed and the scoreboard together."""

import asyncio
import tempfile
import threading
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from models.engine.results import Outcome, Prediction
from models.engine.settings import EngineSettings
from streams.demo.broker import EmbeddedBroker, EmbeddedCluster, feed
from streams.demo.scoreboard import Scoreboard, show
from streams.kafka.following import follow
from streams.service.service import Service
from streams.service.settings import DEFAULT_SERVICE
from streams.settings import DEFAULT_READING, NO_FILTERS
from streams.web.settings import WebSettings

ENGINE = EngineSettings(horizon=timedelta(seconds=30), memory_gb=1)
"""The synthetic cascades last about half a minute, where real ones take a day."""


async def run_demo(seconds: float | None, seed: int, web: WebSettings) -> None:
    broker = EmbeddedBroker()
    with tempfile.TemporaryDirectory(prefix="uptake-demo-") as state:
        service = Service(
            Path(state), broker.settings, DEFAULT_SERVICE, ENGINE, DEFAULT_READING, NO_FILTERS, web, EmbeddedCluster
        )
        performing = asyncio.create_task(_perform(service, seconds, seed, stopping := threading.Event()))
        try:
            await service.run()
        finally:
            stopping.set()
            if service.started.is_set():
                await performing


async def _perform(service: Service, seconds: float | None, seed: int, stopping: threading.Event) -> None:
    await service.started.wait()
    if seconds is not None:
        asyncio.get_running_loop().call_later(seconds, service.stop)
    try:
        await asyncio.gather(
            asyncio.to_thread(feed, service.kafka, seed, stopping),
            asyncio.to_thread(show, Scoreboard(since=datetime.now(UTC)), _published(service), stopping),
        )
    finally:
        service.stop()


def _published(service: Service) -> Iterator[Prediction | Outcome | None]:
    """All the predictions so far, then all the outcomes, and so on: an outcome then finds its prediction."""
    cluster = EmbeddedCluster(service.kafka)
    predictions = follow(cluster, service.kafka.own("predictions"), Prediction, from_beginning=True)
    outcomes = follow(cluster, service.kafka.own("outcomes"), Outcome, from_beginning=True)
    while True:
        waiting = list(iter(outcomes.__next__, None))
        yield from iter(predictions.__next__, None)
        yield from waiting
        yield None

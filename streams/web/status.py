"""The last few minutes of the metrics that the page shows."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable
from datetime import datetime

import msgspec
from prometheus_client import CollectorRegistry

from models.insight.lookup import at

EVERY, KEPT = 1.0, 120


class Reading(msgspec.Struct):
    """One second of the service. Precision is rolling Precision@10; the baseline names the most frequent adopters."""

    time: datetime
    adoptions_per_second: float
    lag_records: int
    latency_seconds: float | None
    precision: float | None
    baseline_precision: float | None


class Status(msgspec.Struct):
    """How the service is doing, with readings from oldest to latest. `problem` is why it is not ready, if it is not."""

    saved: bool
    problem: str | None
    users: int
    cascades: int
    graded_predictions: int
    readings: list[Reading]


class Monitor:
    def __init__(self, registry: CollectorRegistry, problem: Callable[[], str | None], *, saved: bool) -> None:
        self._registry, self._problem, self._saved = registry, problem, saved
        self._readings: deque[Reading] = deque(maxlen=KEPT)
        self._values, self._read_at = self._collect(), time.monotonic()

    async def run(self) -> None:
        while True:
            self.read()
            await asyncio.sleep(EVERY)

    def read(self) -> None:
        before, since = self._values, self._read_at
        self._values, self._read_at = now, until = self._collect(), time.monotonic()
        adoptions, waited, sent = (
            now[name] - before[name] for name in ("adoptions_total", "latency_seconds_sum", "latency_seconds_count")
        )
        self._readings.append(
            Reading(
                time=at(time.time()),
                adoptions_per_second=round(adoptions / max(until - since, EVERY), 1),
                lag_records=int(now["intake_lag_records"] + now["engine_lag_records"]),
                latency_seconds=round(waited / sent, 4) if sent else None,
                precision=now.get("precision_at_10 uptake"),
                baseline_precision=now.get("precision_at_10 frequency"),
            )
        )

    def status(self) -> Status:
        counts = (int(self._values[name]) for name in ("users", "cascades", "graded_predictions_total"))
        users, cascades, graded = counts
        return Status(self._saved, self._problem(), users, cascades, graded, list(self._readings))

    def _collect(self) -> dict[str, float]:
        """A role that this process does not play reads as zeros."""
        samples = (sample for family in self._registry.collect() for sample in family.samples)
        return defaultdict(
            float, {" ".join([s.name.removeprefix("uptake_"), *s.labels.values()]): s.value for s in samples}
        )

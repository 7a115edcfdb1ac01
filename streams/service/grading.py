"""The service's rolling accuracy beside the frequency baseline's, and a signal when it shifts."""

from typing import Any

from river import drift, stats, utils

from models.scoring.ledger import GRADED
from streams.service.metrics import EngineMetrics

WINDOW = 2000
"""How many of the latest closed predictions the rolling figures cover."""


class Grading:
    def __init__(self, metrics: EngineMetrics) -> None:
        self._metrics = metrics
        self.precision: dict[str, Any] = {
            name: utils.Rolling(stats.Mean, window_size=WINDOW) for name in ("uptake", "frequency")
        }
        self._drift = drift.ADWIN()

    def add(self, grades: list[list[int]]) -> None:
        ours, baseline = (mean.update for mean in self.precision.values())
        for hits, baseline_hits in grades:
            ours(hits / GRADED)
            baseline(baseline_hits / GRADED)
            self._drift.update(hits / GRADED)
            if self._drift.drift_detected:
                self._metrics.drifts.inc()
        if grades:
            self._metrics.graded.inc(len(grades))
            for name, mean in self.precision.items():
                self._metrics.precision.labels(name).set(max(0, mean.get()))

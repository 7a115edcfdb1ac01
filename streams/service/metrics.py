"""What the service tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600)

disable_created_metrics()


class _Group:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry

    def counter(self, name: str, meaning: str) -> Counter:
        return Counter(f"uptake_{name}", meaning, registry=self._registry)

    def gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"uptake_{name}", meaning, labels, registry=self._registry)

    def histogram(self, name: str, meaning: str) -> Histogram:
        return Histogram(f"uptake_{name}", meaning, buckets=_SECONDS, registry=self._registry)


def new_registry() -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return registry


class IntakeMetrics(_Group):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.records = self.counter("records_total", "Records read from the source topics.")
        self.posts = self.counter("posts_total", "Posts in those records.")
        self.without_hashtags = self.counter("posts_without_hashtags_total", "Posts that adopt nothing.")
        self.notices = self.counter("notices_total", "Records that are no posts, such as limit and delete notices.")
        self.dead_letters = self.counter("dead_letters_total", "Records that could not be read.")
        self.lag = self.gauge("intake_lag_records", "Records in this worker's partitions that it has not read.")
        self.partitions = self.gauge("intake_partitions", "Source partitions assigned to this worker.")
        self.progress = self.gauge("intake_progress_timestamp_seconds", "When the log last acknowledged this worker.")


class EngineMetrics(_Group):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.adoptions = self.counter("adoptions_total", "Adoptions learned from, repeat posts included.")
        self.skipped = self.counter(
            "skipped_adoptions_total", "Adoptions delivered twice, archived or by erased users."
        )
        self.predictions = self.counter("predictions_total", "Predictions published.")
        self.outcomes = self.counter("outcomes_total", "Candidates who adopted in time.")
        self.gaps = self.counter(
            "gaps_total", "Times that records were missing from the log or from a source partition."
        )
        self.drifts = self.counter("drifts_total", "Times that the live precision changed beyond chance (ADWIN).")
        self.graded = self.counter("graded_predictions_total", "Predictions whose horizon has passed.")
        self.latency = self.histogram("latency_seconds", "From intake reading a post to its prediction being sent.")
        self.lag = self.gauge("engine_lag_records", "Records of the adoption log that the engine has not taken.")
        self.waiting = self.gauge("waiting_adoptions", "Adoptions held back for a slower partition.")
        self.progress = self.gauge(
            "engine_progress_timestamp_seconds", "When the engine last took a record of the log."
        )
        self.event_time = self.gauge("event_timestamp_seconds", "The time that the posts have reached.")
        self.users = self.gauge("users", "Users in memory.")
        self.cascades = self.gauge("cascades", "Cascades in memory.")
        self.tau = self.gauge("tau_seconds", "The longest gap between two posts on a walk.")
        self.open = self.gauge("open_predictions", "Predictions that await their outcome.")
        self.untracked = self.gauge(
            "untracked_predictions", "Predictions that were never followed up, for lack of room."
        )
        self.erasing = self.gauge("pending_erasures", "Users who are hidden, but whose data is still in memory.")
        self.indexed = self.gauge("index_users", "Users in the neighbour index.")
        self.index_time = self.gauge("index_timestamp_seconds", "When the index was last swapped in or loaded.")
        self.index_age = self.gauge("index_age_seconds", "How long ago that was.")
        self.checkpoint_time = self.gauge(
            "checkpoint_timestamp_seconds", "When the latest checkpoint was taken or loaded."
        )
        self.checkpoint_took = self.gauge("checkpoint_duration_seconds", "How long it took to write.")
        self.checkpoint_pause = self.gauge("checkpoint_pause_seconds", "How long it held up scoring.")
        self.precision = self.gauge("precision_at_10", "Rolling Precision@10 within the horizon.", "predictor")

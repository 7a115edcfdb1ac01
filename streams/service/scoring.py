"""The engine's side of the service: from the adoption log to predictions."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime
from threading import Event
from typing import Any, TypeVar

import msgspec
import structlog
from confluent_kafka import Message

from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.results import Results
from models.engine.settings import EngineSettings
from streams.errors import UptakeError
from streams.kafka import log as adoption_log
from streams.kafka.clients import Sender
from streams.kafka.cluster import Cluster
from streams.kafka.suppression import Suppressions
from streams.service.checkpointing import Checkpointing
from streams.service.grading import Grading
from streams.service.metrics import EngineMetrics
from streams.service.reader import LogReader
from streams.service.settings import ServiceSettings
from streams.settings import Filters
from streams.state.checkpoint import LogPosition, Progress
from streams.state.folder import StateFolder

log = structlog.get_logger()
Answer = TypeVar("Answer")

_encode = msgspec.json.Encoder().encode


class Scoring:
    name = "engine"

    def __init__(
        self,
        cluster: Cluster,
        folder: StateFolder,
        service: ServiceSettings,
        settings: EngineSettings,
        filters: Filters,
        metrics: EngineMetrics,
    ) -> None:
        self._kafka, self._service, self._metrics = cluster.settings, service, metrics
        self.topics = cluster.ensure(
            ["log", "suppressions", "predictions", "outcomes", *["walks"] * service.publish_walks]
        )
        self._progress = folder.load(settings) or Progress(Engine(settings))
        self.engine = self._progress.engine
        self.engine.gives_walks = service.publish_walks
        filters.apply(self.engine)
        self._reader = LogReader(self._kafka, settings.share)
        self._position = self._progress.log = self._resume(folder)
        self._suppressions, self._sender = Suppressions(cluster), Sender(self._kafka)
        self.engine.erase(self._suppressions.poll())
        self.engine.warm_up()
        self._reader.start_at(self._position.offset)

        self._checkpointing = Checkpointing(
            folder, self._progress, self._sender, service.checkpoint_every, metrics, self._reader.acknowledge
        )
        self._grading, self._read_at = Grading(metrics), time.time()
        self._queries: queue.SimpleQueue[tuple[Callable[[Engine], Any], Future[Any]]] = queue.SimpleQueue()
        self._generation, self._swapped_at = self.engine.state.index.tally.generation, time.time()
        metrics.index_age.set_function(lambda: time.time() - self._swapped_at)
        self._report()
        log.info("engine started", offset=self._position.offset, adoptions=self.engine.position, shard=settings.shard)

    def unready(self) -> str | None:
        return None

    def ask(self, question: Callable[[Engine], Answer]) -> "Future[Answer]":
        """From any thread: have the engine's thread call this in its next pause, which `answer` makes."""
        answer: Future[Answer] = Future()
        self._queries.put((question, answer))
        return answer

    def answer(self) -> None:
        self.engine.erase(self._suppressions.poll())
        for _ in range(self._queries.qsize()):
            question, answer = self._queries.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(question(self.engine))
                except Exception as error:
                    answer.set_exception(error)

    def fetch(self) -> list[Message] | None:
        """An empty batch lets checkpoints and erasures go on while the log is quiet."""
        if (message := self._reader.read()) is not None:
            return [message]
        return None if self._lag() else []  # nothing coming while there is more is no progress

    def handle(self, messages: list[Message], stopping: Event) -> None:
        for message in messages:
            offset = message.offset() or 0
            batch = adoption_log.decode(message.value() or b"", f"record {offset} of {self._reader.topic}")
            for gap in self._progress.merge.add(batch):
                self._note_gap("posts are missing from the log", **gap._asdict())
            self._position.offset, self._read_at = offset + 1, batch.read_at / 1000
            self._metrics.progress.set_to_current_time()
        self.answer()
        while self._progress.merge.ready and not stopping.is_set():
            self._learn(self._progress.merge.ready.popleft())
            self.answer()
        self._checkpointing.advance()
        self._report()

    def close(self, *, cleanly: bool) -> None:
        if cleanly:
            self._checkpointing.last()
        self._suppressions.close()
        self._reader.close()

    def _resume(self, folder: StateFolder) -> LogPosition:
        topic, low, high = self._reader.topic, self._reader.first, self._reader.end
        saved, start = self._progress.log, LogPosition(self.topics[topic].id, low)
        if saved is None:
            self._progress.archive.expect_overlap()
            if low:
                log.warning("the start of the log has expired, so this state lacks what it held", first_offset=low)
            return start
        if saved.topic_id != start.topic_id:
            problem = f"{folder.path} belongs to another log than {topic}: check --broker and --name"
        elif not low <= saved.offset <= high:
            problem = f"{topic} holds offsets {low} to {high}, but the checkpoint needs {saved.offset}: posts were lost"
        else:
            return saved
        if not self._service.accept_gap:
            raise UptakeError(
                f"{problem}. Start with --accept-gap to keep the model and go on, or use an empty --state folder."
            )
        self._note_gap("going on across a gap", problem=problem)
        return start

    def _note_gap(self, event: str, **details: object) -> None:
        log.warning(event, **details)
        self._metrics.gaps.inc()

    def _learn(self, adoptions: Adoptions) -> None:
        before = self.engine.position
        results = self.engine.take(self._progress.archive.unseen(adoptions))
        if self._publish(results):
            self._metrics.latency.observe(max(0, time.time() - self._read_at))
        self._grading.add(results.grades)
        self._metrics.adoptions.inc(learned := self.engine.position - before)
        self._metrics.skipped.inc(len(adoptions.users) - learned)

    def _publish(self, results: Results) -> int:
        """Return how many predictions were sent."""
        sent = {}
        for topic in ("predictions", "outcomes", "walks"):
            records = getattr(results, topic)
            if self._service.max_age is not None:
                oldest = datetime.now(UTC) - self._service.max_age
                records = [record for record in records if record.time >= oldest]
            if records:
                self._sender.send(self._kafka.own(topic), [(record.hashtag, _encode(record)) for record in records])
            sent[topic] = len(records)
        self._metrics.predictions.inc(sent["predictions"])
        self._metrics.outcomes.inc(sent["outcomes"])
        return sent["predictions"]

    def _lag(self) -> int:
        return max(0, self._reader.end - self._position.offset)

    def _report(self) -> None:
        metrics, state = self._metrics, self.engine.state
        if state.index.tally.generation != self._generation:
            self._generation, self._swapped_at = state.index.tally.generation, time.time()
        metrics.lag.set(self._lag())
        metrics.waiting.set(len(self._progress.merge))
        metrics.event_time.set(state.clock.tally.now / 1000)
        metrics.users.set(len(self.engine.users))
        metrics.cascades.set(len(self.engine.hashtags))
        metrics.tau.set(state.windows.pace.tau)
        metrics.open.set(state.ledger.tally.opened - state.ledger.tally.closed)
        metrics.untracked.set(state.ledger.tally.untracked)
        metrics.erasing.set(len(self.engine.erasing))
        metrics.indexed.set(state.index.tally.users)
        metrics.index_time.set(self._swapped_at)

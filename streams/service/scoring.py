"""The engine's side of the service: from the adoption log to predictions."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
import structlog
from confluent_kafka import Message, TopicPartition

from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.results import Results
from models.engine.settings import EngineSettings
from streams.errors import UptakeError
from streams.kafka import log as adoption_log
from streams.kafka.clients import Sender, bounds, check, consumer
from streams.kafka.cluster import Cluster
from streams.kafka.suppression import Suppressions
from streams.service.checkpointing import Checkpointing
from streams.service.grading import Grading
from streams.service.metrics import EngineMetrics
from streams.service.settings import ServiceSettings
from streams.settings import Filters
from streams.state.checkpoint import LogPosition, Progress
from streams.state.folder import StateFolder

log = structlog.get_logger()
Answer = TypeVar("Answer")

SLICE = 1024
"""Adoptions between two looks at queries and erasures."""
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
        self._log = self._kafka.own("log")
        self._progress = folder.load(settings) or Progress(Engine(settings))
        self.engine = self._progress.engine
        self.engine.gives_walks = service.publish_walks
        filters.apply(self.engine)
        self._consumer = consumer(self._kafka, "engine-{}-of-{}".format(*settings.share))
        self._position = self._progress.log = self._resume(folder)
        self._suppressions, self._sender = Suppressions(cluster), Sender(self._kafka)
        self.engine.erase(self._suppressions.poll())
        self.engine.warm_up()
        self._consumer.assign([TopicPartition(self._log, 0, self._position.offset)])

        self._checkpointing = Checkpointing(
            folder, self._progress, self._sender, service.checkpoint_every, metrics, self._commit
        )
        self._grading = Grading(metrics)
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

    def fetch(self) -> list[Message]:
        """It may be empty, so that checkpoints and erasures go on while the log is quiet."""
        message = self._consumer.poll(0.25)
        return [message] if message is not None and check(message) else []

    def handle(self, messages: list[Message]) -> None:
        for message in messages:
            offset = message.offset() or 0
            batch = adoption_log.decode(message.value() or b"", f"record {offset} of {self._log}")
            released, gaps = self._progress.merge.add(batch)
            for gap in gaps:
                self._note_gap("posts are missing from the log", **gap._asdict())
            self._learn(released, batch.read_at)
            self._position.offset = offset + 1
            self._metrics.progress.set_to_current_time()
        self.answer()
        self._checkpointing.advance()
        self._report()

    def close(self, *, cleanly: bool) -> None:
        if cleanly:
            self._checkpointing.last()
        self._suppressions.close()
        self._consumer.close()

    def _resume(self, folder: StateFolder) -> LogPosition:
        low, high = bounds(self._consumer, self._log, 0)
        saved, start = self._progress.log, LogPosition(self.topics[self._log].id, low)
        if saved is None:
            self._progress.archive.expect_overlap()
            if low:
                log.warning("the start of the log has expired, so this state lacks what it held", first_offset=low)
            return start
        if saved.topic_id != start.topic_id:
            problem = f"{folder.path} belongs to another log than {self._log}: check --broker and --name"
        elif not low <= saved.offset <= high:
            problem = (
                f"{self._log} holds offsets {low} to {high}, but the checkpoint needs {saved.offset}: posts were lost"
            )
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

    def _learn(self, released: Adoptions, read_at: int) -> None:
        unseen, before = self._progress.archive.unseen(released), self.engine.position
        for start in range(0, len(unseen.users), SLICE):
            self.answer()
            results = self.engine.take(unseen.part(start, start + SLICE))
            if self._publish(results):
                self._metrics.latency.observe(max(0, time.time() - read_at / 1000))
            self._grading.add(results.grades)
        self._metrics.adoptions.inc(self.engine.position - before)
        self._metrics.skipped.inc(len(released.users) - (self.engine.position - before))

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

    def _commit(self, offset: int) -> None:
        self._consumer.commit(offsets=[TopicPartition(self._log, 0, offset)], asynchronous=True)

    def _report(self) -> None:
        metrics, state = self._metrics, self.engine.state
        if state.index.tally.generation != self._generation:
            self._generation, self._swapped_at = state.index.tally.generation, time.time()
        _, high = self._consumer.get_watermark_offsets(TopicPartition(self._log, 0), cached=True)
        metrics.lag.set(max(0, high - self._position.offset))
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

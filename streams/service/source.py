"""Intake's consumer: its share of the source partitions, and how far each has been read."""

import contextlib
from collections import deque
from dataclasses import dataclass, field
from itertools import groupby

import structlog
from confluent_kafka import Consumer, KafkaException, Message, TopicPartition

from streams.errors import UptakeError
from streams.kafka.clients import OUTAGE, bounds, check, consumer, is_end
from streams.kafka.cluster import Topic
from streams.kafka.settings import KafkaSettings
from streams.service.settings import ServiceSettings

log = structlog.get_logger()
Key = tuple[str, int]
"""A topic and a partition."""
MOST_RECORDS = 10_000
WAIT = 0.02


@dataclass
class Stretch:
    """What one round read from one partition."""

    start: int
    end: int
    behind: int | None = None
    """How many records lie beyond it, if that is known yet."""
    messages: list[Message] = field(default_factory=list)


class Source:
    def __init__(self, kafka: KafkaSettings, service: ServiceSettings, topics: dict[str, Topic]) -> None:
        self._service, self._topics = service, topics
        self._positions: dict[Key, int] = {}
        self._paused: set[Key] = set()
        self._done: deque[tuple[Key, int]] = deque()
        self._failure: Exception | None = None
        properties = {
            "enable.auto.commit": True,  # of what `acknowledge` stored, and nothing else
            "enable.auto.offset.store": False,
            "auto.commit.interval.ms": 1000,
            "enable.partition.eof": True,
            "session.timeout.ms": 10_000,
            "heartbeat.interval.ms": 1000,
            "topic.metadata.refresh.interval.ms": 10_000,
            "max.partition.fetch.bytes": 262_144,  # a backlog then comes from all partitions in turn
        }
        self._consumer = consumer(kafka, "intake", properties)
        # Later, a partition without a commit is new or was made anew, and all of it is owed.
        self._start = service.start if bounds(self._consumer, kafka.own("log"), 0)[1] == 0 else "earliest"
        self._consumer.subscribe(list(topics), on_assign=self._assigned, on_revoke=self._revoked)

    def read(self, paused: set[Key]) -> dict[Key, Stretch]:
        """A stretch for every partition that this worker has, even if nothing came from it."""
        self._store_offsets()
        self._pause(paused & self._positions.keys())
        messages = self._consumer.consume(MOST_RECORDS, WAIT)
        if self._failure:
            raise self._failure
        stretches = {key: Stretch(position, position) for key, position in self._positions.items()}
        errors = map(bool, map(Message.error, messages))
        places = zip(map(Message.topic, messages), map(Message.partition, messages), errors, strict=True)
        at = 0
        for (topic, partition, is_error), run in groupby(places):
            first, at = at, at + len(list(run))
            stretch = stretches.get((topic or "", partition or 0))
            if is_error:
                for event in messages[first:at]:
                    check(event)
                    if stretch and is_end(event):  # which lies beyond any transaction markers
                        stretch.end = max(stretch.end, event.offset() or 0)
            elif stretch:
                stretch.messages += messages[first:at]
                stretch.end = (messages[at - 1].offset() or 0) + 1
        for key, stretch in stretches.items():
            self._positions[key] = stretch.end
            _, high = self._consumer.get_watermark_offsets(TopicPartition(*key), cached=True)
            stretch.behind = max(0, high - stretch.end) if high >= 0 else None
        return stretches

    def acknowledge(self, stretches: dict[Key, Stretch]) -> None:
        """From any thread: let these be committed. A call to the consumer would wait until `read` had returned."""
        self._done.extend((key, stretch.end) for key, stretch in stretches.items())

    def close(self) -> None:
        self._store_offsets()
        self._consumer.close()

    def _store_offsets(self) -> None:
        """Each offset carries its topic's id, in case the topic is made anew."""
        while self._done:
            (topic, partition), end = self._done.popleft()
            # A partition that has moved on is read again by its new owner, and the engine drops the repeats.
            with contextlib.suppress(KafkaException):
                self._consumer.store_offsets(offsets=[TopicPartition(topic, partition, end, self._topics[topic].id)])

    def _pause(self, wanted: set[Key]) -> None:
        if more := wanted - self._paused:
            self._consumer.pause([TopicPartition(*key) for key in more])
        if fewer := self._paused - wanted:
            self._consumer.resume([TopicPartition(*key) for key in fewer])
        self._paused = wanted

    def _assigned(self, client: Consumer, partitions: list[TopicPartition]) -> None:
        try:
            committed = client.committed(partitions, timeout=OUTAGE) if partitions else []
            self._positions = {(p.topic, p.partition): self._first_offset(p) for p in committed}
        except (UptakeError, KafkaException) as error:
            self._failure = error
        self._start = "earliest"
        client.assign([TopicPartition(*key, offset) for key, offset in self._positions.items()])
        log.info("partitions assigned", partitions=[f"{topic}/{number}" for topic, number in self._positions])

    def _revoked(self, _: Consumer, __: list[TopicPartition]) -> None:
        self._pause(set())
        self._positions = {}

    def _first_offset(self, committed: TopicPartition) -> int:
        topic, number = committed.topic, committed.partition
        low, high = bounds(self._consumer, topic, number)
        if committed.offset < 0 and self._start == "latest":
            return high
        if committed.offset < 0 and self._start != "earliest":
            wanted = TopicPartition(topic, number, self._service.start_ms())
            (found,) = self._consumer.offsets_for_times([wanted], timeout=OUTAGE)
            return found.offset if found.offset >= 0 else high
        if committed.offset < 0 or committed.metadata not in (None, "", self._topics[topic].id):
            return low
        if not low <= committed.offset <= high:
            problem = f"{topic}/{number} holds offsets {low} to {high}, but the next to read is {committed.offset}"
            if not self._service.accept_gap:
                raise UptakeError(f"{problem}: posts were lost. Start with --accept-gap to go on without them.")
            log.warning("going on across a gap", problem=problem)
        return min(max(committed.offset, low), high)

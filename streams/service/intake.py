"""Intake: from the source topics to the adoption log. It keeps no state, so any number can share the work."""

import base64
import time
from collections import deque
from collections.abc import Iterator
from itertools import chain
from threading import Event
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl
from confluent_kafka import Message

from streams.frames import to_adoptions
from streams.kafka import log
from streams.kafka.clients import Sender
from streams.kafka.cluster import Cluster
from streams.kafka.suppression import suppress
from streams.reading.options import ReadOptions
from streams.reading.records import Parsed, Parser
from streams.service.metrics import IntakeMetrics
from streams.service.settings import ServiceSettings
from streams.service.source import Key, Source, Stretch

HEARTBEAT = 1.0
"""Seconds between reports to the log while nothing arrives."""
MOST_AHEAD = 300_000
"""When this many adoptions are ahead of the slowest partition in event time, those furthest ahead are paused."""
KEPT_BYTES = 500_000
"""How much of an unreadable record its dead letter keeps."""
_ROW_BYTES = 32  # a row's time, offset and framing in the log
_JUDGED = 200  # about how many of the latest records readiness goes by


class DeadLetter(msgspec.Struct):
    """A record that could not be read: why, where it stood, and its bytes."""

    schema: int
    reason: str
    topic: str
    partition: int
    offset: int
    value_base64: str
    truncated: bool


class Round(NamedTuple):
    read_at: int
    stretches: dict[Key, Stretch]


class Intake:
    name = "intake"

    def __init__(
        self, cluster: Cluster, service: ServiceSettings, reading: ReadOptions, metrics: IntakeMetrics
    ) -> None:
        self._kafka, self._metrics = cluster.settings, metrics
        self.topics = cluster.ensure(["log", "dead-letters", "suppressions"], self._kafka.sources)
        self._sources = {name: self.topics[name] for name in self._kafka.sources}
        self._parser, self._sender = Parser(reading), Sender(self._kafka, prompt=True)
        self._source = Source(self._kafka, service, self._sources)
        self._reported_at, self._caught_up = 0.0, dict[Key, bool]()
        self._ahead: dict[Key, deque[tuple[int, int]]] = {}  # the watermarks and sizes of spans that must be waiting
        self._paused: set[Key] = set()
        self._judged = self._rejected = 0.0
        self._last_reason = ""

    def unready(self) -> str | None:
        if self._judged >= 10 and self._rejected > 0.9 * self._judged:
            return f"nearly every record is rejected, most lately for this: {self._last_reason}"
        return None

    def fetch(self) -> Round | None:
        stretches = self._source.read(self._paused)
        caught_up = {key: stretch.behind == 0 for key, stretch in stretches.items()}
        moved = caught_up != self._caught_up or any(stretch.end != stretch.start for stretch in stretches.values())
        # Nothing coming while there is more is no progress, and must not look like it.
        stuck = any(stretch.behind for stretch in stretches.values())
        if not moved and (stuck or time.monotonic() - self._reported_at < HEARTBEAT):
            return None
        self._reported_at, self._caught_up = time.monotonic(), caught_up
        return Round(time.time_ns() // 1_000_000, stretches)

    def handle(self, fetched: Round, stopping: Event) -> None:
        # 1. Parse, and send dead letters and erasures. A crash here repeats some of those.
        spans = dict(self._spans(fetched.stretches, self._parse(fetched)))
        # 2. Append to the log. A crash from here on repeats spans, which the engine knows by their offsets and drops.
        sources = {topic.id: topic.partitions for topic in self._sources.values()}
        batch = log.Batch(log.VERSION, fetched.read_at, sources, list(spans.values()))
        self._sender.send(self._kafka.own("log"), ((None, value) for value in log.encode(batch)), partition=0)
        self._sender.flush()
        # 3. Only now may the source offsets be committed.
        self._source.acknowledge(fetched.stretches)

        self._paused = self._too_far_ahead(spans)
        self._metrics.lag.set(sum(stretch.behind or 0 for stretch in fetched.stretches.values()))
        self._metrics.partitions.set(len(spans))
        self._metrics.progress.set_to_current_time()

    def close(self, *, cleanly: bool) -> None:
        self._source.close()

    def _parse(self, fetched: Round) -> Parsed:
        """All partitions at once, since a call costs as much as a hundred records."""
        messages = list(chain.from_iterable(stretch.messages for stretch in fetched.stretches.values()))
        parsed = self._parser.parse(list(map(Message.value, messages)), fetched.read_at)
        _reject_oversized(parsed)
        if parsed.deleted:
            suppress(self._sender, self._kafka, [user for _, user in parsed.deleted])
        if parsed.rejected:
            letters = (_dead_letter(messages[index], reason) for index, reason in parsed.rejected)
            self._sender.send(self._kafka.own("dead-letters"), letters)
            self._last_reason = parsed.rejected[-1][1]
        self._count(len(messages), parsed)
        return parsed

    def _count(self, records: int, parsed: Parsed) -> None:
        fading = (1 - 1 / _JUDGED) ** records
        self._judged = self._judged * fading + records
        self._rejected = self._rejected * fading + len(parsed.rejected)
        self._metrics.records.inc(records)
        self._metrics.posts.inc(parsed.posts)
        self._metrics.without_hashtags.inc(parsed.without_hashtags)
        self._metrics.notices.inc(parsed.notices)
        self._metrics.dead_letters.inc(len(parsed.rejected))

    def _spans(self, stretches: dict[Key, Stretch], parsed: Parsed) -> Iterator[tuple[Key, log.Span]]:
        adoptions, records, first = to_adoptions(parsed.adoptions), parsed.adoptions["record"].to_numpy(), 0
        for key, stretch in stretches.items():
            span = log.Span(self._sources[key[0]].id, key[1], stretch.start, stretch.end, stretch.behind == 0)
            start, stop = records.searchsorted([first, first + len(stretch.messages)])
            if start < stop:
                offsets = np.fromiter(map(Message.offset, stretch.messages), "<i8")
                span.rows = log.Rows.of(adoptions.part(start, stop))
                span.offsets = offsets[records[start:stop] - first].tobytes()
            first += len(stretch.messages)
            yield key, span

    def _too_far_ahead(self, spans: dict[Key, log.Span]) -> set[Key]:
        """Which partitions to pause, so that the engine need not hold their adoptions while the slowest catches up."""
        self._ahead = {key: self._ahead.get(key, deque()) for key in spans}
        for key, span in spans.items():
            if span.rows.users:
                self._ahead[key].append((log.watermark(span.rows.adoptions().times), len(span.rows.users)))
        busy = [key for key, span in spans.items() if not span.caught_up]
        reached = {key: self._ahead[key][-1][0] if self._ahead[key] else -1 for key in busy}
        slowest = min(reached.values(), default=float("inf"))
        for marks in self._ahead.values():
            while len(marks) > 1 and marks[0][0] <= slowest:
                marks.popleft()
        share = MOST_AHEAD / max(1, len(spans))
        leads = {key: sum(size for _, size in self._ahead[key]) for key in busy if reached[key] > slowest}
        # Pausing throws away what was fetched, so a partition stays paused until half its lead is gone.
        crowded = sum(leads.values()) > MOST_AHEAD
        return {
            key
            for key, lead in leads.items()
            if (lead > share / 2 if key in self._paused else crowded and lead > share)
        }


def _reject_oversized(parsed: Parsed) -> None:
    """The log never splits a source record, so one whose adoptions would not fit in a record of the log must go."""
    if parsed.adoptions.estimated_size() + _ROW_BYTES * parsed.adoptions.height < log.MOST_BYTES:
        return
    size = pl.sum_horizontal(pl.col(pl.String).str.len_bytes()).cast(pl.Int64) + _ROW_BYTES
    sizes = parsed.adoptions.group_by("record").agg(size=size.sum())
    oversized = sizes.filter(pl.col("size") > log.MOST_BYTES)["record"].to_list()
    parsed.adoptions = parsed.adoptions.filter(~pl.col("record").is_in(oversized))
    parsed.rejected += [(index, "the record holds too many adoptions; send fewer posts in each") for index in oversized]


def _dead_letter(message: Message, reason: str) -> tuple[str, bytes]:
    value, place = message.value() or b"", (message.topic() or "", message.partition() or 0, message.offset() or 0)
    letter = DeadLetter(1, reason, *place, base64.b64encode(value[:KEPT_BYTES]).decode(), len(value) > KEPT_BYTES)
    return "/".join(map(str, place)), msgspec.json.encode(letter)

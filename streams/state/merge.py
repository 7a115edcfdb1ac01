"""Turns the adoption log into one sequence in time order: drops repeats, notices gaps and merges the partitions.

Every decision follows from the log's records alone, so a restart makes the same ones.
"""

from collections import deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec
import numpy as np

from models.engine.adoptions import Adoptions
from streams.kafka.log import Batch, Rows, Span, watermark

SLICE = 512
"""Adoptions that the engine takes between two looks at queries, erasures and signals."""
MOST_WAITING = 2_000_000
"""Past this many adoptions, the earliest go on without waiting for a slow partition."""
PATIENCE_MS = 30_000
"""A partition that intake says nothing of for this long is not waited for."""
_LONGEST_STEP_MS = 3_000  # of the log's clock, so that time in which all intake was down does not count as silence
_NEVER, _ALWAYS = -(2**62), 2**62


class Gap(NamedTuple):
    partition: str
    start: int
    end: int


class Partition(msgspec.Struct):
    heard_at: int
    next_offset: int | None = None
    watermark: int = _NEVER
    caught_up: bool = False


class SavedMerge(msgspec.Struct):
    clock: int = 0
    read_at: int = 0
    partitions: dict[str, Partition] = {}
    waiting: list[Rows] = []
    ready: list[Rows] = []


class Merge:
    def __init__(self, saved: SavedMerge | None = None) -> None:
        saved = saved or SavedMerge()
        self._clock, self._read_at, self.partitions = saved.clock, saved.read_at, saved.partitions
        self._waiting = [rows.adoptions() for rows in saved.waiting]  # each in time order
        self.ready = deque(rows.adoptions() for rows in saved.ready)
        """Slices that no partition can now precede, for the engine to take from the left."""

    def saved(self, without: Collection[int] = ()) -> SavedMerge:
        """It leaves out the users with these keys, whom the engine would ignore."""

        def kept(chunks: Iterable[Adoptions]) -> list[Rows]:
            return [Rows.of(rest) for chunk in chunks if (rest := chunk.without(without)).users]

        return SavedMerge(self._clock, self._read_at, self.partitions, kept(self._waiting), kept(self.ready))

    def __len__(self) -> int:
        return sum(len(chunk.users) for chunk in self._waiting)

    def add(self, batch: Batch) -> list[Gap]:
        """Take a record of the log, and make `ready` whatever it frees."""
        self._clock += min(max(batch.read_at - self._read_at, 0), _LONGEST_STEP_MS)
        self._read_at = max(self._read_at, batch.read_at)
        for topic_id, count in batch.sources.items():
            for number in range(count):
                self.partitions.setdefault(f"{topic_id}/{number}", Partition(self._clock))
        gaps = [gap for span in batch.spans if (gap := self._add_span(span))]
        awaited = (p for p in self.partitions.values() if not p.caught_up and self._clock - p.heard_at < PATIENCE_MS)
        until = min((partition.watermark for partition in awaited), default=_ALWAYS)
        if len(self) > MOST_WAITING:
            times = np.concatenate([chunk.times for chunk in self._waiting])
            until = max(until, int(np.quantile(times, 0.1, method="higher")))
        released = self._release(until)
        self.ready.extend(released.part(start, start + SLICE) for start in range(0, len(released.users), SLICE))
        return gaps

    def _add_span(self, span: Span) -> Gap | None:
        name = f"{span.topic_id}/{span.partition}"
        partition = self.partitions.setdefault(name, Partition(self._clock))
        expected = span.start if partition.next_offset is None else partition.next_offset
        partition.heard_at, partition.caught_up = self._clock, span.caught_up
        partition.next_offset = max(expected, span.end)
        fresh = (span.cut(expected, span.end) if span.start < expected else span).rows.adoptions()
        if fresh.users:
            partition.watermark = watermark(fresh.times)
            self._waiting.append(fresh.in_time_order())
        return Gap(name, expected, span.start) if span.start > expected else None

    def _release(self, until: int) -> Adoptions:
        released, waiting = [], []
        for chunk in self._waiting:
            if chunk.times[0] > until:
                waiting.append(chunk)
            elif chunk.times[-1] <= until:
                released.append(chunk)
            else:
                cut = int(chunk.times.searchsorted(until, "right"))
                released.append(chunk.part(0, cut))
                waiting.append(chunk.part(cut, len(chunk.users)))
        self._waiting = waiting
        return Adoptions.joined(released).in_time_order()

"""From the adoption log to one sequence, with no broker."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.engine.adoptions import Adoptions
from streams.errors import UptakeError
from streams.kafka import log
from streams.state import merge
from streams.state.merge import Merge
from tests.samples import adoptions


def span(partition, start, times, caught_up=False):
    rows = adoptions([(f"{partition}:{start + at}", "tag", time) for at, time in enumerate(times)])
    offsets = np.arange(start, start + len(times)).tobytes()
    return log.Span("id", partition, start, start + len(times), caught_up, log.Rows.of(rows), offsets)


def batch(*spans, partitions=2, read_at=0):
    return log.Batch(log.VERSION, read_at, {"id": partitions}, list(spans))


@given(st.lists(st.lists(st.integers(0, 50), max_size=30).map(sorted), min_size=1, max_size=4), st.randoms())
def test_a_backlog_comes_out_once_and_in_time_order_however_it_is_delivered(partitions, random):
    merging, reached = Merge(), dict.fromkeys(range(len(partitions)), 0)
    while reached:
        number = random.choice(list(reached))
        times = partitions[number]
        start, end = random.randint(0, reached[number]), min(len(times), reached[number] + random.randint(0, 6))
        piece = span(number, start, times[start:end], end == len(times))
        assert not merging.add(batch(piece, partitions=len(partitions)))
        reached[number] = end
        if end == len(times):
            del reached[number]
        merging = Merge(merging.saved())
    expected = [
        (1000 * time, f"{number}:{at}") for number, times in enumerate(partitions) for at, time in enumerate(times)
    ]
    out = Adoptions.joined(merging.ready)
    released = list(zip(out.times.tolist(), out.users, strict=True))
    assert sorted(released) == sorted(expected)
    assert [time for time, _ in released] == sorted(time for time, _ in expected)


def test_missing_offsets_are_reported():
    merging = Merge()
    merging.add(batch(span(0, 5, [1, 2])))
    assert merging.add(batch(span(0, 9, [3]))) == [("id/0", 7, 9)]


def test_a_false_date_does_not_release_the_other_partitions():
    merging = Merge()
    merging.add(batch(span(0, 0, [1, 2, 3, 4_000_000_000]), span(1, 0, [100, 101, 102])))
    assert Adoptions.joined(merging.ready).users == ["0:0", "0:1"]


def test_a_silent_partition_is_waited_for_only_so_long():
    merging = Merge()
    merging.add(batch(span(0, 0, [1], caught_up=True)))
    for second in range(28):  # the leap to the first counts as 3 seconds: all intake was down, not one partition
        assert not merging.ready
        merging.add(batch(read_at=10**9 + 1000 * second))
    assert merging.ready[0].users == ["0:0"]


def test_the_buffer_is_bounded(monkeypatch):
    monkeypatch.setattr(merge, "MOST_WAITING", 100)
    merging = Merge()
    for start in range(0, 1000, 5):
        merging.add(batch(span(0, start, range(start, start + 5))))
        assert len(merging) <= 100


def test_a_large_batch_is_split_between_posts(monkeypatch):
    monkeypatch.setattr(log, "MOST_BYTES", 1000)
    whole = span(0, 0, range(300), caught_up=True)
    whole.offsets = (np.arange(300) // 3).tobytes()
    values = list(log.encode(batch(whole)))
    spans = [piece for value in values for piece in log.decode(value, "here").spans]
    assert max(map(len, values)) <= 1000 and all(len(piece.rows.users) % 3 == 0 for piece in spans)
    assert [user for piece in spans for user in piece.rows.users] == whole.rows.users
    assert [piece.caught_up for piece in spans] == [False] * (len(spans) - 1) + [True]


def test_foreign_and_newer_records_are_named():
    with pytest.raises(UptakeError, match="record 3 was not written by Uptake"):
        log.decode(b'{"user": 1}', "record 3")
    with pytest.raises(UptakeError, match="log format 2"):
        log.decode(next(log.encode(log.Batch(2, 0, {}, []))), "record 3")

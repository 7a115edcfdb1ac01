"""How cascades have grown, and which are growing fastest."""

from collections.abc import Iterable

import numpy as np

from models.compute.arrays import Array
from models.engine.engine import Engine
from models.insight.answers import Curve, Rising, Trend
from models.insight.lookup import at, horizon_of, is_live, now_of, size_of
from models.stream.lists import ROW_BITS
from models.stream.names import NOBODY

CURVE_POINTS = 40


def rising(engine: Engine, leads: Iterable[str], limit: int, window: float | None = None) -> Rising:
    """Of these hashtags, the live ones that gained the most in the last `window` seconds: half the horizon if unset."""
    now, window = now_of(engine), window or horizon_of(engine) / 2
    rows = np.array([engine.hashtags.rows.get(hashtag, NOBODY) for hashtag in leads], np.int64)
    rows = rows[is_live(engine, rows, window)]
    gains = engine.state.cascades.adopters["size"][rows] - _counts(engine, rows, np.array([now - window]))[:, 0]
    best = np.lexsort((-engine.state.cascades.rows["position"][rows], -gains))[:limit]
    earliest = engine.state.cascades.rows["started"][rows[best]].min(initial=now) - 1
    drawn = curves(engine, rows[best], max(earliest, now - max(window, horizon_of(engine))), now)
    trends = [
        Trend(engine.hashtags.by_row[row], size_of(engine, row), gain, curve)
        for row, gain, curve in zip(rows[best].tolist(), gains[best].tolist(), drawn, strict=True)
    ]
    return Rising(at(now), window, trends)


def curves(engine: Engine, rows: Array, start: float, end: float) -> list[Curve]:
    """Each ends at its cascade's size, though the latest few posts may be dated after `end`."""
    counts = _counts(engine, rows, np.linspace(start, end, CURVE_POINTS))
    counts[:, -1] = engine.state.cascades.adopters["size"][rows]
    return [Curve(at(start), at(end), series) for series in counts.tolist()]


def _counts(engine: Engine, rows: Array, times: Array) -> Array:
    """How many adopters each cascade had at each time, by bisecting all their lists at once."""
    blocks, entries = engine.state.cascades.adopters[rows], engine.state.pool.entries
    starts, sizes = blocks["start"][:, None], blocks["size"][:, None]
    counts = np.zeros((len(rows), len(times)), np.int64)
    for power in reversed(range(int(sizes.max(initial=0)).bit_length())):
        more = np.minimum(counts + (1 << power), sizes)
        counts = np.where(entries[starts + more - 1] >> ROW_BITS <= times, more, counts)
    return counts

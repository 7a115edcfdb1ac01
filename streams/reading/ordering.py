"""Put rows in time order, on disk if they outgrow memory. Equal times keep the order in which they came."""

import contextlib
import io
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import polars as pl

RUN_BYTES = 1 << 28
"""How much is sorted in memory at once."""
BATCH_ROWS = 1 << 16
CHUNKS_PER_RUN = 128

_ARRIVAL = "__arrival__"


class _Chunk(NamedTuple):
    """A piece of a sorted run, on disk, under the sort key of its first row."""

    time: int
    arrival: int
    offset: int
    size: int


def run_bytes_within(memory_gb: float) -> int:
    """Sorting takes about three times its run."""
    return min(max(int(memory_gb * 1e9 / 16), 1 << 24), RUN_BYTES)


def in_time_order(frames: Iterable[pl.DataFrame], run_bytes: int = RUN_BYTES) -> Iterator[pl.DataFrame]:
    """Consume all of `frames`, which have a `time` column, and yield their rows in batches."""
    with contextlib.ExitStack() as stack:
        spill: IO[bytes] | None = None
        chunks: list[_Chunk] = []
        run: list[pl.DataFrame] = []
        size = arrived = 0
        for frame in filter(len, frames):
            run.append(frame)
            size += _footprint(frame)
            if size > run_bytes:
                spill = spill or stack.enter_context(tempfile.TemporaryFile(prefix="uptake-sort-"))
                chunks += _write_run(run, arrived, spill)
                arrived += sum(map(len, run))
                run, size = [], 0
        if spill:
            chunks += _write_run(run, arrived, spill) if run else []
            run.clear()
            for rows in _merge(sorted(chunks), spill, run_bytes):
                yield from rows.drop(_ARRIVAL).iter_slices(BATCH_ROWS)
        elif run:
            yield from _sorted(pl.concat(run)).iter_slices(BATCH_ROWS)


def _footprint(frame: pl.DataFrame) -> int:
    # Polars leaves out the 16 bytes that a string takes even when it is null.
    return int(frame.estimated_size()) + 16 * frame.width * frame.height


def _sorted(rows: pl.DataFrame) -> pl.DataFrame:
    return rows if rows["time"].is_sorted() else rows.sort("time", maintain_order=True)


def _write_run(run: list[pl.DataFrame], arrived: int, spill: IO[bytes]) -> list[_Chunk]:
    rows = _sorted(pl.concat(run).with_columns((pl.int_range(pl.len()) + arrived).alias(_ARRIVAL)))
    chunks = []
    for piece in rows.iter_slices(-(-rows.height // CHUNKS_PER_RUN)):
        # The oldest layout copies the strings out; the newest would save the whole run's buffers with each piece.
        data = piece.write_ipc(None, compression="lz4", compat_level=pl.CompatLevel.oldest()).getvalue()
        chunks.append(_Chunk(piece["time"][0], piece[_ARRIVAL][0], spill.tell(), spill.write(data)))
    return chunks


def _merge(chunks: list[_Chunk], spill: IO[bytes], run_bytes: int) -> Iterator[pl.DataFrame]:
    """Load chunks by their first keys. All that precedes the next chunk's first key is then final."""
    pool: list[pl.DataFrame] = []
    size = left = 0
    for chunk in chunks:
        if size > max(run_bytes // 2, left):  # many runs leave many rows over, which must not be sorted too often
            rows = pl.concat(pool).sort("time", _ARRIVAL)
            time, arrival = rows["time"], rows[_ARRIVAL]
            final = int(((time < chunk.time) | ((time == chunk.time) & (arrival < chunk.arrival))).sum())
            yield rows.head(final)
            pool, size = [rows.slice(final)], 0
            left = _footprint(pool[0])
        spill.seek(chunk.offset)
        pool.append(pl.read_ipc(io.BytesIO(spill.read(chunk.size))))
        size += _footprint(pool[-1])
    yield pl.concat(pool).sort("time", _ARRIVAL)

"""Millions of growing lists in one array.

A list that outgrows its block moves to one twice the size at the end of the pool, and `compact` closes the holes.
An entry packs a table row with one more number, such as a time.
"""

from typing import NamedTuple

import numpy as np

from models.compute.arrays import Array, Record, fields, record, zeros
from models.compute.compiling import entry, kernel

BLOCK = fields(start=np.int64, room=np.int32, size=np.int32)
ROW_BITS = 28
ROW_MASK = (1 << ROW_BITS) - 1


class Pool(NamedTuple):
    entries: Array
    tally: Record


def new_pool(entries: int) -> Pool:
    return Pool(zeros(entries, np.int64), record(used=0))


@kernel
def pack(row: int, value: int) -> int:
    return (value << ROW_BITS) | row


@kernel
def row_of(packed: int) -> int:
    return packed & ROW_MASK


@kernel
def value_of(packed: int) -> int:
    return packed >> ROW_BITS


@kernel
def enlarge(pool: Pool, block: Record) -> None:
    """Point the block at twice as many unused entries, which are zeros."""
    block.start, block.room = pool.tally.used, max(2, 2 * block.room)
    pool.tally.used += block.room


@kernel
def append(pool: Pool, block: Record, packed: int, keep: int) -> None:
    """Add an entry. At twice `keep` entries, the older half is dropped."""
    if block.size == block.room:
        source = block.start
        if block.size >= 2 * keep:
            source += block.size - keep
            block.size = keep
        else:
            enlarge(pool, block)
        for i in range(block.size):
            pool.entries[block.start + i] = pool.entries[source + i]
    pool.entries[block.start + block.size] = packed
    block.size += 1


def contents(pool: Pool, blocks: Array) -> tuple[Array, Array]:
    """The rows and values in these lists, one list after another."""
    sizes = blocks["size"].astype(np.int64)
    packed = pool.entries[np.repeat(blocks["start"] - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())]
    return packed & ROW_MASK, packed >> ROW_BITS


@entry
def blank(pool: Pool, blocks: Array, gone: Array) -> None:
    """Point every entry whose row is gone at nobody."""
    for block in blocks:
        for at in range(block.start, block.start + block.room):
            if gone[row_of(pool.entries[at])]:
                pool.entries[at] &= ~ROW_MASK


def compact(pool: Pool, *tables: Array) -> None:
    """Move the blocks of these tables, which are all there are, to the front of the pool."""
    starts, rooms = (np.concatenate([blocks[name] for blocks in tables]) for name in ("start", "room"))
    _close_holes(pool, starts, rooms, np.argsort(starts))
    for blocks, moved in zip(tables, np.split(starts, np.cumsum([len(blocks) for blocks in tables])), strict=False):
        blocks["start"] = moved


@entry
def _close_holes(pool: Pool, starts: Array, rooms: Array, by_start: Array) -> None:
    used = 0
    for block in by_start:
        for i in range(rooms[block]):
            pool.entries[used + i] = pool.entries[starts[block] + i]
        starts[block] = used if rooms[block] else 0
        used += rooms[block]
    pool.entries[used : pool.tally.used] = 0
    pool.tally.used = used

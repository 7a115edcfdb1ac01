"""Where the blocks of a graph live, and how a kernel reaches them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numba
import numpy as np

from models.communities.ego import Closest, closest_of, local_communities
from models.communities.graph import Block, Edges, block_of, part

T = TypeVar("T")

LINKS_PER_BLOCK = 20_000
"""Below this, handing a block to a thread costs more than it saves."""


class Workers(Protocol):
    """A graph in blocks. A kernel's answer for a node never depends on where the blocks were cut."""

    nodes: int

    def map(self, kernel: Callable[..., T], *shared: Any) -> list[T]:
        """`kernel(block, *shared)` for each block, in the order of their nodes."""

    def map_egos(self, kernel: Callable[..., T], *shared: Any) -> list[T]:
        """`kernel(block, closest, *shared)`, where `closest` has rows for the block's nodes and their contacts."""

    def mark_circles(self, key: int) -> None:
        """Find every node's local communities and keep them in the blocks."""

    def regroup(
        self, send: Callable[..., Iterable[tuple[int, Any]]], receive: Callable[[list], T], *shared: Any
    ) -> list[T]:
        """Group what `send(block, *shared)` yields by its first item, and call `receive` on each group."""


class Threads:
    """Workers on this machine: numba's thread count, so all cores unless NUMBA_NUM_THREADS says otherwise."""

    def __init__(self, edges: Edges, blocks: int | None = None) -> None:
        self.nodes = edges.nodes
        self._whole = block_of(edges)
        threads, links = numba.config.NUMBA_NUM_THREADS, len(self._whole.contacts)  # type: ignore[attr-defined]
        blocks = blocks or min(2 * threads, 1 + links // LINKS_PER_BLOCK)
        cuts = np.searchsorted(self._whole.starts, np.arange(blocks) * links // blocks)
        self._blocks = [part(self._whole, first, stop) for first, stop in pairwise(np.union1d(cuts, [edges.nodes]))]
        self._each = ThreadPoolExecutor(threads).map if min(threads, blocks) > 1 else map

    def map(self, kernel: Callable[..., T], *shared: Any) -> list[T]:
        return list(self._each(lambda block: kernel(block, *shared), self._blocks))

    def map_egos(self, kernel: Callable[..., T], *shared: Any) -> list[T]:
        return self.map(kernel, self._closest, *shared)

    def mark_circles(self, key: int) -> None:
        found = self.map_egos(local_communities, key)
        self._blocks = [block._replace(circles=circles) for block, circles in zip(self._blocks, found, strict=True)]

    def regroup(
        self, send: Callable[..., Iterable[tuple[int, Any]]], receive: Callable[[list], T], *shared: Any
    ) -> list[T]:
        groups = defaultdict(list)
        for messages in self.map(lambda block: list(send(block, *shared))):
            for group, message in messages:
                groups[group].append(message)
        return list(self._each(receive, groups.values()))

    @cached_property
    def _closest(self) -> Closest:
        return closest_of(self._whole)


def halves(nodes: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the nodes that listen first and second in a round.

    If all listened at once, neighbours could swap labels for ever. If they took turns one by one, the result would
    depend on the division of the work.
    """
    first = rng.random(nodes) < 0.5
    return first, ~first


def update(workers: Workers, half: np.ndarray, kernel: Callable, memory: np.ndarray, *shared: Any) -> None:
    """Replace the memories that `half` marks by `kernel(block, listeners, memory, *shared)`."""
    for listeners, updated in workers.map(_take_turn, half, kernel, memory, *shared):
        # NumPy copies plain integers many times as fast as records.
        memory.view(np.int64)[listeners] = updated.view(np.int64)


def _take_turn(block: Block, half: np.ndarray, kernel: Callable, *shared: Any) -> tuple[np.ndarray, np.ndarray]:
    listeners = block.first + np.flatnonzero(half[block.first : block.first + len(block.starts) - 1])
    return listeners, kernel(block, listeners, *shared)

"""Each active user's nearest users, found with hnswlib in immutable generations.

A generation is built in a thread from a snapshot of the vectors, and takes over at a position in the stream that was
fixed when it started, so predictions never depend on how long the build took. It is kept as a table of neighbours,
which kernels can read and from which a user can be erased; candidates are then rescored with the live vectors.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from models.compute.arrays import Array, Record, record, zeros
from models.compute.compiling import kernel
from models.stream.names import NOBODY

NEIGHBOURS = 16
NEWCOMERS = 256
BUILD_POSTS, REST_POSTS = 10, 50
"""Posts per indexed user: from the start of a build to its swap, and at most from one start to the next."""


class Index(NamedTuple):
    places: Array  # per user, their row in `neighbours`; 0 for whoever is not in this generation
    neighbours: Array
    newcomers: Array  # a ring of the latest posters who are not in this generation
    tally: Record


def new_index(capacity: int, most: int) -> Index:
    return Index(
        places=zeros(capacity, np.int32),
        neighbours=zeros((most + 1, NEIGHBOURS), np.int32),
        newcomers=zeros(NEWCOMERS, np.int32),
        tally=record(users=0, generation=0, newcomers=0, next_start=0, next_swap=0),
    )


@kernel
def note_poster(index: Index, user: int) -> None:
    if index.places[user] == 0:
        index.newcomers[index.tally.newcomers % NEWCOMERS] = user
        index.tally.newcomers += 1


def nearest(vectors: Array, count: int = NEIGHBOURS) -> Array:
    """For each vector, the positions of about its `count` nearest others by cosine, nearest first."""
    import hnswlib

    graph = hnswlib.Index("cosine", vectors.shape[1])
    graph.init_index(len(vectors), M=16, ef_construction=64, random_seed=0)
    for piece in _pieces(vectors):
        graph.add_items(piece, num_threads=1)  # more threads would make each build different
    graph.set_ef(48)
    count = min(count, len(vectors) - 1)
    while True:
        try:
            found = np.concatenate([graph.knn_query(piece, count + 1, num_threads=1)[0] for piece in _pieces(vectors)])
        except RuntimeError:  # many equal vectors can leave an island with too few members
            count //= 2
        else:
            itself_last = np.argsort(found == np.arange(len(found))[:, None], axis=1, kind="stable")
            return np.take_along_axis(found, itself_last[:, :count], axis=1).astype(np.int32)


def _pieces(vectors: Array) -> Iterator[Array]:
    """A program that is exiting waits for one piece, not for the build: the snapshot is in its checkpoint."""
    for start in range(0, len(vectors), 1000):
        if not threading.main_thread().is_alive():
            raise CancelledError
        yield vectors[start : start + 1000]


class Generations:
    """Starts builds and swaps them in."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.members, self.snapshot = np.zeros(0, np.int32), np.zeros((0, 0), np.float32)
        self.found = np.zeros((0, 0), np.int32)
        """Each member's nearest, as places in `members`, once built. A restart must not wait for them again."""
        self._build: Future[None] | None = None

    def advance(self, position: int, vectors: Array, last_posts: Callable[[], Array]) -> None:
        """`last_posts` gives the position of each user's latest post, or -1 for one who has no trained vector."""
        tally = self.index.tally
        if position >= tally.next_swap:
            self.swap()
        if position < tally.next_start or len(self.members):
            return
        latest = last_posts()
        members = np.flatnonzero(latest >= 0)
        if (excess := len(members) - len(self.index.neighbours) + 1) > 0:
            members = members[latest[members] >= np.partition(latest[members], excess)[excess]]
        if len(members) > 1:
            self.members, self.snapshot = members.astype(np.int32), vectors[members]
            tally.next_swap = position + BUILD_POSTS * len(members)
            # Vectors move less as the stream grows, so the rest between builds grows too.
            tally.next_start = position + min(position // 2, REST_POSTS * len(members))
            self.resume()

    def resume(self) -> None:
        if len(self.members) and not len(self.found) and self._build is None:
            builder = ThreadPoolExecutor(1, "index")
            self._build = builder.submit(self._search)
            builder.shutdown(wait=False)

    def finish(self) -> None:
        """Wait until the generation under way, if there is one, is built."""
        self.resume()
        if self._build:
            self._build.result()

    def kept(self) -> Array:
        """`found`, in which a member who was dropped has no neighbour but themselves, which is nobody."""
        found = self.found.copy()
        dropped = np.flatnonzero(self.members[: len(found)] == NOBODY)
        found[dropped] = dropped[:, None]
        return found

    def drop(self, gone: Array, *, erase: bool) -> None:
        """Take users out of the generation under way, without waiting for its build."""
        places = np.flatnonzero(gone[self.members])
        self.members[places] = NOBODY
        if erase:  # noise, since equal vectors would make an island in the graph
            self.snapshot[places] = np.random.default_rng(0).normal(size=self.snapshot[places].shape)

    def swap(self) -> None:
        """Put the generation under way into service, waiting for its build if need be."""
        if not len(self.members):
            return
        self.finish()
        index, found = self.index, self.kept()
        index.places[index.places.nonzero()] = 0
        index.places[self.members] = np.arange(1, len(found) + 1)
        index.neighbours[: index.tally.users + 1] = NOBODY
        index.neighbours[1 : len(found) + 1, : found.shape[1]] = self.members[found]
        index.places[NOBODY], index.tally.users = 0, len(found)
        index.tally.generation += 1
        self.members, self.snapshot, self.found = self.members[:0].copy(), self.snapshot[:0].copy(), found[:0].copy()
        self._build = None

    def _search(self) -> None:
        self.found = nearest(self.snapshot)

"""The same kernels on Apache Spark.

The executors read the edge files, shuffle the edges into blocks and keep them. The driver holds only what grows with
the number of nodes: their names and their labels, which it broadcasts for each half of a round.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from models.communities.ego import Closest, closest_of, local_communities
from models.communities.graph import Block, Edges, as_matrix, block_of
from models.communities.workers import T
from streams.communities.network import Network, edge_files, ends_of, node_names, numbered
from streams.errors import UptakeError
from streams.reading.edges import read_edges

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

LINKS_PER_BLOCK = 20_000_000
"""A cached block has to stay well under Spark's limit of 2 GB on one record."""


@contextmanager
def spark_network(master: str, path: Path, directed: bool, weighted: bool) -> Iterator[Network]:
    """The graph in `path`, spread over a cluster. Every executor must see the same files at the same path."""
    files = [part.resolve(strict=True) for part in edge_files(path)]
    with spark_context(master) as context:
        tables: RDD = context.parallelize(files, len(files)).map(partial(_read_or_refuse, weighted=weighted)).cache()
        surveys: list = tables.map(lambda table: table if isinstance(table, str) else _survey(table)).collect()
        if refusals := [survey for survey in surveys if isinstance(survey, str)]:
            raise UptakeError(refusals[0])
        names = node_names([ends for ends, _ in surveys], path)
        count = max(context.defaultParallelism, 2 * sum(edges for _, edges in surveys) // LINKS_PER_BLOCK + 1)
        cuts = np.unique(np.arange(count + 1) * len(names) // count)

        shared = context.broadcast(names)
        blocks = (
            tables.flatMap(lambda table: _send_edges(numbered(table, shared.value, directed), cuts))
            .groupByKey(len(cuts) - 1, int)
            .map(lambda group: _receive_edges(list(group[1]), *cuts[group[0] : group[0] + 2]))
        )
        workers = SparkWorkers(blocks, cuts)
        tables.unpersist()
        yield Network(names, workers, directed)


@contextmanager
def spark_context(master: str) -> Iterator["SparkContext"]:
    try:
        from py4j.protocol import Py4JJavaError
        from pyspark import SparkConf, SparkContext
        from pyspark.errors import PySparkException
    except ImportError:
        raise UptakeError("--spark needs PySpark: run `pip install pyspark`") from None
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise UptakeError("--spark needs Java 17 or later: install it, or set JAVA_HOME")
    settings = SparkConf().setMaster(master).setAppName("uptake communities")
    settings.setAll([("spark.ui.showConsoleProgress", "false"), ("spark.log.level", "ERROR")])
    if master.startswith("local"):
        settings.set("spark.ui.enabled", "false")
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("SPARK_LOCAL_HOSTNAME", "localhost")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        with SparkContext(conf=settings) as context:
            yield context
    except (Py4JJavaError, PySparkException) as error:
        cause = "\n".join(line for line in str(error).splitlines() if not line.startswith("\t"))
        raise UptakeError(f"Spark failed on {master}: {cause[:2000]}") from None


class SparkWorkers:
    """Workers on a cluster: block i holds nodes `cuts[i]` to `cuts[i + 1] - 1` and is alone in partition i."""

    def __init__(self, blocks: "RDD[Block]", cuts: np.ndarray) -> None:
        self.nodes, self._cuts = int(cuts[-1]), cuts
        self._blocks = _kept(blocks)
        self._egos: RDD[tuple[Block, Closest]] | None = None

    def map(self, kernel: Callable[..., T], *shared: Any) -> list[T]:
        with self._broadcast(shared) as arguments:
            return self._blocks.map(lambda block: kernel(block, *arguments.value)).collect()

    def map_egos(self, kernel: Callable[..., T], *shared: Any) -> list[T]:
        return self._with_closest().map(lambda ego: kernel(*ego, *shared)).collect()

    def mark_circles(self, key: int) -> None:
        unmarked = self._blocks
        marked = self._with_closest().map(lambda ego: ego[0]._replace(circles=local_communities(*ego, key)))
        self._blocks = _kept(marked)
        unmarked.unpersist()

    def regroup(
        self, send: Callable[..., Iterable[tuple[int, Any]]], receive: Callable[[list], T], *shared: Any
    ) -> list[T]:
        with self._broadcast(shared) as arguments:
            groups = self._blocks.flatMap(lambda block: send(block, *arguments.value)).groupByKey()
            return groups.map(lambda group: receive(list(group[1]))).collect()

    def _with_closest(self) -> "RDD[tuple[Block, Closest]]":
        """Each block beside its contacts' rows. The same RDD is used again, so that Spark shuffles only once."""
        if self._egos is None:
            cuts = self._cuts
            received = self._blocks.flatMap(lambda block: _send_closest(block, cuts)).groupByKey(len(cuts) - 1, int)
            closest = received.map(lambda group: _receive_closest(group[1]))
            self._egos = self._blocks.zip(closest)
        return self._egos

    @contextmanager
    def _broadcast(self, value: tuple) -> Iterator[Any]:
        shared = self._blocks.context.broadcast(value)
        try:
            yield shared
        finally:
            shared.destroy()


def _kept(blocks: "RDD[Block]") -> "RDD[Block]":
    """Compute the blocks now and keep them on the executors, on disk where memory is short."""
    from pyspark import StorageLevel

    blocks.persist(StorageLevel.MEMORY_AND_DISK).count()
    return blocks


def _read_or_refuse(path: Path, weighted: bool) -> pl.DataFrame | str:
    """A bad file comes back as a message: Spark would retry an exception and then bury it in a Java trace."""
    try:
        return read_edges(path, weighted)
    except (UptakeError, OSError) as error:
        return str(error)


def _survey(table: pl.DataFrame) -> tuple[pl.Series, int]:
    return ends_of(table), len(table)


def _send_edges(edges: Edges, cuts: np.ndarray) -> Iterator[tuple[int, Edges]]:
    """An edge goes to the blocks of both its ends."""
    homes = [np.searchsorted(cuts, ends, side="right") - 1 for ends in (edges.sources, edges.targets)]
    for number in range(len(cuts) - 1):
        kept = np.flatnonzero((homes[0] == number) | (homes[1] == number))
        yield number, Edges(edges.nodes, edges.sources[kept], edges.targets[kept], edges.weights[kept], edges.directed)


def _receive_edges(parts: list[Edges], first: int, stop: int) -> Block:
    nodes, sources, targets, weights, directed = zip(*parts, strict=True)
    joined = Edges(nodes[0], np.concatenate(sources), np.concatenate(targets), np.concatenate(weights), directed[0])
    return block_of(joined, first, stop)


def _send_closest(block: Block, cuts: np.ndarray) -> Iterator[tuple[int, tuple]]:
    """A node's row goes to its own block and, since links are mutual, to each block in which it has a contact."""
    starts, contacts = closest_of(block)
    counts, links = np.diff(starts), as_matrix(block, cuts[-1]).tocsc()
    for number in range(len(cuts) - 1):
        wanted = np.full(len(counts), cuts[number] == block.first)
        wanted[links.indices[links.indptr[cuts[number]] : links.indptr[cuts[number + 1]]]] = True
        yield number, (block.first, counts * wanted, contacts[wanted.repeat(counts)])


def _receive_closest(messages: Iterable[tuple]) -> Closest:
    _, counts, contacts = zip(*sorted(messages, key=lambda message: message[0]), strict=True)
    return Closest(np.concatenate([[0], *counts]).cumsum(), np.concatenate(contacts))

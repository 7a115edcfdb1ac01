"""Networks and covers, between the names in files and the numbers in the models."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from models.communities.graph import Edges
from models.communities.workers import Threads, Workers
from streams.errors import UptakeError
from streams.reading.edges import ENDS, numbers_of, read_edges
from streams.reading.tables import read_table

MEMBERSHIP = {"node": ["node", "user", "id"], "community": ["community", "group", "circle", "cluster", "label"]}


@dataclass(frozen=True)
class Network:
    """A graph that is ready to work on. A node's number is its place in `names`."""

    names: pl.Series
    workers: Workers
    directed: bool = False


def edge_files(path: Path) -> list[Path]:
    """The file itself, or the parts in a folder, without the marker files that Spark and Hadoop leave."""
    if not path.is_dir():
        return [path]
    if parts := sorted(part for part in path.iterdir() if part.is_file() and not part.name.startswith((".", "_"))):
        return parts
    raise UptakeError(f"{path} holds no edge files")


def ends_of(table: pl.DataFrame) -> pl.Series:
    """The distinct nodes of an edge table."""
    return pl.concat([table[end].unique() for end in ENDS]).unique()


def node_names(parts: list[pl.Series], path: Path) -> pl.Series:
    """All nodes, sorted, so that the order of the rows and files has no bearing on the result."""
    names = pl.concat(parts).unique().sort().rename("node")
    if names.is_empty():
        raise UptakeError(f"{path} holds no edges")
    return names


def numbered(table: pl.DataFrame, names: pl.Series, directed: bool) -> Edges:
    sources, targets = (numbers_of(table[end], names).to_numpy() for end in ENDS)
    return Edges(len(names), sources, targets, table["weight"].to_numpy(), directed)


def read_network(path: Path, directed: bool, weighted: bool) -> Network:
    table = pl.concat(read_edges(part, weighted) for part in edge_files(path))
    names = node_names([ends_of(table)], path)
    edges = numbered(table, names, directed)
    del table  # the strings outweigh the graph that is about to be built
    return Network(names, Threads(edges), directed)


def read_cover(path: Path, names: pl.Series) -> sparse.csr_array:
    """A table of memberships as a matrix of nodes by communities. Nodes that the graph lacks are left out."""
    table = read_table(path, MEMBERSHIP)
    table = table.with_columns(numbers_of(table["node"], names).alias("node")).drop_nulls()
    if table.is_empty():
        raise UptakeError(f"{path} puts none of the graph's nodes in a community")
    columns = table["community"].rank("dense").to_numpy() - 1
    shape = len(names), columns.max() + 1
    return sparse.csr_array((np.ones(len(table)), (table["node"].to_numpy(), columns)), shape=shape)

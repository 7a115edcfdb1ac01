"""A graph as blocks of consecutive nodes, each of which a thread or a Spark executor can work on alone."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse


class Block(NamedTuple):
    """The links of consecutive nodes from `first` on, as compressed rows. A link is listed at both of its ends."""

    first: int
    starts: np.ndarray
    contacts: np.ndarray
    weights: np.ndarray
    """The weight of each link, both directions together."""
    attention: np.ndarray
    """The weight of the direction that leaves the node: a user listens to those whom they follow."""
    circles: np.ndarray
    """The contact's local community in the node's ego network; 0 pools the contacts that are in none."""


class Edges(NamedTuple):
    """Weighted edges between nodes numbered from 0 to `nodes` - 1."""

    nodes: int
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    directed: bool = False


def adjacency(edges: Edges) -> sparse.csr_array:
    """The matrix of edge weights, symmetric unless the edges are directed.

    Loops and weightless edges say nothing about communities and are dropped. Repeats of an edge add up. An
    undirected edge listed in both directions counts once, at the larger weight.
    """
    if not (np.isfinite(edges.weights) & (edges.weights >= 0)).all():
        raise ValueError("Edge weights must be finite and not negative.")
    kept = (edges.sources != edges.targets) & (edges.weights > 0)
    ends = edges.sources[kept].astype(np.int32, copy=False), edges.targets[kept].astype(np.int32, copy=False)
    weights = edges.weights[kept].astype(np.float32, copy=False)
    matrix = sparse.csr_array((weights, ends), shape=(edges.nodes, edges.nodes))
    return matrix if edges.directed else matrix.maximum(matrix.T)


def block_of(edges: Edges, first: int = 0, stop: int | None = None) -> Block:
    """The block of nodes `first` to `stop` - 1, from any edges that include all of theirs."""
    matrix = adjacency(edges)
    if edges.directed:
        # The two directions ride in one complex number, so that they come out aligned.
        both = (matrix + matrix.T * np.complex64(1j)).tocsr()
        matrix, weights, attention = both, both.data.real + both.data.imag, both.data.real.copy()
    else:
        weights = attention = matrix.data
    contacts = matrix.indices.astype(np.int32, copy=False)
    whole = Block(0, matrix.indptr.astype(np.int64), contacts, weights, attention, np.zeros(len(contacts), np.uint8))
    return part(whole, first, edges.nodes if stop is None else stop)


def part(whole: Block, first: int, stop: int) -> Block:
    """A view of nodes `first` to `stop` - 1 of a block that starts at node 0."""
    links = slice(whole.starts[first], whole.starts[stop])
    return Block(int(first), whole.starts[first : stop + 1] - links.start, *(column[links] for column in whole[2:]))


@njit(cache=True)
def most_links(block: Block) -> int:
    """The highest degree in the block. (`np.diff` would add seconds to the first run's compilation.)"""
    most = 0
    for row in range(len(block.starts) - 1):
        most = max(most, block.starts[row + 1] - block.starts[row])
    return most


def as_matrix(block: Block, nodes: int) -> sparse.csr_array:
    """The block's rows of the symmetric weight matrix."""
    starts = block.starts.astype(sparse.get_index_dtype(maxval=len(block.contacts)))
    return sparse.csr_array((block.weights, block.contacts, starts), shape=(len(starts) - 1, nodes))


def strengths_of(block: Block, nodes: int) -> np.ndarray:
    """The total weight of each node's links."""
    return as_matrix(block, nodes) @ np.ones(nodes, np.float32)


def edges_among(block: Block, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sources, targets and weights of the edges that leave the block's nodes, where `chosen` marks both ends."""
    sources = np.repeat(np.arange(len(block.starts) - 1, dtype=np.int32) + block.first, np.diff(block.starts))
    kept = chosen[sources] & chosen[block.contacts] & (block.attention > 0)
    return sources[kept], block.contacts[kept], block.attention[kept]

"""Separability, density and cohesiveness of each community, after Yang and Leskovec (2012)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from models.communities.cover import sizes_of
from models.communities.draws import uniform
from models.communities.graph import Block, strengths_of
from models.communities.workers import Workers
from models.compute.arrays import fields

GROUPS = 16
"""Communities are measured in this many batches, which can run side by side."""

WALK_STEPS = 100
INNER = fields(community="i4", source="i4", target="i4", weight="f4")


class Quality(NamedTuple):
    """One value per community. Direction is ignored."""

    separability: np.ndarray
    """The weight of the links inside over that of the links that leave; infinite if none leaves."""
    density: np.ndarray
    """The share of pairs of members that are linked; 0 for a single node."""
    cohesiveness: np.ndarray
    """The conductance of the best cut found through the community, from 0 if it is in pieces to 1."""


def measure(workers: Workers, cover: sparse.csr_array) -> Quality:
    """Measure every community of a cover."""
    inner_weight, inner_links, linked_members, cuts = measured = np.zeros((4, cover.shape[1]))
    for communities, values in workers.regroup(_send_inner_links, _measure_group, cover.indptr, cover.indices):
        measured[:, communities] = values
    volume = (cover > 0).T @ np.concatenate(workers.map(strengths_of, workers.nodes)).astype(float)
    # Strengths are single-precision sums, so a closed community may seem to leak a little.
    closed, sizes = volume - inner_weight <= 1e-6 * volume, sizes_of(cover)
    separability = np.where(closed, np.inf, inner_weight / 2 / np.where(closed, 1, volume - inner_weight))
    return Quality(separability, inner_links / (sizes * (sizes - 1)).clip(1), cuts * (linked_members == sizes))


def _send_inner_links(block: Block, starts: np.ndarray, communities: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    links = np.empty(_list_inner_links(block, starts, communities, np.empty(0, INNER)), INNER)
    _list_inner_links(block, starts, communities, links)
    groups = links["community"] % GROUPS
    for group in np.flatnonzero(np.bincount(groups)):
        yield int(group), links[groups == group]


@njit(cache=True, nogil=True)
def _list_inner_links(block: Block, starts: np.ndarray, communities: np.ndarray, links: np.ndarray) -> int:
    """Count each link once for every community that holds both of its ends, and write as many as `links` takes."""
    count = 0
    for row in range(len(block.starts) - 1):
        node = block.first + row
        for link in range(block.starts[row], block.starts[row + 1]):
            contact = block.contacts[link]
            for theirs in range(starts[contact], starts[contact + 1]):
                for ours in range(starts[node], starts[node + 1]):
                    if communities[ours] == communities[theirs]:
                        if count < len(links):
                            inner = links[count]
                            inner.community, inner.source, inner.target = communities[ours], node, contact
                            inner.weight = block.weights[link]
                        count += 1
    return count


def _measure_group(messages: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Lay the communities' subgraphs along the diagonal of one matrix, and measure each."""
    links = np.concatenate(messages)
    prefix = links["community"].astype(np.int64) << 32
    members, rows = np.unique(prefix | links["source"], return_inverse=True)
    ends = rows, np.searchsorted(members, prefix | links["target"])
    matrix = sparse.csr_array((links["weight"].astype(float), ends), shape=(len(members),) * 2)
    communities, firsts = np.unique(members >> 32, return_index=True)
    bounds = np.append(firsts, len(members))
    degrees = matrix.sum(axis=1)
    cuts = _best_cuts(matrix.indptr, matrix.indices, matrix.data, degrees, bounds)
    pieces = connected_components(matrix, directed=False)[1]
    cuts[np.maximum.reduceat(pieces, firsts) != np.minimum.reduceat(pieces, firsts)] = 0
    inner_weight, inner_links = np.add.reduceat(degrees, firsts), np.diff(matrix.indptr[bounds])
    return communities, np.array([inner_weight, inner_links, np.diff(bounds), cuts])


@njit(cache=True, nogil=True)
def _best_cuts(
    starts: np.ndarray, contacts: np.ndarray, weights: np.ndarray, degrees: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """The least conductance among the cuts along each subgraph's slowest-mixing direction.

    The true minimum is NP-hard. This spectral sweep gives an upper bound, and finds any clear bottleneck.
    """
    cuts, position = np.ones(len(bounds) - 1), np.empty(len(degrees))
    passed = np.zeros(len(degrees), np.bool_)
    for community in range(len(cuts)):
        first, stop = bounds[community], bounds[community + 1]
        volume, own = degrees[first:stop].sum(), position[first:stop]
        for node in range(first, stop):
            position[node] = uniform(0, node - first)
        for _ in range(WALK_STEPS):
            mean, spread = 0.0, 1e-300
            for node in range(first, stop):
                pull = 0.0
                for link in range(starts[node], starts[node + 1]):
                    pull += weights[link] * position[contacts[link]]
                position[node] = (position[node] + pull / degrees[node]) / 2
                mean += position[node] * degrees[node] / volume
                spread = max(spread, abs(position[node]))
            for node in range(first, stop):
                position[node] = (position[node] - mean) / spread

        cut, behind = 0.0, 0.0
        for place in np.argsort(own)[:-1]:
            node = first + place
            for link in range(starts[node], starts[node + 1]):
                cut += -weights[link] if passed[contacts[link]] else weights[link]
            passed[node], behind = True, behind + degrees[node]
            cuts[community] = min(cuts[community], max(cut, 0) / max(min(behind, volume - behind), 1e-300))
    return cuts

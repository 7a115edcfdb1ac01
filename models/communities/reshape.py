"""Split and merge whole communities: the moves that no node can make by itself."""

import numpy as np
from numba import njit

from models.communities.graph import Block, most_links
from models.communities.memory import ENTRY, WIDTH, as_sparse, remember, rename, volumes
from models.communities.workers import Workers

SMALLEST_SPLIT = 10

MERGE_FLOW = 0.12
"""A community joins a larger one that receives this share of its links beyond what chance would give."""

TWIN_FLOW = 0.04
"""The same for the two halves of a split, which have to prove that they are distinct."""

ALIKE = 0.9
"""Communities also merge when links between them are this dense against links within them. Chance is no yardstick
for a community that fills most of the graph."""


def split(memory: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move a random half of each community, in place, to an unused label. Returns each label's twin, or itself.

    Where one label had covered two communities, the next rounds pull the halves apart. Elsewhere `merge` undoes this.
    """
    nodes, places = np.nonzero(memory["weight"])
    labels = memory["label"][nodes, places]
    sizes = np.bincount(labels, minlength=len(memory))
    unused, large = np.flatnonzero(sizes == 0), np.flatnonzero(sizes >= SMALLEST_SPLIT)
    count, twins = min(len(unused), len(large)), np.arange(len(memory))
    twins[large[:count]], twins[unused[:count]] = unused[:count], large[:count]
    memory["label"][nodes, places] = np.where(rng.random(len(labels)) < 0.5, twins[labels], labels)
    return twins


def merge(workers: Workers, memory: np.ndarray, strengths: np.ndarray, twins: np.ndarray | None = None) -> None:
    """Make one of each pair of closely linked communities, in place: twins first, then the closest."""
    flows = (as_sparse(memory).T.tocsr() @ as_sparse(np.concatenate(workers.map(surroundings, memory)))).tocoo()
    volume, inner = volumes(memory, strengths), flows.diagonal().astype(float)
    worthwhile = (flows.data > TWIN_FLOW * volume[flows.row]) & (flows.row != flows.col)
    small, large, flow = flows.row[worthwhile], flows.col[worthwhile], flows.data[worthwhile]

    excess = flow / volume[small] - volume[large] / volume.sum()
    needed = MERGE_FLOW if twins is None else np.where(twins[small] == large, TWIN_FLOW, MERGE_FLOW)
    alike = flow > ALIKE * np.sqrt(inner[small] * inner[large])
    pairs = np.flatnonzero((volume[small] <= volume[large]) & ((excess > needed) | alike))
    if twins is not None:
        excess += twins[small] == large
    pairs = pairs[np.argsort(-excess[pairs], kind="stable")]
    rename(memory, pair_off(small[pairs], large[pairs], len(memory)))


@njit(cache=True, nogil=True)
def surroundings(block: Block, memory: np.ndarray) -> np.ndarray:
    """For each node, the communities that most of its link weight leads into, with that weight."""
    _, starts, contacts, weights, _, _ = block
    around = np.zeros((len(starts) - 1, WIDTH), ENTRY)
    flows, met = np.zeros(len(memory), np.float32), np.empty(WIDTH * most_links(block), np.int32)
    for row in range(len(around)):
        count = 0
        for link in range(starts[row], starts[row + 1]):
            for place in range(WIDTH):
                entry = memory[contacts[link], place]
                if entry.weight == 0:
                    break
                met[count] = entry.label
                count += flows[entry.label] == 0
                flows[entry.label] += entry.weight * weights[link]
        for label in met[:count]:
            remember(around, row, label, flows[label])
            flows[label] = 0
    return around


@njit(cache=True)
def pair_off(small: np.ndarray, large: np.ndarray, labels: int) -> np.ndarray:
    """New names for the labels. Each takes part in one merger at most, lest a chain of them swallow the graph."""
    names, taken = np.arange(labels), np.zeros(labels, np.bool_)
    for pair in range(len(small)):
        if not taken[small[pair]] and not taken[large[pair]]:
            names[small[pair]] = large[pair]
            taken[small[pair]] = taken[large[pair]] = True
    return names

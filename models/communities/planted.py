"""Random graphs with known overlapping communities, for tests and benchmarks."""

import numpy as np
from scipy import sparse

from models.communities.graph import Edges


def planted(
    nodes: int,
    edges: int,
    *,
    sizes: tuple[int, int] = (20, 100),
    overlapping: float = 0.1,
    memberships: int = 2,
    mixing: float = 0.2,
    seed: int = 0,
) -> tuple[Edges, sparse.csr_array]:
    """An unweighted graph with exactly this many distinct edges, and its cover.

    In the manner of the LFR benchmark, degrees are heavy-tailed, a share `overlapping` of the nodes divide their
    links among `memberships` communities, and a share `mixing` of the links is drawn with no regard to communities.
    Node numbers say nothing about communities.
    """
    if edges > nodes * (nodes - 1) // 4:
        raise ValueError("A planted graph can hold at most half of all possible edges.")
    rng = np.random.default_rng(seed)
    counts = np.where(rng.random(nodes) < overlapping, memberships, 1)
    members = rng.permutation(np.repeat(np.arange(nodes, dtype=np.int32), counts))
    bounds = np.concatenate([[0], rng.integers(*sizes, endpoint=True, size=len(members) // sizes[0]).cumsum()])
    bounds = np.append(bounds[bounds <= len(members) - sizes[0]], len(members))
    communities = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    activity = (1 + rng.pareto(2.5, nodes)).clip(max=5)
    reach = np.concatenate([[0], (activity / counts)[members].cumsum()])

    keys = np.empty(0, np.int64)
    while wanted := min(edges - len(keys), 5_000_000):
        sources = np.searchsorted(reach, np.sort(rng.random(wanted)) * reach[-1], side="right") - 1
        inside = rng.random(wanted) >= mixing
        low = np.where(inside, reach[bounds[communities[sources]]], 0)
        high = np.where(inside, reach[bounds[communities[sources] + 1]], reach[-1])
        a, b = members[sources], members[np.searchsorted(reach, rng.uniform(low, high), side="right") - 1]
        keys = np.concatenate([keys, (np.minimum(a, b).astype(np.int64) * nodes + np.maximum(a, b))[a != b]])
        keys.sort()
        keys = keys[np.diff(keys, prepend=-1) > 0]
    truth = sparse.csr_array((np.ones(len(members)), (members, communities)), shape=(nodes, len(bounds) - 1))
    return Edges(nodes, keys // nodes, keys % nodes, np.ones(edges, np.float32)), truth

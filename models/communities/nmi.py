"""Normalised mutual information between two covers."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import entr


class Agreement(NamedTuple):
    """Two readings of overlapping NMI. Both are 1 for equal covers."""

    max_normalised: float
    """I(X:Y) / max(H(X), H(Y)) (McDaid, Greene and Hurley, 2011)."""
    lfk: float
    """1 - [H(X|Y)norm + H(Y|X)norm] / 2 (Lancichinetti, Fortunato and Kertész, 2009)."""


def distinct(cover: sparse.csr_array) -> sparse.csr_array:
    """A 0/1 matrix of nodes by communities, without the empty and the repeated communities."""
    columns = (cover > 0).astype(np.int32).tocsc()
    columns.sort_indices()
    members = np.split(columns.indices, columns.indptr[1:-1])
    firsts = {nodes.tobytes(): column for column, nodes in reversed(list(enumerate(members))) if len(nodes)}
    return columns[:, sorted(firsts.values())].tocsr()


def overlapping_nmi(found: sparse.csr_array, truth: sparse.csr_array) -> Agreement:
    """Compare two matrices of the same nodes by communities.

    Each community is a yes-or-no variable over the nodes, explained by the one community of the other cover that
    leaves it the least entropy. As in NetworKit, only communities that intersect can explain each other.

    >>> halves = sparse.csr_array([[1, 0], [1, 0], [0, 1], [0, 1]])
    >>> overlapping_nmi(halves, halves[:, ::-1])
    Agreement(max_normalised=1.0, lfk=1.0)
    """
    x, y = distinct(found), distinct(truth)
    if not x.nnz or not y.nnz:
        return Agreement(float(x.nnz == y.nnz), float(x.nnz == y.nnz))
    nodes, sizes_x, sizes_y = x.shape[0], x.sum(axis=0), y.sum(axis=0)
    entropy_x, entropy_y = (entr(sizes / nodes) + entr(1 - sizes / nodes) for sizes in (sizes_x, sizes_y))
    if not entropy_x.any() and not entropy_y.any():
        return Agreement(1.0, 1.0)

    shared = (x.T @ y).tocoo()
    only_x, only_y = sizes_x[shared.row] - shared.data, sizes_y[shared.col] - shared.data
    agreeing = entr(shared.data / nodes) + entr(1 - (shared.data + only_x + only_y) / nodes)
    differing = entr(only_x / nodes) + entr(only_y / nodes)
    # A community's complement predicts it perfectly, but is no match for it.
    mutual = np.where(agreeing >= differing, entropy_x[shared.row] + entropy_y[shared.col] - agreeing - differing, 0)

    explained_x, explained_y = np.zeros_like(entropy_x), np.zeros_like(entropy_y)
    np.maximum.at(explained_x, shared.row, mutual)
    np.maximum.at(explained_y, shared.col, mutual)
    whole = (explained_x.sum() + explained_y.sum()) / 2 / max(entropy_x.sum(), entropy_y.sum())
    each = (_mean_share(explained_x, entropy_x) + _mean_share(explained_y, entropy_y)) / 2
    return Agreement(min(float(whole), 1.0), min(each, 1.0))


def _mean_share(explained: np.ndarray, entropy: np.ndarray) -> float:
    """A community of all nodes has no entropy to explain, and is left out."""
    uncertain = entropy > 0
    return float((explained[uncertain] / entropy[uncertain]).mean()) if uncertain.any() else 0.0

"""A cover is a sparse matrix of nodes by communities whose rows, the membership strengths, sum to 1."""

import numpy as np
from scipy import sparse


def is_strongest(weights: sparse.csr_array) -> np.ndarray:
    """Mark the first largest stored entry of each row. No row may be empty."""
    largest = np.maximum.reduceat(weights.data, weights.indptr[:-1]).repeat(np.diff(weights.indptr))
    tied, marks = np.flatnonzero(weights.data == largest), np.zeros(weights.nnz, bool)
    marks[tied[np.searchsorted(tied, weights.indptr[:-1])]] = True
    return marks


def sizes_of(cover: sparse.csr_array) -> np.ndarray:
    return np.bincount(cover.indices, minlength=cover.shape[1])


def tidy(weights: sparse.csr_array) -> sparse.csr_array:
    """A cover from weights of labels: the largest community first, and none that lies wholly within another."""
    weights.eliminate_zeros()
    sizes = sizes_of(weights)
    ranked = weights[:, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    members = (ranked > 0).astype(np.int32)
    shared = sparse.tril(members.T @ members, k=-1, format="coo")
    nested = shared.row[shared.data == sizes_of(ranked)[shared.row]]
    cover = ranked[:, np.setdiff1d(np.arange(ranked.shape[1]), nested)]
    cover.sort_indices()
    cover.data /= cover.sum(axis=1).repeat(np.diff(cover.indptr))
    return cover

"""Feature selection by conditional mutual information.

Each pick is the feature X with the largest min I(Y; X | S) over the features S picked so far, so a near copy of an
earlier pick loses however well it predicts Y.
"""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.sparse import csr_array
from scipy.special import xlogy

CANDIDATES = 20_000


def select(features: csr_array, classes: np.ndarray, most: int) -> np.ndarray:
    """Columns of a binary matrix, in the order picked. Stops early when no column adds anything."""
    members = np.eye(classes.max() + 1, dtype=np.float32)[classes]
    information = _mutual_information(features.T @ members, members.sum(axis=0))
    candidates = np.argsort(-information, kind="stable")[:CANDIDATES]
    present = features[:, candidates].T.astype(bool).toarray()
    present = np.pad(present, ((0, 0), (0, -len(classes) % 64)))
    bits = np.ascontiguousarray(np.packbits(present, axis=1, bitorder="little")).view(np.uint64)
    counts = np.arange(len(classes) + 1)
    return candidates[_pick(bits, classes, information[candidates], xlogy(counts, counts), most)]


def _mutual_information(present: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """In nats, times the number of authors."""

    def entropy(counts: np.ndarray) -> np.ndarray:
        counts = counts.astype(float)
        return xlogy(counts.sum(axis=-1), counts.sum(axis=-1)) - xlogy(counts, counts).sum(axis=-1)

    return entropy(totals) - entropy(present) - entropy(totals - present)


@numba.njit(cache=True)
def _pick(bits: np.ndarray, classes: np.ndarray, scores: np.ndarray, xlogx: np.ndarray, most: int) -> np.ndarray:
    """Scores only fall, so a feature is compared with further picks only while it could still win."""
    totals = np.bincount(classes)
    uses = np.zeros((len(bits), len(totals)), np.int64)
    for feature in range(len(bits)):
        _overlap(bits[feature], bits[feature], classes, uses[feature])
    picks, compared = np.empty(most, np.int64), np.zeros(len(bits), np.int64)
    both = np.empty_like(totals)
    for size in range(most):
        best, best_score = -1, 1e-9
        for feature in range(len(bits)):
            while scores[feature] > best_score and compared[feature] < size:
                pick = picks[compared[feature]]
                _overlap(bits[feature], bits[pick], classes, both)
                inside = _gain(both, uses[pick], xlogx)
                outside = _gain(uses[feature] - both, totals - uses[pick], xlogx)
                scores[feature] = min(scores[feature], inside + outside)
                compared[feature] += 1
            if scores[feature] > best_score:
                best, best_score = feature, scores[feature]
        if best < 0:
            return picks[:size]
        picks[size] = best
    return picks


@numba.njit(cache=True)
def _overlap(one: np.ndarray, other: np.ndarray, classes: np.ndarray, counts: np.ndarray) -> None:
    """Count, by class, the authors who have both features."""
    counts[:] = 0
    for word in range(len(one)):
        shared = one[word] & other[word]
        while shared:
            counts[classes[64 * word + np.int64(trailing_zeros(shared))]] += 1
            shared &= shared - np.uint64(1)


@numba.njit(cache=True)
def _gain(present: np.ndarray, totals: np.ndarray, xlogx: np.ndarray) -> float:
    """`_mutual_information` for one feature, by table look-up."""
    gain = xlogx[totals.sum()] - xlogx[present.sum()] - xlogx[totals.sum() - present.sum()]
    for some, total in zip(present, totals):  # noqa: B905 (numba's zip has no `strict`)
        gain += xlogx[some] + xlogx[total - some] - xlogx[total]
    return gain

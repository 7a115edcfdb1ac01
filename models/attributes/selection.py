"""Feature selection by conditional mutual information.

Each pick is the feature X with the largest min I(Y; X | S) over the features S picked so far, so a near copy of an
earlier pick loses however well it predicts Y.
"""

import numba
import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

CANDIDATES = 10_000


def select(features: csr_array, classes: np.ndarray, most: int) -> np.ndarray:
    """Columns of a binary matrix, in the order picked. Stops early when no column adds anything."""
    members = np.eye(classes.max() + 1, dtype=np.float32)[classes]
    information = _mutual_information(features.T @ members, members.sum(axis=0))
    candidates = np.argsort(-information, kind="stable")[:CANDIDATES]
    present = features[:, candidates].T.astype(bool).toarray()
    # Each class fills whole words of its own, so counting by class is counting bits.
    words = [_pack(present[:, classes == label]) for label in range(members.shape[1])]
    owners = np.repeat(np.arange(len(words)), [own.shape[1] for own in words])
    counts = np.arange(len(classes) + 1)
    picks = _pick(np.hstack(words), owners, np.bincount(classes), information[candidates], xlogy(counts, counts), most)
    return candidates[picks]


def _pack(present: np.ndarray) -> np.ndarray:
    padded = np.pad(present, ((0, 0), (0, -present.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def _mutual_information(present: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """In nats, times the number of authors."""

    def entropy(counts: np.ndarray) -> np.ndarray:
        counts = counts.astype(float)
        return xlogy(counts.sum(axis=-1), counts.sum(axis=-1)) - xlogy(counts, counts).sum(axis=-1)

    return entropy(totals) - entropy(present) - entropy(totals - present)


@numba.njit(cache=True)
def _pick(
    bits: np.ndarray, owners: np.ndarray, totals: np.ndarray, scores: np.ndarray, xlogx: np.ndarray, most: int
) -> np.ndarray:
    """Scores only fall, so a feature is compared with further picks only while it could still win."""
    uses = np.zeros((len(bits), len(totals)), np.int64)
    for feature in range(len(bits)):
        for word, owner in enumerate(owners):
            uses[feature, owner] += _ones(bits[feature, word])
    picks, compared = np.empty(most, np.int64), np.zeros(len(bits), np.int64)
    both = np.empty_like(totals)
    for size in range(most):
        best, best_score = -1, 1e-6
        for feature in range(len(bits)):
            while scores[feature] > best_score and compared[feature] < size:
                pick = picks[compared[feature]]
                both[:] = 0
                for word in range(len(owners)):
                    both[owners[word]] += _ones(bits[feature, word] & bits[pick, word])
                gain, all_both, all_feature, all_pick, everyone = 0.0, 0, 0, 0, 0
                for label in range(len(totals)):
                    gain += _cells(both[label], uses[feature, label], uses[pick, label], totals[label], xlogx)
                    all_both, all_feature = all_both + both[label], all_feature + uses[feature, label]
                    all_pick, everyone = all_pick + uses[pick, label], everyone + totals[label]
                scores[feature] = min(scores[feature], gain - _cells(all_both, all_feature, all_pick, everyone, xlogx))
                compared[feature] += 1
            if scores[feature] > best_score:
                best, best_score = feature, scores[feature]
        if best < 0:
            return picks[:size]
        picks[size] = best
    return picks


@numba.njit(cache=True, inline="always")
def _cells(both: int, feature: int, pick: int, total: int, xlogx: np.ndarray) -> float:
    """−total × H(feature | pick), from how many authors have each."""
    joint = xlogx[both] + xlogx[feature - both] + xlogx[pick - both] + xlogx[total - feature - pick + both]
    return joint - xlogx[pick] - xlogx[total - pick]


@numba.njit(cache=True, inline="always")
def _ones(word: np.uint64) -> int:
    """LLVM turns this loop into the CPU's own instruction."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count

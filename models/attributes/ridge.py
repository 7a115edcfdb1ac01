"""The default recipe: ridge regression on centred TF-IDF features.

Learning from authors X with targets Y moves the weights from W₀ to the minimum of

    ‖Y − (X − centre) W − b‖² + λ ‖W − W₀‖²

The first lesson has W₀ = 0. Later ones are passive-aggressive steps taken a batch at a time, so old posts need not
be kept. With few authors and many terms the scores huddle around the mean, which makes the largest one a poor guess:
the accuracy comes from rescaling them on held-out scores, and those are free in the dual form.
"""

from collections.abc import Sequence
from dataclasses import replace

import numba
import numpy as np
from scipy.sparse import csr_array

from models.attributes import context
from models.attributes.evidence import BLOCK, Evidence
from models.attributes.linear import Lesson, Linear
from models.attributes.ngrams import Counts, View
from models.attributes.vocabulary import Vocabulary

VIEWS = {
    "spelling": View("characters", 1, 3),
    "stems": View("uncased_characters", 4, 5),
    "words": View("uncased_tokens", 1, 1),
    "word_pairs": View("uncased_tokens", 2, 2),
    "layout": View("shapes", 4, 5, weight=0.6),
    "profile_spelling": View("uncased_characters", 2, 5, profile=True, weight=0.5),
    "profile_words": View("uncased_tokens", 1, 2, profile=True, weight=0.5),
}
WEIGHTS = {name: view.weight for name, view in VIEWS.items()} | context.WEIGHTS
PENALTY = 0.05
PASSES = 6


def features(vocabulary: Vocabulary, counts: Counts) -> csr_array:
    return vocabulary.weigh(counts, WEIGHTS)


def learn(linear: Linear, evidence: Evidence, targets: np.ndarray) -> Lesson:
    first = not linear.vocabulary.authors
    linear = linear.widen(*linear.vocabulary.grow(evidence.blocks(), len(evidence)), targets.shape[1])
    blocks = [features(linear.vocabulary, counts) for counts in evidence.blocks()]
    if first:
        centre = np.asarray(sum(block.sum(axis=0) for block in blocks)) / len(targets)
        linear = replace(linear, centre=centre.astype(np.float32), intercept=targets.mean(axis=0))
    errors = targets - np.vstack([linear.score(block) for block in blocks])
    if len(blocks) == 1:
        step, held_out_errors = solve(blocks[0], linear.centre, errors, free_intercept=first)
    else:
        step, held_out_errors = descend(blocks, linear.centre, errors)
    linear = replace(linear, weights=linear.weights + step, intercept=linear.intercept - linear.centre @ step)
    rows = np.arange(len(held_out_errors))
    return Lesson(linear, rows, targets[rows] - held_out_errors)


def solve(
    features: csr_array, centre: np.ndarray, errors: np.ndarray, free_intercept: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The exact step in the weights, and the error left on each author by a step taken without them."""
    products = _gram(features)
    # Rounding would break the exact balance that the intercept's leverage below relies on.
    along = products.mean(axis=0) if free_intercept else (features @ centre).astype(float)
    products += (along.mean() if free_intercept else centre @ centre) - along - along[:, None]
    inverse = np.linalg.inv(products + PENALTY * np.eye(len(errors)))
    duals = inverse @ errors
    leverage = 1 / (PENALTY * len(errors)) if free_intercept else 0
    step = features.T @ duals.astype(np.float32) - np.outer(centre, duals.sum(axis=0).astype(np.float32))
    return step, duals / (np.diag(inverse) - leverage)[:, None]


def descend(blocks: Sequence[csr_array], centre: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same step by dual coordinate descent, in time linear in the authors. Some sit out at first, to be scored."""
    step, duals = np.zeros((len(centre), errors.shape[1]), np.float32), np.zeros_like(errors)
    alongs = [block @ centre for block in blocks]
    spared = min(BLOCK, len(errors) // 5)
    random = np.random.default_rng(0)

    def sweep(skip: int) -> None:
        for number in random.permutation(len(blocks)):
            block, own = blocks[number], slice(number * BLOCK, (number + 1) * BLOCK)
            rows = random.permutation(np.arange(0 if number else skip, block.shape[0]))
            _sweep(block.data, block.indices, block.indptr, rows, centre, alongs[number], errors[own], duals[own], step)

    for _ in range(PASSES):
        sweep(spared)
    held_out_errors = errors[:spared] - (blocks[0][:spared] @ step - centre @ step)
    for _ in range(PASSES):
        sweep(0)
    return step, held_out_errors


def _gram(features: csr_array) -> np.ndarray:
    """X Xᵀ. Common terms go through BLAS and rare ones pair by pair, which beats either way alone several times."""
    columns = features.tocsc()
    common = np.diff(columns.indptr) > 4 + features.shape[0] // 24
    dense, upper = _split(columns.data, columns.indices, columns.indptr, common, features.shape[0])
    return upper + np.triu(upper, 1).T + dense.T @ dense


@numba.njit(cache=True)
def _split(
    values: np.ndarray, rows: np.ndarray, ends: np.ndarray, common: np.ndarray, authors: int
) -> tuple[np.ndarray, np.ndarray]:
    dense, upper = np.zeros((common.sum(), authors), np.float32), np.zeros((authors, authors))
    filled = 0
    for column in range(len(common)):
        for entry in range(ends[column], ends[column + 1]):
            if common[column]:
                dense[filled, rows[entry]] = values[entry]
            else:
                for other in range(entry, ends[column + 1]):
                    upper[rows[entry], rows[other]] += values[entry] * values[other]
        filled += common[column]
    return dense, upper


@numba.njit(cache=True, fastmath=True)
def _sweep(
    values: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
    rows: np.ndarray,
    centre: np.ndarray,
    along: np.ndarray,
    errors: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Subtracting the centre would make rows dense, so it is tracked apart: the true weights are W − owed × centre."""
    squared = np.sum(centre.astype(np.float64) ** 2)
    for output in range(weights.shape[1]):
        own = weights[:, output]
        owed, offset = 0.0, np.sum(centre.astype(np.float64) * own)
        for row in rows:
            score, length = -owed * along[row] - offset, squared - 2 * along[row]
            for entry in range(ends[row], ends[row + 1]):
                score += values[entry] * own[columns[entry]]
                length += values[entry] ** 2
            change = (errors[row, output] - score - PENALTY * duals[row, output]) / (length + PENALTY)
            for entry in range(ends[row], ends[row + 1]):
                own[columns[entry]] += change * values[entry]
            duals[row, output] += change
            owed += change
            offset += change * (along[row] - squared)
        own -= owed * centre

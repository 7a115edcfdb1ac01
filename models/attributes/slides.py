"""The recipe of Korshunov's slides (RCDL 2013).

Binary 1- to 7-grams over cased and uncased characters and tokens, selected by conditional mutual information and
learnt by the online passive-aggressive algorithm, one category against the rest.
"""

from dataclasses import replace
from typing import get_args

import numba
import numpy as np
from scipy.sparse import csr_array, vstack

from models.attributes.evidence import BLOCK, Evidence
from models.attributes.linear import Lesson, Linear
from models.attributes.ngrams import Counts, View
from models.attributes.selection import select
from models.attributes.symbols import Alphabet
from models.attributes.vocabulary import Vocabulary

VIEWS = {
    f"{'profile_' * profile}{alphabet}": View(alphabet, 1, 7, profile)
    for alphabet in get_args(Alphabet)
    for profile in (False, True)
    if alphabet != "shapes"
}
SELECTED = 1000
PASSES = 10
AGGRESSIVENESS = 1.0
SLACK = 0.1
"""The error in a number, in standard deviations, that is left alone."""
FOLDS = 3


def features(vocabulary: Vocabulary, counts: Counts) -> csr_array:
    return vocabulary.mark(counts)


def learn(linear: Linear, evidence: Evidence, targets: np.ndarray) -> Lesson:
    """Selection sees the labels, so held-out scores come from running the whole recipe again without some rows."""
    learnt = _fit(linear, evidence, targets)
    everyone = np.arange(len(targets))
    folds = [everyone[fold::FOLDS] for fold in range(min(len(targets), FOLDS if len(targets) <= BLOCK else 1))]
    held_out = []
    for fold in folds:
        rest = np.delete(everyone, fold)
        trial = _fit(linear, evidence.take(rest), targets[rest])
        held_out += [trial.score(features(trial.vocabulary, counts)) for counts in evidence.take(fold).blocks()]
    return Lesson(learnt, np.concatenate(folds), np.vstack(held_out))


def _fit(linear: Linear, evidence: Evidence, targets: np.ndarray) -> Linear:
    if linear.vocabulary.authors:
        vocabulary = replace(linear.vocabulary, authors=linear.vocabulary.authors + len(targets))
    else:
        vocabulary = _choose_terms(evidence, targets)
    linear = linear.widen(vocabulary, np.arange(len(linear.weights)), targets.shape[1])
    if len(targets):
        matrix = vstack([features(vocabulary, counts) for counts in evidence.blocks()], format="csr")
        random = np.random.default_rng(0)
        order = np.concatenate([random.permutation(len(targets)) for _ in range(PASSES)])
        passive_aggressive(matrix.indices, matrix.indptr, order, targets, linear.weights, linear.intercept)
    return linear


def _choose_terms(evidence: Evidence, targets: np.ndarray) -> Vocabulary:
    """From the first block of authors, who come shuffled. A number is cut into quartiles for the purpose."""
    sample, targets = next(evidence.blocks()), targets[:BLOCK]
    vocabulary, _ = Vocabulary({}).grow([sample], len(evidence))
    if targets.shape[1] == 1:
        classes = np.digitize(targets[:, 0], np.quantile(targets, [0.25, 0.5, 0.75]))
    else:
        classes = targets.argmax(axis=1)
    chosen = np.zeros(len(vocabulary), bool)
    chosen[select(vocabulary.mark(sample), classes, SELECTED)] = True
    return vocabulary.keep(chosen)


@numba.njit(cache=True)
def passive_aggressive(
    columns: np.ndarray,
    ends: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    intercept: np.ndarray,
) -> None:
    """PA-I over binary rows, in place: the smallest step that removes a row's loss, up to a cap."""
    for row in order:
        present = columns[ends[row] : ends[row + 1]]
        for output, target in enumerate(targets[row]):
            score = intercept[output]
            for column in present:
                score += weights[column, output]
            if targets.shape[1] == 1:
                sign, loss = np.sign(target - score), abs(target - score) - SLACK
            else:
                sign = 2 * target - 1
                loss = 1 - sign * score
            if loss > 0:
                step = sign * min(AGGRESSIVENESS, loss / (len(present) + 1))
                intercept[output] += step
                for column in present:
                    weights[column, output] += step

"""Location from user vectors, as in section 6.1 of Singh, Bagchi and Singla (2015), and the paper's two baselines.

Places are numbered from 0, and `UNKNOWN` marks a user with no label.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import log_expit, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

from models.attributes.calibration import Softmax
from models.attributes.evaluation import split

Method = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From every user's known place, and the rows asked about, to a place for each of those rows."""

UNKNOWN = -1
LOOSENESS = 20.0
"""liblinear's C. Features are about unit length, and a place may have a single label."""
ROWS = 16_384
ENOUGH_HELD_OUT = 2000


def describe(vectors: np.ndarray, adopted: csr_array | None = None) -> csr_array:
    """Features for each user, made without labels. `adopted` is a binary matrix of users by hashtags.

    The few directions that dominate the vectors follow language or party more than place, so they are shrunk.
    """
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    evened = csr_array(normalize(centred @ (directions / np.sqrt(np.maximum(variances, 2 * variances.mean() + 1e-9)))))
    if adopted is None or not adopted.nnz:
        return evened
    adopters = adopted.sum(axis=0)
    rarity = np.log(len(vectors) / np.maximum(adopters, 1)) ** 2 * (adopters > 1)
    return hstack([evened, normalize(adopted * rarity)], format="csr", dtype=np.float32)


def classify(features: csr_array, places: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One-vs-rest logistic regression. Returns each row's likeliest place, and its share of the probability."""
    labelled = np.flatnonzero(places != UNKNOWN)
    if len(set(places[labelled])) == 1:
        return majority(places, rows), np.full(len(rows), 0.5)
    used = np.unique(features[labelled].indices)
    one = LogisticRegression(C=LOOSENESS, solver="liblinear", tol=1e-3, random_state=0)
    model = OneVsRestClassifier(one).fit(features[labelled][:, used], places[labelled])
    weights = np.ascontiguousarray(np.vstack([own.coef_ for own in model.estimators_]).T, np.float32)
    intercepts = np.concatenate([own.intercept_ for own in model.estimators_])
    guesses, shares = [], []
    for part in np.array_split(rows, len(rows) // ROWS + 1):
        scores = features[part][:, used] @ weights + intercepts
        chances = softmax(log_expit(np.hstack([-scores, scores]) if len(intercepts) == 1 else scores), axis=1)
        guesses.append(model.classes_[chances.argmax(axis=1)])
        shares.append(chances.max(axis=1))
    return np.concatenate(guesses), np.concatenate(shares)


def locate(features: csr_array, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every user's place and the chance that it is right, calibrated on folds. A labelled user keeps their label."""
    labelled, unlabelled = np.flatnonzero(places != UNKNOWN), np.flatnonzero(places == UNKNOWN)
    hits: list[bool] = []
    held_out: list[float] = []
    for fold in split(places[labelled], min(5, len(labelled)), repeats=1):
        if len(hits) < ENOUGH_HELD_OUT:
            guesses, shares = classify(features, _without(places, labelled[fold]), labelled[fold])
            hits.extend(guesses == places[labelled[fold]])
            held_out.extend(shares)
    calibrated = Softmax.fit(_wrong_or_right(np.array(held_out)), np.array(hits, int))
    found, confidences = places.copy(), np.ones(len(places))
    if len(unlabelled):
        found[unlabelled], shares = classify(features, places, unlabelled)
        confidences[unlabelled] = calibrated(_wrong_or_right(shares))[:, 1]
    return found, confidences


def majority(places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.full(len(rows), np.bincount(places[places != UNKNOWN]).argmax())


def friends(follows: csr_array, places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The commonest place among those a user follows. Ties, and users who follow no label, go to the commoner place."""
    labelled = np.flatnonzero(places != UNKNOWN)
    members = csr_array((np.ones(len(labelled)), (labelled, places[labelled])), shape=(len(places), places.max() + 1))
    votes = follows[rows] @ members
    votes.data += members.sum(axis=0)[votes.indices] / (len(labelled) + 1)
    return np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1), majority(places, rows))


def compare(
    methods: Mapping[str, Method], places: np.ndarray, shares: Sequence[float], repeats: int
) -> dict[str, np.ndarray]:
    """Each method's accuracy, by share and repeat, on the labelled users outside a random share that it is shown."""
    labelled, random = np.flatnonzero(places != UNKNOWN), np.random.default_rng(0)
    accuracies = {name: np.zeros((len(shares), repeats)) for name in methods}
    for repeat in range(repeats):
        shuffled = random.permutation(labelled)
        for column, share in enumerate(shares):
            tested = shuffled[np.clip(round(share * len(labelled)), 1, len(labelled) - 1) :]
            for name, method in methods.items():
                accuracies[name][column, repeat] = np.mean(method(_without(places, tested), tested) == places[tested])
    return accuracies


def _without(places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    known = places.copy()
    known[rows] = UNKNOWN
    return known


def _wrong_or_right(shares: np.ndarray) -> np.ndarray:
    return np.outer(logit(shares.clip(1e-6, 1 - 1e-6)), [-0.5, 0.5])

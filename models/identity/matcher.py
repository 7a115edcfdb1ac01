"""The way in: two networks go in, and one-to-one matches with their evidence come out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.identity.assignment import best_matching
from models.identity.baselines import profile_distance, weighted_sum
from models.identity.fields import Field
from models.identity.joint import CONFIDENT, JointModel
from models.identity.links import Links
from models.identity.network import Network
from models.identity.pairs import Pairs
from models.identity.profiles import Profiles

Method = Literal["joint", "weighted-sum", "profile-distance"]
BASELINE_WIDTH = 10


@dataclass(frozen=True)
class Matches:
    """The given anchors, then the best guess for everybody else, however doubtful."""

    pairs: Pairs
    scores: np.ndarray
    shared_contacts: np.ndarray
    dice: np.ndarray
    similarities: dict[str, np.ndarray]
    calibrated: bool
    """Whether the scores rest on profiles or on enough anchors, and so can be read as probabilities."""


def find_matches(
    a: Network,
    b: Network,
    fields: Sequence[Field],
    anchors: Pairs,
    *,
    method: Method = "joint",
    seed: int = 0,
    report: Callable[[str], None] = lambda stage: None,
) -> Matches:
    """Match the nodes of two networks. Exact ties go by node number, so number the nodes at random."""
    if min(len(np.unique(anchors.a)), len(np.unique(anchors.b))) < len(anchors):
        raise ValueError("Anchors must be one-to-one.")
    rng, shape = np.random.default_rng(seed), (a.size, b.size)
    if method == "joint":
        model = JointModel(a, b, fields, anchors, rng, report)
        (pairs, scores), calibrated = model.infer(), model.calibrated
    else:
        (pairs, scores), calibrated = _baseline(method, Profiles(fields, shape, BASELINE_WIDTH, rng), anchors), False

    report("Choosing the best configuration")
    chosen = best_matching(pairs, scores)
    pairs = Pairs(np.r_[anchors.a, pairs.a[chosen]], np.r_[anchors.b, pairs.b[chosen]])
    scores = np.r_[np.ones(len(anchors)), scores[chosen]]
    links = Links(a, b, pairs.matrix(scores, shape))
    similarities = {field.name: field.similarity(pairs) for field in fields}
    return Matches(pairs, scores, links.shared(pairs), links.dice(pairs), similarities, calibrated)


def _baseline(method: Method, profiles: Profiles, anchors: Pairs) -> tuple[Pairs, np.ndarray]:
    if not profiles.fields:
        raise ValueError(f"The {method} method compares profiles, and the networks have no field in common.")
    pairs = profiles.candidates
    if method == "weighted-sum":
        scores = weighted_sum(profiles.fields, pairs)
    else:
        examples = anchors if len(anchors) else pairs[profiles.fit(anchors) > CONFIDENT]
        scores = profile_distance(profiles.fields, pairs, examples)
    useful = ~pairs.touching(anchors) & (scores > 0)
    return pairs[useful], scores[useful]

"""The slides' two baselines. Both score pairs by their profiles alone."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.identity.fields import Field
from models.identity.pairs import Pairs


def weighted_sum(fields: Sequence[Field], pairs: Pairs) -> np.ndarray:
    """The mean similarity of the fields that both profiles have, each weighted by how well it tells people apart."""
    similarities = _similarities(fields, pairs)
    weights = np.array([np.log1p(len(np.unique(np.concatenate(field.codes)))) for field in fields])
    return np.nan_to_num(similarities) @ weights / np.maximum(~np.isnan(similarities) @ weights, 1e-9)


def profile_distance(fields: Sequence[Field], pairs: Pairs, anchors: Pairs) -> np.ndarray:
    """1 − distance: a classifier's probability of one person, learned from the anchors against their rivals."""
    rivals = pairs[pairs.touching(anchors) & ~pairs.among(anchors)]
    if not len(rivals):
        raise ValueError("The profile-distance method needs anchors to learn from, and the profiles suggest none.")

    def describe(some: Pairs) -> np.ndarray:
        similarities = _similarities(fields, some)
        return np.hstack([np.nan_to_num(similarities), np.isnan(similarities)])

    examples = np.vstack([describe(anchors), describe(rivals)])
    classifier = LogisticRegression(C=100, max_iter=500).fit(examples, np.arange(len(examples)) < len(anchors))
    return classifier.predict_proba(describe(pairs))[:, 1]


def _similarities(fields: Sequence[Field], pairs: Pairs) -> np.ndarray:
    return np.column_stack([field.similarity(pairs) for field in fields])

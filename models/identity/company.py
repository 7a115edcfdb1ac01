"""Tells namesakes apart by the company that they keep, even where none of their contacts is matched yet."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from models.identity.fields import Field
from models.identity.network import Network
from models.identity.pairs import Pairs, pair_products, top_products
from models.identity.signals import Signal

WIDTH, LOOKUP_EFFORT = 8, 1000


class Company:
    """A node's keys join its whole profile with its degree, and with each of its contacts' whole profiles."""

    def __init__(self, a: Network, b: Network, fields: Sequence[Field]) -> None:
        profiles = np.unique([np.concatenate(field.codes) for field in fields], axis=1, return_inverse=True)[1]
        ends_a, ends_b = Pairs.of(a.links), Pairs.of(b.links)
        nodes = np.r_[ends_a.a, a.size + ends_b.a, np.arange(len(profiles))]
        details = np.r_[profiles[ends_a.b], profiles[a.size + ends_b.b], len(profiles) + np.r_[a.degrees, b.degrees]]
        keys = np.unique(Pairs(profiles[nodes], details.astype(np.int64)).keys, return_inverse=True)[1]
        counts = Pairs(nodes, keys).matrix(np.ones(len(nodes)), (len(profiles), keys.max() + 1))
        rows = csr_array(TfidfTransformer().fit_transform(counts)).sorted_indices()
        self._left, self._right = left, right = rows[: a.size], rows[a.size :]
        self.candidates = Pairs.union(
            top_products(left, right.T.tocsr(), WIDTH, LOOKUP_EFFORT),
            top_products(right, left.T.tocsr(), WIDTH, LOOKUP_EFFORT).flipped,
        )

    def signals(self, pairs: Pairs) -> list[Signal]:
        cosines = pair_products(self._left, self._right, pairs)
        return [Signal(cosines), Signal(cosines**4)]

"""What is known about a user besides their text: their vector, their communities and their neighbours."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from models.attributes.ngrams import KEYS, Counts, key

MEASURED = ("vectors", "neighbour_labels")
"""Views whose values are used as they are, with no logarithm and no reward for rarity."""

WEIGHTS = {"vectors": 1.0, "communities": 0.5, "neighbours": 1.0, "neighbour_labels": 0.5}


@dataclass(frozen=True)
class Context:
    """Each part is optional, and maps users to what is known of them."""

    vectors: Mapping[str, np.ndarray] | None = None
    communities: Mapping[str, Sequence[str]] | None = None
    neighbours: Mapping[str, Sequence[str]] | None = None
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def parts(self) -> list[str]:
        return [part for part in ("vectors", "communities", "neighbours") if getattr(self, part) is not None]

    def count(self, users: Sequence[str]) -> Counts:
        counts = {}
        if self.vectors is not None:
            vectors = (self.vectors.get(user, ()) for user in users)
            counts["vectors"] = _matrix({str(axis): value for axis, value in enumerate(row)} for row in vectors)
        if self.communities is not None:
            counts["communities"] = _matrix(Counter(self.communities.get(user, ())) for user in users)
        if self.neighbours is not None:
            circles = {user: set(self.neighbours.get(user, ())) - {user} for user in users}
            counts["neighbours"] = _matrix(Counter(sorted({user, *circles[user]})) for user in users)
            counts["neighbour_labels"] = _matrix(
                Counter(sorted(self.labels[other] for other in circles[user] if other in self.labels)) for user in users
            )
        return counts


def _matrix(rows: Iterable[Mapping[str, float]]) -> csr_array:
    keys: list[int] = []
    values: list[float] = []
    ends = [0]
    for row in rows:
        keys.extend(map(key, row))
        values.extend(row.values())
        ends.append(len(keys))
    arrays = np.array(values, np.float32), np.array(keys, np.int32), np.array(ends, np.int32)
    return csr_array(arrays, shape=(len(ends) - 1, KEYS))

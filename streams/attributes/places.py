"""A state's users, their labels and their follows, as the arrays that location needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from models.attributes.location import UNKNOWN, Method, classify, describe, friends, majority
from models.engine.engine import Engine
from streams.attributes.labels import read_labels, values
from streams.errors import UptakeError
from streams.matrices import adopted_by, link_matrix
from streams.wording import counted

USUAL_COLUMNS = ("location", "time_zone", "region", "place", "state", "country", "city")
MOST_PLACES = 2000


@dataclass(frozen=True)
class Population:
    users: pl.Series
    vectors: np.ndarray
    adopted: csr_array
    names: np.ndarray
    places: np.ndarray
    """For each user, an index into `names`, or `UNKNOWN`."""

    @classmethod
    def of(cls, engine: Engine, labels: Mapping[str, str]) -> "Population":
        listed, vectors = engine.user_vectors()
        users = pl.Series(listed, dtype=pl.String)
        labelled = [row for row, user in enumerate(listed) if user in labels]
        names, numbers = np.unique(np.array([labels[listed[row]] for row in labelled], object), return_inverse=True)
        if len(names) < 2:
            raise UptakeError(
                f"{len(labelled):,} of the {counted(len(labels), 'labelled user')} have a vector, in "
                f"{counted(len(names), 'place')}; two places are needed. Check that the labels name users as the "
                f"posts do (the labels have {next(iter(labels))!r}), or replay more posts"
            )
        if len(names) > MOST_PLACES:
            raise UptakeError(
                f"the labels name {len(names):,} places; merge them into {MOST_PLACES:,} regions or fewer"
            )
        places = np.full(len(users), UNKNOWN)
        places[labelled] = numbers
        return cls(users, vectors, adopted_by(engine, users)[1], names, places)

    def methods(self, follows: pl.DataFrame | None) -> dict[str, Method]:
        """The baselines, the paper's classifier, and the default one."""
        methods: dict[str, Method] = {"majority": majority}
        if follows is not None:
            links = link_matrix(follows["source"], follows["target"], self.users, self.users)
            if not links.nnz:
                raise UptakeError("no follow joins two of the state's users; check that the ids are the same")
            methods["friends"] = partial(friends, links)
        methods["vectors"] = partial(_likeliest, describe(self.vectors))
        methods["vectors and hashtags"] = partial(_likeliest, describe(self.vectors, self.adopted))
        return methods


def read_places(path: Path, column: str | None) -> dict[str, str]:
    return values(read_labels(path, *([column] if column else USUAL_COLUMNS)))


def _likeliest(features: csr_array, places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return classify(features, places, rows)[0]

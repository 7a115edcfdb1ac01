"""The users of a saved state as a graph."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from models.communities.tastes import nearest_graph, typical_hashtags
from models.communities.workers import Threads
from streams.communities.network import Network
from streams.errors import UptakeError
from streams.reading.edges import numbers_of
from streams.state.folder import open_state

TYPICAL_HASHTAGS = 8


@dataclass(frozen=True)
class Audience:
    """The graph of nearest user vectors, and which hashtags each of its users adopted."""

    network: Network
    hashtags: pl.Series
    adopted: sparse.csr_array

    def topics(self, cover: sparse.csr_array) -> list[str]:
        """Each community's typical hashtags, best first, between spaces."""
        typical = typical_hashtags(cover, self.adopted, TYPICAL_HASHTAGS)
        return [" ".join(self.hashtags.gather(columns)) for columns in typical]


def read_audience(folder: Path, neighbours: int) -> Audience:
    engine = open_state(folder)
    users, vectors = engine.user_vectors()
    if len(users) < 2:
        raise UptakeError(f"the state in {folder} has too few user vectors for communities; replay more posts into it")
    names = pl.Series("node", users)
    adopters, hashtags = (pl.Series(column, dtype=pl.String) for column in engine.history())
    history = pl.DataFrame({"user": numbers_of(adopters, names), "hashtag": hashtags}).drop_nulls()
    hashtags = history["hashtag"].unique().sort()
    entries = history["user"].to_numpy(), numbers_of(history["hashtag"], hashtags).to_numpy()
    adopted = sparse.csr_array((np.ones(len(history), np.float32), entries), shape=(len(names), len(hashtags)))
    return Audience(Network(names, Threads(nearest_graph(vectors, neighbours))), hashtags, adopted)

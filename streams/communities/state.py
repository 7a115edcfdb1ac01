"""The users of a saved state as a graph."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from scipy import sparse

from models.communities.tastes import nearest_graph, typical_hashtags
from models.communities.workers import Threads
from streams.communities.network import Network
from streams.errors import UptakeError
from streams.matrices import adopted_by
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
    return Audience(Network(names, Threads(nearest_graph(vectors, neighbours))), *adopted_by(engine, names))

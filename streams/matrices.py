"""Tables of named pairs as sparse matrices."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from models.engine.engine import Engine
from streams.reading.edges import numbers_of


def link_matrix(sources: pl.Series, targets: pl.Series, rows: pl.Series, columns: pl.Series) -> csr_array:
    """Ones for the pairs whose source names one of the rows and whose target one of the columns."""
    ends = pl.DataFrame({"row": numbers_of(sources, rows), "column": numbers_of(targets, columns)})
    pairs = ends.drop_nulls().unique().to_numpy()
    return csr_array((np.ones(len(pairs), np.float32), pairs.T), shape=(len(rows), len(columns)))


def adopted_by(engine: Engine, users: pl.Series) -> tuple[pl.Series, csr_array]:
    """The hashtags that the engine retains, and a matrix of these users by them."""
    adopters, adopted = (pl.Series(column, dtype=pl.String) for column in engine.history())
    hashtags = adopted.unique().sort()
    return hashtags, link_matrix(adopters, adopted, users, hashtags)

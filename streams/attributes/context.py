"""Read what is known of users besides their text."""

from pathlib import Path

import polars as pl

from models.attributes.context import Context
from streams.attributes.options import ContextOptions
from streams.reading.edges import ENDS
from streams.reading.tables import read_table


def read_context(options: ContextOptions) -> Context:
    vectors = communities = neighbours = None
    if options.vectors:
        from streams.state.folder import open_state

        vectors = dict(zip(*open_state(options.vectors).user_vectors(), strict=True))
    if options.communities:
        communities = _grouped(read_table(options.communities, {"node": ["node", "user"], "community": []}))
    if options.edges:
        edges = read_follows(options.edges)
        neighbours = _grouped(pl.concat([edges, edges.select(source="target", target="source")]))
    return Context(vectors, communities, neighbours)


def read_follows(path: Path) -> pl.DataFrame:
    """A row with no followee is a user who follows nobody."""
    return read_table(path, ENDS).drop_nulls()


def _grouped(pairs: pl.DataFrame) -> dict[str, list[str]]:
    return dict(pairs.drop_nulls().unique(maintain_order=True).group_by(pairs.columns[0]).agg(pl.all()).iter_rows())

"""Edge lists: follows, mentions or any other graph."""

from pathlib import Path

import polars as pl

from streams.errors import UptakeError
from streams.reading.tables import read_table

_USUAL = {
    "source": "source from src follower FromNodeId source_id node1 user1 id1 u a user",
    "target": "target to dst followee ToNodeId target_id node2 user2 id2 v b friend",
}
ENDS = {end: names.split() for end, names in _USUAL.items()}
WEIGHT = {"weight": ["weight", "count", "strength"]}

HEAVIEST = 1e20
"""Weights are kept in single precision, and their sums must fit too."""


def read_edges(path: Path, weighted: bool) -> pl.DataFrame:
    """The columns source, target and weight of one file."""
    table = read_table(path, ENDS, WEIGHT if weighted else {})
    if table["target"].has_nulls():
        source = table.filter(pl.col("target").is_null())["source"][0]
        raise UptakeError(f"{path}: an edge from {source!r} has no target")
    if "weight" not in table.columns:
        return table.select(*ENDS, weight=pl.lit(1, pl.Float32))
    weights = table["weight"].str.strip_chars().cast(pl.Float64, strict=False)
    for edge in table.filter(~weights.is_between(0, HEAVIEST).fill_null(False)).head(1).iter_rows(named=True):
        raise UptakeError(
            f"{path}: the edge from {edge['source']!r} to {edge['target']!r} has the weight {edge['weight'] or ''!r}; "
            f"give numbers from 0 to {HEAVIEST:g}, or ignore the column with --no-weighted"
        )
    return table.select(*ENDS, weight=weights.cast(pl.Float32))


def numbers_of(nodes: pl.Series, names: pl.Series) -> pl.Series:
    """Each node's place in `names`, or null."""
    places = names.to_frame("node").with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
    return nodes.to_frame("node").join(places, on="node", how="left", maintain_order="left")["number"]

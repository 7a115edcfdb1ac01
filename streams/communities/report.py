"""Find a network's communities, write the files that were asked for, and say what was found."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from models.communities.cover import sizes_of
from models.communities.detect import count_rounds, detect
from models.communities.nmi import overlapping_nmi
from models.communities.quality import measure
from models.communities.recipe import Recipe
from streams.communities.network import Network, read_cover
from streams.communities.options import Outputs
from streams.console import progress, say
from streams.outputs import STANDARD
from streams.reading.tables import write_table
from streams.wording import printable

LISTED = 10
Describe = Callable[[sparse.csr_array], Sequence[str]]


def report(
    network: Network, recipe: Recipe, outputs: Outputs, truth: Path | None, describe: Describe | None = None
) -> None:
    """`describe` gives each community of a cover its hashtags."""
    known = read_cover(truth, network.names) if truth else None
    with progress("Finding communities", count_rounds(recipe)) as update:
        cover = detect(network.workers, recipe, lambda: update(advance=1))
    topics = describe(cover) if describe else []
    write_outputs(outputs, network, cover, topics)

    lines = overview(network, cover, topics)
    if known is not None:
        agreement = overlapping_nmi(cover, known)
        lines.append(f"Overlapping NMI: {agreement.max_normalised:.4f} max-normalised, {agreement.lfk:.4f} LFK")
    if not outputs.paths():
        lines.append("Add --out COVER.csv to save the memberships.")
    say("\n".join(map(printable, lines)), stderr=STANDARD in outputs.paths())


def write_outputs(outputs: Outputs, network: Network, cover: sparse.csr_array, topics: Sequence[str]) -> None:
    if outputs.out:
        memberships = membership_table(network.names, cover)
        write_table(memberships if outputs.strengths else memberships.drop("strength"), outputs.out)
    if outputs.summary:
        write_table(summary_table(network, cover, topics), outputs.summary)
    if outputs.graphml:
        from streams.communities.graphml import write_graphml

        write_graphml(outputs.graphml, network, cover, topics)
    if outputs.picture:
        from streams.communities.picture import write_picture

        write_picture(outputs.picture, network, cover, topics)


def membership_table(names: pl.Series, cover: sparse.csr_array) -> pl.DataFrame:
    """A row per membership: community by community, the firmest members first."""
    entries = cover.tocoo()
    strengths = entries.data.astype(float).round(4).clip(1e-4)
    table = pl.DataFrame({"node": names.gather(entries.row), "community": entries.col, "strength": strengths})
    return table[np.lexsort((-strengths, entries.col))]


def summary_table(network: Network, cover: sparse.csr_array, topics: Sequence[str]) -> pl.DataFrame:
    quality = {name: values.round(6) for name, values in measure(network.workers, cover)._asdict().items()}
    table = pl.DataFrame({"community": np.arange(cover.shape[1]), "size": sizes_of(cover), **quality})
    return table.with_columns(hashtags=pl.Series(topics)) if topics else table


def overview(network: Network, cover: sparse.csr_array, topics: Sequence[str]) -> list[str]:
    sizes, several = sizes_of(cover), np.count_nonzero(np.diff(cover.indptr) > 1)
    return [
        f"Nodes: {len(network.names):,}, of which {several:,} in several communities",
        f"Communities: {len(sizes):,}, of {sizes.min():,} to {sizes.max():,} nodes (median {np.median(sizes):,.0f})",
        *(f"{number:>4} {sizes[number]:>9,}  {topic}" for number, topic in enumerate(topics[:LISTED])),
    ]

"""Read one network's accounts and links, and tables of pairs across two networks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from models.identity.fields import Field, prior_field
from models.identity.network import Network
from models.identity.pairs import Pairs
from streams.errors import UptakeError
from streams.identity.columns import traits
from streams.reading.edges import ENDS, numbers_of, read_edges
from streams.reading.tables import read_table

NODE = {"node": ["node", "id", "user", "user_id", "account"]}
PAIR = {"a": ["a", "source"], "b": ["b", "target"]}


@dataclass(frozen=True)
class Accounts:
    """A network as read. An account's number is its row in `ids` and in `profiles`."""

    ids: pl.Series
    profiles: pl.DataFrame
    links: Pairs
    weights: np.ndarray | None

    def network(self, compared: list[str]) -> Network:
        return Network(len(self.ids), self.links, self.weights, traits(self.profiles, compared))


def read_accounts(
    edges: Path | None, weighted: bool, profiles: Path | None, named: list[pl.Series], seed: list[int]
) -> Accounts:
    """Everybody in the edge list, in the profiles or `named` elsewhere, numbered at random."""
    links = read_edges(edges, weighted) if edges else pl.DataFrame(schema=dict.fromkeys(ENDS, pl.String))
    table = _read_profiles(profiles) if profiles else pl.DataFrame(schema={"node": pl.String})
    # Sorting makes the row order irrelevant, and shuffling each side its own way does the same for the ids.
    ids = pl.concat([table["node"], links["source"], links["target"], *named]).unique().sort()
    if ids.is_empty():
        raise UptakeError(f"{profiles or edges or 'the table of prior similarities'} lists no accounts")
    ids = ids.gather(np.random.default_rng(seed).permutation(len(ids)))
    return Accounts(
        ids,
        ids.to_frame().join(table, on="node", how="left", maintain_order="left").drop("node"),
        Pairs(_positions(links["source"], ids), _positions(links["target"], ids)),
        links["weight"].to_numpy() if "weight" in links.columns else None,
    )


def read_pairs(path: Path) -> pl.DataFrame:
    """A one-to-one table with the columns a and b."""
    table = _complete(read_table(path, PAIR), path).unique(maintain_order=True)
    for side in PAIR:
        for account in table[side].filter(table[side].is_duplicated()).head(1):
            raise UptakeError(f"{path} gives the account {account!r} in column {side} more than one partner")
    return table


def read_prior(path: Path) -> pl.DataFrame:
    table = _complete(read_table(path, {**PAIR, "similarity": ["similarity", "score", "weight"]}), path)
    numbers = table["similarity"].str.strip_chars().cast(pl.Float64, strict=False)
    for a, b, text in (
        table.filter(~numbers.is_between(0, 1).fill_null(False)).select(*PAIR, "similarity").head(1).rows()
    ):
        raise UptakeError(f"{path}: the similarity of {a!r} and {b!r} is {text!r}; give numbers from 0 to 1")
    return table.with_columns(numbers).group_by("a", "b").max()


def locate(table: pl.DataFrame, a: Accounts, b: Accounts) -> Pairs:
    """The pairs of the table whose accounts both exist, by number and sorted."""
    pairs = Pairs(_positions(table["a"], a.ids), _positions(table["b"], b.ids))
    return Pairs.union(pairs[(pairs.a >= 0) & (pairs.b >= 0)])


def locate_prior(table: pl.DataFrame, a: Accounts, b: Accounts) -> Field:
    pairs = Pairs(_positions(table["a"], a.ids), _positions(table["b"], b.ids))
    return prior_field("prior", pairs.matrix(table["similarity"].to_numpy(), (len(a.ids), len(b.ids))))


def _read_profiles(path: Path) -> pl.DataFrame:
    table = read_table(path, NODE, rest=True).unique(maintain_order=True)
    for account in table["node"].filter(table["node"].is_duplicated()).head(1):
        raise UptakeError(f"{path} has two different profiles for the account {account!r}")
    return table


def _complete(table: pl.DataFrame, path: Path) -> pl.DataFrame:
    for column in table:
        for row in column.is_null().arg_true().head(1):
            raise UptakeError(f"{path}: data row {row + 1} has no {column.name}")
    return table


def _positions(accounts: pl.Series, ids: pl.Series) -> np.ndarray:
    return numbers_of(accounts, ids).fill_null(-1).to_numpy(writable=True)

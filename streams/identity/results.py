"""Matches as tables: the pairs with their evidence, the merged contact list, and accuracy against the truth."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.identity.matcher import Matches
from streams.identity.accounts import Accounts
from streams.identity.columns import Comparison


@dataclass(frozen=True)
class Accuracy:
    precision: float
    recall: float
    f1: float
    hits_at_1: float


def pair_table(matches: Matches, given: int, a: Accounts, b: Accounts) -> pl.DataFrame:
    """A row for each match, best first."""
    measures = {
        "shared_contacts": matches.shared_contacts,
        "dice": matches.dice,
        **{f"similarity_{name}": values for name, values in matches.similarities.items()},
    }
    return pl.DataFrame(
        {
            "a": a.ids.gather(matches.pairs.a),
            "b": b.ids.gather(matches.pairs.b),
            "score": matches.scores.round(6),
            "anchor": (np.arange(len(matches.pairs)) < given).astype(np.int8),
            **{name: pl.Series(values.astype(float).round(3), nan_to_null=True) for name, values in measures.items()},
        }
    ).sort("score", "anchor", "a", descending=[True, True, False])


def merged_table(pairs: pl.DataFrame, a: Accounts, b: Accounts, comparisons: list[Comparison]) -> pl.DataFrame:
    """A row for each person. Columns that were compared become one, which holds both values where they differ."""
    people = pairs.select("a", "b", "score")
    for side, accounts in (("a", a), ("b", b)):
        people = people.join(accounts.ids.to_frame(side), on=side, how="full", coalesce=True)
    people = people.sort("score", "a", "b", descending=[True, False, False], nulls_last=True)

    left, right = (
        people.select(node=side)
        .join(accounts.profiles.with_columns(accounts.ids), on="node", how="left", maintain_order="left")
        .drop("node")
        .to_dict()
        for side, accounts in (("a", a), ("b", b))
    )
    for comparison in comparisons:
        if len(comparison.a) == len(comparison.b) == 1 and comparison.b[0] in right:
            ours, theirs = left[comparison.a[0]], right.pop(comparison.b[0])
            both = pl.when(ours != theirs).then(ours + " | " + theirs).otherwise(ours.fill_null(theirs))
            left[comparison.a[0]] = pl.select(both).to_series()
    for side, columns in (("a", left), ("b", right)):
        for name, values in columns.items():
            while name in people.columns:
                name += f"_{side}"
            people = people.with_columns(values.alias(name))
    return people


def accuracy(guesses: pl.DataFrame, truth: pl.DataFrame, min_score: float) -> Accuracy:
    """Score a `pair_table` against true pairs. The given anchors count on neither side."""
    truth = truth.join(guesses.filter(anchor=1), on=["a", "b"], how="anti")
    guesses = guesses.filter(anchor=0)
    right = guesses.join(truth, on=["a", "b"], how="semi")
    kept, kept_right = (table.filter(pl.col("score") >= min_score).height for table in (guesses, right))
    return Accuracy(
        precision=kept_right / max(kept, 1),
        recall=kept_right / max(truth.height, 1),
        f1=2 * kept_right / max(kept + truth.height, 1),
        hits_at_1=right.height / max(truth.height, 1),
    )

"""What `uptake inspect` learns from posts: distinct counts, profiles and the mention graph."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from streams.reading.posts import PROFILE_SCHEMA

if TYPE_CHECKING:
    from models.stream.repeats import Repeats

_PROFILE_COLUMNS = ["handle", "platform", *PROFILE_SCHEMA]


class _Reduced:
    """A table that grows by batches and is reduced whenever it has doubled, so that it stays near its final size."""

    def __init__(self, reduce: Callable[[pl.DataFrame], pl.DataFrame], schema: dict) -> None:
        self._reduce = reduce
        self._parts = [pl.DataFrame(schema=schema)]

    def add(self, batch: pl.DataFrame) -> None:
        self._parts.append(self._reduce(batch))
        if sum(map(len, self._parts)) > 2 * len(self._parts[0]):
            self.table()

    def table(self) -> pl.DataFrame:
        self._parts = [self._reduce(pl.concat(self._parts))]
        return self._parts[0]


def _summed(*keys: str) -> _Reduced:
    schema = dict.fromkeys(keys, pl.String) | {"weight": pl.Int64}
    return _Reduced(lambda rows: rows.group_by(keys).agg(pl.col("weight").sum()), schema)


class _FirstDeliveries:
    @cached_property
    def _repeats(self) -> "Repeats":
        from models.stream.repeats import Repeats  # Loads numba, which input without post ids can do without.

        return Repeats()

    def of(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        if not rows["post"].count():
            return rows
        return rows.filter(self._repeats.fresh(*(rows[name].to_list() for name in ("post", "user", column))))


class Census:
    """Counts adoptions, which must come in time order, as the engine would."""

    def __init__(self) -> None:
        self.adoptions = self.repeats = 0
        self.first_ms: int | None = None
        self.last_ms: int | None = None
        self._users, self._hashtags = _summed("user"), _summed("hashtag")
        self._first_deliveries = _FirstDeliveries()

    def add(self, adoptions: pl.DataFrame) -> pl.DataFrame:
        """Returns the adoptions that are not repeats."""
        fresh = self._first_deliveries.of(adoptions, "hashtag")
        self.adoptions += fresh.height
        self.repeats += adoptions.height - fresh.height
        if fresh.height:
            self.first_ms = fresh["time"][0] if self.first_ms is None else self.first_ms
            self.last_ms = fresh["time"][-1]
            self._users.add(fresh.select("user", weight=pl.lit(1, pl.Int64)))
            self._hashtags.add(fresh.select("hashtag", weight=pl.lit(1, pl.Int64)))
        return fresh

    def users(self) -> int:
        return self._users.table().height

    def hashtags(self) -> pl.DataFrame:
        """Each `hashtag` with its adoptions as `weight`, most adopted first."""
        return self._hashtags.table().sort("weight", "hashtag", descending=[True, False])


class People:
    """Collects profiles and mentions from posts, which must come in time order."""

    def __init__(self) -> None:
        latest_known = pl.col(_PROFILE_COLUMNS).drop_nulls().last()
        schema = dict.fromkeys(("user", "handle", "platform"), pl.String) | dict(PROFILE_SCHEMA)
        self._profiles = _Reduced(lambda rows: rows.group_by("user").agg(latest_known), schema)
        self._mentions = _summed("source", "target", "platform")
        self._first_deliveries = _FirstDeliveries()

    def add(self, posts: pl.DataFrame) -> None:
        self._profiles.add(posts.select("user", *_PROFILE_COLUMNS))
        targets = pl.col("mentions").list.unique(maintain_order=True)
        mentions = posts.select("post", "user", "platform", source="user", target=targets).explode("target")
        fresh = self._first_deliveries.of(mentions.drop_nulls("target"), "target")
        self._mentions.add(fresh.select("source", "target", "platform", weight=pl.lit(1, pl.Int64)))

    def profiles(self) -> pl.DataFrame:
        """A row for each author, with the latest value seen of each field."""
        return self._profiles.table().sort("user")

    def mention_graph(self) -> pl.DataFrame:
        """`weight` counts the posts in which `source` mentions or reposts `target`.

        A mention that is only a handle goes to the author who has that handle, if there is one.
        """
        at_handle = "@" + pl.coalesce("handle", "user").str.to_lowercase()
        owners = (
            self.profiles().select("platform", "user", spelled=at_handle).unique(["platform", "spelled"], keep="first")
        )
        spelled, by_handle = pl.col("spelled"), pl.col("target").str.starts_with("@")
        return (
            self._mentions.table()
            .with_columns(spelled=pl.when(by_handle).then(pl.col("target").str.to_lowercase()))
            .join(owners, ["platform", "spelled"], "left", nulls_equal=True)
            .with_columns(target=pl.coalesce("user", spelled.str.slice(1), "target"))
            .filter(pl.col("source") != pl.col("target"))
            .group_by("source", "target")
            .agg(pl.col("weight").sum())
            .sort("source", "target")
        )

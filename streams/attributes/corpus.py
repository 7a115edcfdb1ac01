"""Gather posts and profiles by user."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from models.attributes.ngrams import Author
from streams.attributes.preparation import PROFILE_FIELDS, Preparation
from streams.console import say
from streams.errors import UptakeError
from streams.reading.fields import field_names
from streams.reading.files import read_posts
from streams.reading.headers import plain_name
from streams.reading.options import ReadOptions
from streams.reading.summary import Summary
from streams.reading.tables import read_table

Profiles = dict[str, dict[str, str]]

_USUAL = field_names(ReadOptions())
USER = {"user": [*_USUAL["user"], "id", "node"]}


@dataclass(frozen=True)
class Corpus:
    posts: pl.DataFrame
    """A row per user: `text` lists their posts, oldest first, and `time` is that of the latest."""
    profiles: Profiles

    def authors(self, preparation: Preparation, only: Collection[str] | None = None) -> Iterator[Author]:
        """Everyone with something left to read."""
        silent = self.profiles.keys() - set(self.posts["user"])
        for rows in (self.posts.select("user", "text").iter_rows(), ((user, []) for user in sorted(silent))):
            for user, texts in rows:
                if only is None or user in only:
                    author = preparation.author(user, texts, self.profiles.get(user, {}))
                    if author.posts or author.profile:
                        yield author


def read_corpus(
    paths: Sequence[Path],
    profiles: Path | None,
    options: ReadOptions,
    preparation: Preparation,
    only: Collection[str] | None = None,
) -> Corpus:
    summary, listed = Summary(), read_profiles(profiles) if profiles else {}
    wanted = pl.lit(True) if only is None else pl.col("user").is_in(pl.Series(list(only), dtype=pl.String).implode())
    held: list[pl.DataFrame] = []
    seen: list[pl.DataFrame] = []
    with_text, limit = 0, 1 << 20
    for posts in read_posts(paths, options, summary):
        with_text += posts["text"].count()
        posts = posts.filter(wanted)
        seen.append(_latest_profiles(posts))
        held.append(posts.filter(preparation.admits(posts)).select("user", "text", "time", "post"))
        # Trimming whenever the pile doubles keeps memory in step with the users, however long the files.
        if sum(map(len, held)) + sum(map(len, seen)) > limit:
            held, seen = [_latest_posts(held, preparation.max_posts)], [_latest_profiles(pl.concat(seen))]
            limit = max(limit, 2 * (len(held[0]) + len(seen[0])))
    say(summary)
    if not with_text:
        raise UptakeError("none of the posts has any text; name its column with --text-field")

    known = _by_user(_latest_profiles(pl.concat(seen)).drop("time"))
    for user, profile in listed.items():
        known[user] = known.get(user, {}) | profile
    posts = _latest_posts(held, preparation.max_posts).filter(~pl.col("user").is_in(list(summary.deleted)))
    return Corpus(
        posts.group_by("user", maintain_order=True).agg("text", pl.col("time").max()),
        {user: profile for user, profile in known.items() if profile and user not in summary.deleted},
    )


def read_profiles(path: Path) -> Profiles:
    table = read_table(path, USER, {field: _USUAL[field] for field in PROFILE_FIELDS}, rest=True)
    fields = {plain_name(column) or column: column for column in reversed(table.columns)}
    return _by_user(table.select(pl.col(column).alias(field) for field, column in fields.items()))


def field_name(name: str) -> str:
    """What `read_profiles` calls a column."""
    usual = (field for field in PROFILE_FIELDS if plain_name(name) in map(plain_name, _USUAL[field]))
    return next(usual, plain_name(name) or name)


def _by_user(table: pl.DataFrame) -> Profiles:
    rows = table.iter_rows(named=True)
    return {row["user"]: {name: value for name, value in row.items() if value and name != "user"} for row in rows}


def _latest_profiles(posts: pl.DataFrame) -> pl.DataFrame:
    ordered = posts.select("user", "time", *PROFILE_FIELDS).sort("time", maintain_order=True)
    return ordered.group_by("user", maintain_order=True).agg(pl.all().drop_nulls().last())


def _latest_posts(frames: list[pl.DataFrame], most: int) -> pl.DataFrame:
    once = pl.col("post").is_null() | pl.struct("user", "post").is_first_distinct()
    ordered = pl.concat(frames).filter(once).sort("time", maintain_order=True)
    return ordered.filter(pl.int_range(pl.len()).reverse().over("user") < most)

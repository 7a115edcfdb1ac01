"""Files as a history, with the names behind its numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from models.compute.arrays import Array
from models.evaluation.history import History
from models.stream.repeats import Repeats
from streams.errors import UptakeError
from streams.matrices import link_matrix
from streams.reading.edges import numbers_of, read_edges
from streams.reading.files import read_adoptions
from streams.reading.options import ReadOptions
from streams.reading.summary import Summary
from streams.wording import printable


class Numbering:
    """Names, numbered in order of first appearance."""

    def __init__(self, column: pl.Series) -> None:
        self.series = column.unique(maintain_order=True)
        self.names: Array = self.series.to_numpy()

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def of(self, names: Iterable[str]) -> Array:
        """The number of each name, or -1 for one that the data lacks."""
        number = self.numbers.get
        return np.array([number(name, -1) for name in names], np.int32)


@dataclass(frozen=True)
class Dataset:
    history: History
    users: Numbering
    hashtags: Numbering

    @classmethod
    def of(cls, adoptions: pl.DataFrame) -> "Dataset":
        """From the columns user, hashtag and time, in time order."""
        users, hashtags = Numbering(adoptions["user"]), Numbering(adoptions["hashtag"])
        history = History(
            numbers_of(adoptions["user"], users.series).to_numpy(),
            numbers_of(adoptions["hashtag"], hashtags.series).to_numpy(),
            adoptions["time"].to_numpy(),
            len(users.names),
            len(hashtags.names),
        )
        return cls(history, users, hashtags)


def read_dataset(files: Sequence[Path], options: ReadOptions, summary: Summary) -> Dataset:
    """What `replay` would learn from: nothing by a deleted account, and no post twice."""
    repeats, frames = Repeats(), []
    for frame in read_adoptions(files, options, summary):
        frame = frame.filter(~pl.col("user").is_in(summary.deleted))
        if frame["post"].count():
            frame = frame.filter(repeats.fresh(*(frame[name].to_list() for name in ("post", "user", "hashtag"))))
        frames.append(frame.select("user", "hashtag", "time"))
    if not sum(map(len, frames)):
        raise UptakeError(f"there are no adoptions to evaluate. {summary}")
    return Dataset.of(pl.concat(frames))


def read_followers(path: Path, users: Numbering) -> csr_array:
    """Each user's followers in a row. Accounts that never post are left out."""
    edges = read_edges(path, weighted=False).filter(pl.col("source") != pl.col("target"))
    followers = link_matrix(edges["target"], edges["source"], users.series, users.series)
    if not followers.nnz:
        raise UptakeError(
            printable(f"no follow in {path} joins two users of the posts, whose ids look like {users.names[0]}")
        )
    return followers

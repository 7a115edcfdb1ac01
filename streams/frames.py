"""From the reader's frames to the engine's columns."""

import polars as pl

from models.engine.adoptions import Adoptions


def to_adoptions(frame: pl.DataFrame) -> Adoptions:
    posts, handles, platforms = frame["post"], frame["handle"], frame["platform"]
    return Adoptions(
        frame["user"].to_list(),
        frame["hashtag"].to_list(),
        frame["time"].to_numpy(),
        posts.to_list() if posts.count() else None,
        list(zip(handles.to_list(), platforms.to_list(), strict=True))
        if handles.count() or platforms.count()
        else None,
    )

"""From the reader's frames to the engine's columns."""

import polars as pl

from models.engine.adoptions import Adoptions
from streams.reading.posts import MAX_ID_LENGTH


def to_adoptions(frame: pl.DataFrame) -> Adoptions:
    # Handles are only shown, and a huge one would make every prediction that names its owner too large to publish.
    posts, (handles, platforms) = (
        frame["post"],
        (frame[name].str.head(MAX_ID_LENGTH) for name in ("handle", "platform")),
    )
    return Adoptions(
        frame["user"].to_list(),
        frame["hashtag"].to_list(),
        frame["time"].to_numpy(),
        posts.to_list() if posts.count() else None,
        list(zip(handles.to_list(), platforms.to_list(), strict=True))
        if handles.count() or platforms.count()
        else None,
    )

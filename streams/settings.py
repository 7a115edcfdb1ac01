"""The options that `run`, `replay` and `demo` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from models.engine.settings import EngineSettings
from streams.reading.options import ReadOptions

if TYPE_CHECKING:
    from models.engine.engine import Engine

EngineOptions = Annotated[EngineSettings, Parameter(name="*", group="Engine")]
DEFAULT_ENGINE = EngineSettings()
DEFAULT_READING = ReadOptions()


@Parameter(name="*", group="Output filters")
@dataclass(frozen=True, kw_only=True)
class Filters:
    watchlist: Path | None = None
    """A file of hashtags, one per line. Only their predictions are given out; learning goes on from all."""

    exclude: Path | None = None
    """A file of users, one per line, who are never named as candidates; learning goes on from their posts."""

    def apply(self, engine: "Engine") -> None:
        from streams.lists import read_hashtags, read_users

        engine.watchlist = read_hashtags(self.watchlist) if self.watchlist else None
        engine.exclude(read_users(self.exclude) if self.exclude else ())


NO_FILTERS = Filters()

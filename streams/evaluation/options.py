"""What `uptake evaluate` compares with, and which studies it runs."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from models.errors import SettingError
from streams.flags import Switch


@Parameter(name="*", group="Baselines and studies")
@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    rival: tuple[Path, ...] = ()
    """Another system's predictions, as JSON Lines like replay's, to score on the same questions. Repeat for more."""

    follows: Path | None = None
    """A table of follower, followee. Adds the exposure baseline and, with --paper, the neighbourhood studies."""

    gensim: Switch = False
    """Add the paper's own recipe as a baseline. Slow: it is trained four or five times."""

    paper: Switch = False
    """Repeat the paper's experiment on held-out hashtags, with its pictures. Slow: it trains at d = 100 and 300."""

    least_adopters: int = 100
    """With --paper, the smallest held-out cascade to ask about. The paper's is 500."""

    places: Path | None = None
    """With --paper, a table of user and location, to colour the map of users."""

    place_column: str | None = None
    """The column of --places to use, if not a usual one such as location or time_zone."""

    next_steps: int = 10_000
    """The most questions about the very next adopter; past this they are sampled. 0 asks none."""

    def __post_init__(self) -> None:
        if self.least_adopters < 20:
            raise SettingError("--least-adopters must be at least 20: ten to show and ten to find")
        if self.next_steps < 0:
            raise SettingError("--next-steps must not be negative")

    @property
    def files(self) -> list[Path]:
        return [*self.rival, *filter(None, (self.follows, self.places))]

"""What users can set about the engine."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, NamedTuple

from models.errors import SettingError

RANKINGS = ("learned", "min", "average")


class Capacity(NamedTuple):
    users: int
    cascades: int
    entries: int


@dataclass(frozen=True, kw_only=True)
class EngineSettings:
    ranking: Literal["learned", "min", "average"] = "learned"
    """How candidates are ranked: by the model that learns online, or by the paper's distances between vectors."""

    top: int = 10
    """Candidates per prediction, up to 100."""

    horizon: timedelta = timedelta(hours=24)
    """A probability is that of adopting within this time, such as 90m or 24h. A prediction this old is renewed."""

    tau: timedelta | None = None
    """The longest gap between two posts on a walk. Unless set, it starts at 1h and follows the pace of the data."""

    walk_length: int = 10
    """The most users on a walk (γ)."""

    dimensions: int = 100
    """The length of a user vector (d)."""

    seed: int = 0
    """Seeds every random choice."""

    memory_gb: float = 8
    """The budget for users, cascades and history. Past it, the least recently active are evicted."""

    indexed_users: int = 100_000
    """How many of the most recently active users the neighbour index holds."""

    open_predictions: int | None = None
    """How many predictions can await their outcome. Past half of this, only a sample is followed up. Unless set, a new
    state gets 250,000 for each GB of the budget, up to 500,000."""

    shard: str = "0/1"
    """i/N: learn from everything, but score only the i-th of N shares of the hashtags, counting from 0."""

    def __post_init__(self) -> None:
        limits = {
            "top": (1, 100),
            "walk_length": (2, 100),
            "dimensions": (2, 1024),
            "seed": (0, 2**62),
            "memory_gb": (0.001, 128),
            "indexed_users": (2, 10**7),
            "open_predictions": (1, 10**8),
        }
        for name, (least, most) in limits.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise SettingError(f"--{name.replace('_', '-')} must be between {least:,} and {most:,}")
        for name, span in (("horizon", self.horizon), ("tau", self.tau)):
            if span is not None and span < timedelta(seconds=1):
                raise SettingError(f"--{name} must be at least 1s")
        if not re.fullmatch(r"\d+/\d+", self.shard) or self.share[0] >= self.share[1]:
            raise SettingError("--shard must be i/N with i below N, such as 0/2 or 1/2")

    @property
    def share(self) -> tuple[int, int]:
        index, count = self.shard.split("/")
        return int(index), int(count)

    @property
    def most_open(self) -> int:
        return self.open_predictions or int(250_000 * min(max(self.memory_gb, 0.02), 2))

    @property
    def capacity(self) -> Capacity:
        """The budget in counted entries, by what each costs with its name."""
        budget = self.memory_gb * 1e9
        per_user = 4 * (self.dimensions + 15) + 400
        return Capacity(int(0.45 * budget / per_user), int(0.15 * budget / 300), int(0.4 * budget / 8))

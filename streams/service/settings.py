"""The options of `uptake run` alone."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from cyclopts import Parameter

from models.errors import SettingError


@Parameter(name="*", group="Service")
@dataclass(frozen=True, kw_only=True)
class ServiceSettings:
    role: Literal["all", "intake", "engine"] = "all"
    """Intake reads posts into the adoption log and keeps no state; an engine learns from that log and predicts."""

    start: str = "earliest"
    """Where a new deployment starts in the topic: earliest, latest, or a time of arrival (ISO 8601, UTC by default)."""

    max_age: timedelta | None = None
    """Publish nothing about posts older than this, such as 10m, so that catching up is quiet."""

    publish_walks: bool = False
    """Also publish each post's walk, to NAME-walks."""

    checkpoint_every: timedelta = timedelta(seconds=60)
    """The time between checkpoints. A large state gets at least ten times as long as one takes."""

    accept_gap: bool = False
    """Go on, and log it, when records expired unread or the adoption log is not the one that the state came from."""

    def __post_init__(self) -> None:
        if self.start not in ("earliest", "latest"):
            self.start_ms()

    def start_ms(self) -> int:
        try:
            start = datetime.fromisoformat(self.start)
        except ValueError:
            raise SettingError("--start takes earliest, latest or a time such as 2026-03-28T09:00:00Z") from None
        return int(start.replace(tzinfo=start.tzinfo or UTC).timestamp() * 1000)


DEFAULT_SERVICE = ServiceSettings()

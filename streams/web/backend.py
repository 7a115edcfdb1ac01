"""What the server needs of whatever holds the engine."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from prometheus_client import CollectorRegistry

from models.engine.engine import Engine

Answer = TypeVar("Answer")


class Backend(Protocol):
    registry: CollectorRegistry

    def unhealthy(self) -> str | None: ...

    def unready(self) -> str | None: ...

    async def ask(self, question: Callable[[Engine], Answer]) -> Answer:
        """Call this on the engine while it stands still. Raises UptakeError if there is none to ask."""

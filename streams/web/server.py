"""The HTTP server."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from aiohttp import web
from prometheus_client import CollectorRegistry
from prometheus_client.aiohttp import make_aiohttp_handler

from streams.errors import UptakeError
from streams.web.settings import WebSettings

if TYPE_CHECKING:
    from models.engine.engine import Engine

Answer = TypeVar("Answer")


class Backend(Protocol):
    registry: CollectorRegistry

    def unhealthy(self) -> str | None: ...

    def unready(self) -> str | None: ...

    async def ask(self, question: Callable[["Engine"], Answer]) -> Answer:
        """Call this on the engine while it stands still. Raises UptakeError if there is none to ask."""


def _probe(problem: Callable[[], str | None]) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def answer(_: web.Request) -> web.Response:
        found = problem()
        return web.Response(text=f"{found or 'ok'}\n", status=503 if found else 200)

    return answer


@contextlib.asynccontextmanager
async def serving(backend: Backend, settings: WebSettings) -> AsyncIterator[None]:
    app = web.Application()
    app.router.add_get("/metrics", make_aiohttp_handler(backend.registry))
    app.router.add_get("/healthz", _probe(backend.unhealthy))
    app.router.add_get("/readyz", _probe(backend.unready))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except (OSError, OverflowError) as error:
            raise UptakeError(
                f"cannot listen on {settings.host}:{settings.port} ({error}); choose another --port"
            ) from None
        yield
    finally:
        await runner.cleanup()

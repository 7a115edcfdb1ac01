"""The HTTP server."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import msgspec
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client.aiohttp import make_aiohttp_handler

from streams.errors import UptakeError
from streams.web import openapi
from streams.web.api import ROUTES, Api, Route
from streams.web.asker import Asker
from streams.web.backend import Backend
from streams.web.guard import Guard
from streams.web.parameters import Query
from streams.web.refusals import Refusal, as_json, refusing
from streams.web.settings import WebSettings
from streams.web.status import Monitor

log = structlog.get_logger()

LARGEST_BODY = 256 * 1024
PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # Trusted types make the browser refuse to parse any string as markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@contextlib.asynccontextmanager
async def serving(backend: Backend, settings: WebSettings, *, saved: bool = False) -> AsyncIterator[None]:
    """`saved` tells the page that no stream is running."""
    # aiohttp would log a malformed request with its headers, and so with the token.
    silent = logging.Logger("http", logging.CRITICAL)
    runner = web.AppRunner(application(backend, settings, saved), access_log=None, logger=silent, shutdown_timeout=0.2)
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


def application(backend: Backend, settings: WebSettings, saved: bool = False) -> web.Application:
    guard, asker = Guard(settings), Asker(backend)
    api = Api(asker, Monitor(backend.registry, asker.unready, saved=saved))
    if guard.closed:
        log.warning("the page and the API are closed: beyond loopback they need UPTAKE_TOKEN", host=settings.host)

    async def background(_: web.Application) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(work) for work in (asker.compile(), api.monitor.run())]
        yield
        for task in tasks:
            task.cancel()

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    async def describe(request: web.Request) -> web.Response:
        guard.check_query(request)
        return as_json(openapi.description())

    app = web.Application(middlewares=[refusing], client_max_size=LARGEST_BODY)
    app.cleanup_ctx.append(background)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/metrics", make_aiohttp_handler(backend.registry)),
            web.get("/healthz", _probe(backend.unhealthy)),
            web.get("/readyz", _probe(asker.unready)),
            web.get("/", _file(guard, PAGE / "index.html")),
            *(web.get(f"/page/{path.name}", _file(guard, path)) for path in PAGE.iterdir() if path.suffix in _TYPES),
            *(web.get(path, describe) for path in ("/api/", "/api/openapi.json")),
            *(web.route(route.method, route.path, _query(guard, api, route)) for route in ROUTES),
        ]
    )
    return app


def _probe(problem: Callable[[], str | None]) -> Handler:
    async def answer(_: web.Request) -> web.Response:
        found = problem()
        return web.Response(text=f"{found or 'ok'}\n", status=503 if found else 200)

    return answer


def _file(guard: Guard, path: Path) -> Handler:
    """The page's files hold no data, so a visitor without the token still gets them, and is asked for it there."""
    text = path.read_text("utf-8")

    async def answer(request: web.Request) -> web.Response:
        guard.check_host(request)
        response = web.Response(text=text, content_type=_TYPES[path.suffix])
        if path.suffix == ".html" and not guard.has_token(request):
            response.set_status(401)
            response.headers["WWW-Authenticate"] = "Bearer"
        return response

    return answer


def _query(guard: Guard, api: Api, route: Route) -> Handler:
    async def answer(request: web.Request) -> web.Response:
        guard.check_query(request)
        query = await _parsed(request, route.takes)
        # The status needs no engine, and matters most when the engine cannot be asked.
        async with contextlib.nullcontext() if route.call is Api.status else api.asker.turn():
            return as_json(await route.call(api, query))

    return answer


async def _parsed(request: web.Request, kind: type[Query]) -> Query:
    try:
        if request.method == "POST":
            return msgspec.json.decode(await request.read(), type=kind)
        return msgspec.convert(dict(request.query), kind, strict=False)
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"the body must be at most {LARGEST_BODY:,} bytes") from None
    except (UnicodeError, web.RequestPayloadError):
        raise Refusal(400, "the request is not readable as UTF-8") from None

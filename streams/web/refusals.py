"""How a request that cannot be met is answered."""

import msgspec
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from models.insight.answers import NotFound
from streams.errors import UptakeError

log = structlog.get_logger()

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
_STATUSES: dict[type[Exception], int] = {msgspec.DecodeError: 400, NotFound: 404, UptakeError: 503}


class Problem(msgspec.Struct):
    """What is wrong, in words."""

    error: str


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status, self.headers = status, _HEADERS.get(status, {})


def as_json(answer: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    body = msgspec.json.encode(answer)
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


@web.middleware
async def refusing(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as error:
        refusal = error
    except web.HTTPError as error:
        refusal = Refusal(error.status, f"{error.reason.lower()}; /api/openapi.json lists what can be asked")
        refusal.headers = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
    except tuple(_STATUSES) as error:
        refusal = Refusal(next(status for kind, status in _STATUSES.items() if isinstance(error, kind)), str(error))
    except Exception as error:
        log.error("a request failed", path=request.path, cause=repr(error))
        refusal = Refusal(500, "the request failed; the log says why")
    return as_json(Problem(str(refusal)), refusal.status, refusal.headers)

"""The API's OpenAPI description, from the types that check its requests and make its responses."""

import importlib.metadata
from typing import Any

import msgspec

from streams.web.api import ROUTES, Route
from streams.web.refusals import Problem

Json = dict[str, Any]

_REFUSALS = {
    400: "A parameter is missing, unknown or out of range.",
    401: "The token is missing or wrong.",
    403: "The Host header is not allowed, or the server listens beyond loopback without a token.",
    404: "There is no such user or hashtag.",
    413: "The body is too large.",
    429: "Too many queries are waiting.",
    503: "The engine is starting or busy, or this process has none.",
}


def description() -> Json:
    types = [Problem, *(route.gives for route in ROUTES), *(route.takes for route in ROUTES)]
    references, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    reference = dict(zip(types, references, strict=True))

    def body(kind: type) -> Json:
        return {"content": {"application/json": {"schema": reference[kind]}}}

    def operation(route: Route) -> Json:
        responses = {"200": {"description": route.summary} | body(route.gives)}
        responses |= {str(status): {"description": meaning} | body(Problem) for status, meaning in _REFUSALS.items()}
        takes = (
            {"parameters": _parameters(schemas.pop(route.takes.__name__))}
            if route.method == "GET"
            else {"requestBody": {"required": True} | body(route.takes)}
        )
        return {"operationId": route.name, "summary": route.summary, **takes, "responses": responses}

    return {
        "openapi": "3.1.0",
        "info": {"title": "Uptake", "version": importlib.metadata.version("uptake")},
        "paths": {route.path: {route.method.lower(): operation(route)} for route in ROUTES},
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}, {}],
    }


def _parameters(schema: Json) -> list[Json]:
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": field}
        for name, field in schema["properties"].items()
    ]

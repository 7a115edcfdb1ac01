"""Where HTTP is served."""

from dataclasses import dataclass

from cyclopts import Parameter


@Parameter(name="*", group="HTTP")
@dataclass(frozen=True, kw_only=True)
class WebSettings:
    host: str = "127.0.0.1"
    """The address to listen on."""

    port: int = 9464
    """The port of /metrics, /healthz, /readyz, the page and the API."""


DEFAULT_WEB = WebSettings()

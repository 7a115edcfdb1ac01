"""Where HTTP is served, and to whom."""

import re
from dataclasses import dataclass, field
from typing import Annotated

from cyclopts import Parameter

from models.errors import SettingError

SHORTEST_TOKEN = 16


@Parameter(name="*", group="HTTP")
@dataclass(frozen=True, kw_only=True)
class WebSettings:
    host: str = "127.0.0.1"
    """The address to listen on. Beyond loopback, the page and the API stay closed unless a token is set."""

    port: int = 9464
    """The port of /metrics, /healthz, /readyz, the page and the API."""

    token: Annotated[str | None, Parameter(show_default=False)] = field(default=None, repr=False)
    """A secret of at least 16 characters that the page and the API then ask for. Prefer UPTAKE_TOKEN."""

    allowed_host: tuple[str, ...] = ()
    """A name that the page and the API are reached by, such as a proxy's. Repeat for several. It needs a token."""

    def __post_init__(self) -> None:
        if self.token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},1024}}", self.token):
            raise SettingError(
                f"--token must be {SHORTEST_TOKEN} to 1,024 ASCII characters without spaces; "
                "`openssl rand -hex 24` makes one"
            )
        if self.allowed_host and not self.token:
            raise SettingError("--allowed-host lets in requests from elsewhere, so set UPTAKE_TOKEN too")

    @property
    def url(self) -> str:
        host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"


DEFAULT_WEB = WebSettings()

"""Who may see the page and the API, which hold data about people."""

import hmac
import ipaddress
import re
import socket

from aiohttp import web

from streams.web.refusals import Refusal
from streams.web.settings import WebSettings


class Guard:
    def __init__(self, settings: WebSettings) -> None:
        self._token = (settings.token or "").encode()
        self._names = {_name_in(host) for host in (settings.host, socket.gethostname(), *settings.allowed_host)}
        self.closed = not self._token and not _is_loopback(settings.host)

    def check_host(self, request: web.Request) -> None:
        """A site can point a name of its own at this machine and have a visitor's browser ask (DNS rebinding)."""
        if self.closed:
            raise Refusal(403, "the page and the API are closed: beyond loopback they need a token in UPTAKE_TOKEN")
        name = _name_in(request.headers.get("Host", ""))
        if not (_is_loopback(name) or (self._token and (name in self._names or _address(name)))):
            remedy = "add it with --allowed-host" if self._token else "use localhost, or set --token and --allowed-host"
            raise Refusal(403, f"this server does not answer to the name in the Host header: {remedy}")

    def has_token(self, request: web.Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        matches = hmac.compare_digest(given.strip().encode(errors="replace"), self._token)
        return not self._token or (matches and scheme.lower() == "bearer")

    def check_query(self, request: web.Request) -> None:
        self.check_host(request)
        if not self.has_token(request):
            raise Refusal(401, "this needs the token, in the header Authorization: Bearer TOKEN")
        # Another site's page cannot read an answer, but it could tell from the timing who is known.
        if request.headers.get("Sec-Fetch-Site") == "cross-site":
            raise Refusal(403, "other sites' pages may not use this API")


def _name_in(host: str) -> str:
    """Without its port or brackets."""
    return host if _address(host) else re.sub(r":\d*$", "", host).strip("[]").removesuffix(".").lower()


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"

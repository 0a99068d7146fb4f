"""Where the console may listen, and which requests it takes."""

import ipaddress
import os
import socket
from collections.abc import Mapping
from urllib.parse import urlsplit

from wavewarden.errors import UsageError, WavewardenError
from wavewarden_schemas.config.console import ConsoleSettings

TOKEN_HEADER = "X-Wavewarden-Token"
"""On every call of the API, if only empty: no browser lets another site's page add a header unasked."""

RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

_SET_PASSWORD = "set console.password or WAVEWARDEN_CONSOLE__PASSWORD"


def listen(settings: ConsoleSettings) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise UsageError(f"console.host: {settings.host} is no address of this machine") from None
    if not settings.password and not ipaddress.ip_address(address[0]).is_loopback:
        raise UsageError(f"the console needs a password to listen on {settings.host}", _SET_PASSWORD)
    if not settings.password and settings.names:
        raise UsageError("console.names opens the console to other machines", _SET_PASSWORD)
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        cause = f"the console cannot listen on {settings.host} port {settings.port}"
        fix = "choose another with --host or --port"
        raise WavewardenError(f"{cause}: {os.strerror(error.errno or 0)}", fix) from None


class RequestFilter:
    """Refuses requests from other sites' pages, and those sent to a name that is not the console's."""

    def __init__(self, settings: ConsoleSettings) -> None:
        self._has_password = settings.password is not None
        self._names = {"localhost", settings.host.lower(), *settings.names}
        if self._has_password:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own.partition('.')[0]}.local"}

    def rejection_reason(self, path: str, headers: Mapping[str, str]) -> str | None:
        """Why a request is refused, if it is."""
        host = headers.get("Host", "").lower()
        if not self._is_ours(host):
            return "The console is not known by this name. Use its IP address, or add it to console.names."
        if not self._has_password and ("Forwarded" in headers or "X-Forwarded-For" in headers):
            return f"The console needs a password behind a proxy; {_SET_PASSWORD}."
        origins = (None, f"http://{host}", f"https://{host}")
        # A link from elsewhere may open the page itself, which holds no data.
        opens_page = path == "/" and headers.get("Sec-Fetch-Dest") == "document"
        if (
            headers.get("Origin") not in origins
            or (headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not opens_page)
            or (path.startswith("/api/") and TOKEN_HEADER not in headers)
        ):
            return "The console takes requests only from its own page. A proxy must pass on the Host header."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at us, but it cannot be an IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or self._has_password
        except ValueError:
            return False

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

_SET_PASSWORD = "set console.password or WAVEWARDEN_CONSOLE__PASSWORD"
_FOREIGN = "The console takes requests only from its own page. A proxy must pass on the Host header."


def _response_headers(*, framed: bool) -> dict[str, str]:
    """Under ingress the page has Home Assistant's origin, so `self` lets only Home Assistant frame it."""
    ancestors = "'self'" if framed else "'none'"
    return {
        "Content-Security-Policy": (
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
            f"base-uri 'none'; form-action 'none'; frame-ancestors {ancestors}; "
            "require-trusted-types-for 'script'"
        ),
        "Cache-Control": "no-store",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "SAMEORIGIN" if framed else "DENY",
    }


def require_safe(settings: ConsoleSettings, address: str) -> None:
    """Raise if these settings would open the console on this address to anyone who can reach it."""
    if settings.password or settings.ingress:
        return
    if not ipaddress.ip_address(address).is_loopback:
        raise UsageError(f"the console needs a password to listen on {settings.host}", _SET_PASSWORD)
    if settings.names:
        raise UsageError("console.names opens the console to other machines", _SET_PASSWORD)


def listen(settings: ConsoleSettings) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise UsageError(f"console.host: {settings.host} is no address of this machine") from None
    require_safe(settings, str(address[0]))
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        cause = f"the console cannot listen on {settings.host} port {settings.port}"
        fix = "choose another with --host or --port"
        raise WavewardenError(f"{cause}: {os.strerror(error.errno or 0)}", fix) from None


class RequestFilter:
    """Refuses requests from other sites' pages, and those sent to a name that is not the console's."""

    def __init__(self, settings: ConsoleSettings) -> None:
        self.response_headers = _response_headers(framed=settings.ingress is not None)
        self._ingress = settings.ingress
        self._has_password = settings.password is not None
        self._names = {"localhost", settings.host.lower(), *settings.names}
        if self._has_password:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own.partition('.')[0]}.local"}

    def rejection_reason(self, peer: str | None, path: str, headers: Mapping[str, str]) -> str | None:
        """Why a request is refused, if it is."""
        if self._ingress is None:
            reason = self._wrong_name(headers)
        else:  # the names and proxies before Home Assistant are its own affair
            reason = None if peer == str(self._ingress) else "Open Wavewarden from Home Assistant's sidebar."
        # A link from elsewhere may open the page itself, which holds no data.
        opens_page = path == "/" and headers.get("Sec-Fetch-Dest") == "document"
        foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not opens_page
        if foreign or (path.startswith("/api/") and TOKEN_HEADER not in headers):
            return reason or _FOREIGN
        return reason

    def _wrong_name(self, headers: Mapping[str, str]) -> str | None:
        host = headers.get("Host", "").lower()
        if not self._is_ours(host):
            return "The console is not known by this name. Use its IP address, or add it to console.names."
        if not self._has_password and ("Forwarded" in headers or "X-Forwarded-For" in headers):
            return f"The console needs a password behind a proxy; {_SET_PASSWORD}."
        return None if headers.get("Origin") in (None, f"http://{host}", f"https://{host}") else _FOREIGN

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at us, but it cannot be an IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or self._has_password
        except ValueError:
            return False

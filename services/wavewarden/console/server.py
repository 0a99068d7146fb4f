"""The web server: the page's files, and an API behind the request filter and the password."""

import logging
from collections.abc import Iterable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from wavewarden.console.login import Login
from wavewarden.console.request_filter import TOKEN_HEADER, RequestFilter, listen, require_safe
from wavewarden.console.visitor import note_ingress_user
from wavewarden.errors import WavewardenError
from wavewarden.timing import Clock
from wavewarden_schemas.config.console import ConsoleSettings
from wavewarden_schemas.messages.base import MessagePart

MAX_BODY_BYTES = 64_000  # well above the largest request, which is a drawing

_PAGE = Path(__file__).with_name("page")
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SIGN_IN = "/api/sign-in"
# aiohttp's log quotes a malformed request, which may hold a code or the password.
_NO_LOG = logging.Logger("http", logging.CRITICAL)  # noqa: LOG001


class _Credentials(MessagePart):
    password: str


class Server:
    """Serves the page. It outlives a change of the settings, so no request or sign-in is lost to one."""

    def __init__(self, settings: ConsoleSettings, clock: Clock, log: logging.Logger) -> None:
        self._listener = listen(settings)
        self._settings, self._clock, self._log = settings, clock, log
        self._filter, self._login = RequestFilter(settings), _login_for(settings)
        self._files = {
            file.relative_to(_PAGE).as_posix(): file
            for file in _PAGE.rglob("*")
            if file.suffix in _CONTENT_TYPES
        }
        self._handlers: dict[tuple[str, str], Handler] = {}
        self._runner: web.AppRunner | None = None

    @property
    def has_password(self) -> bool:
        return self._login is not None

    def reconfigure(self, settings: ConsoleSettings) -> None:
        """Take changed settings, or raise and keep the old. A new password signs every page out."""
        if (settings.host, settings.port) != (self._settings.host, self._settings.port):
            cause = "the console's address changed, which is read only at the start"
            raise WavewardenError(cause, "restart Wavewarden")
        require_safe(settings, self._listener.getsockname()[0])
        if (settings.password, settings.ingress) != (self._settings.password, self._settings.ingress):
            self._login = _login_for(settings)
        self._settings, self._filter = settings, RequestFilter(settings)

    async def serve(self, routes: Iterable[web.RouteDef]) -> None:
        """Answer the API with these handlers from now on. Every call must bring the same paths."""
        self._handlers = {(it.method, it.path): it.handler for it in routes}
        if self._runner:
            return
        app = web.Application(middlewares=[self._check_access], client_max_size=MAX_BODY_BYTES)
        app.on_response_prepare.append(self._protect)
        app.router.add_post(_SIGN_IN, self._sign_in)
        app.router.add_post("/api/sign-out", self._sign_out)
        for method, path in self._handlers:
            app.router.add_route(method, path, self._latest_handler(method, path))
        app.router.add_get("/{name:(?!api/).*}", self._file)
        self._runner = web.AppRunner(
            app, access_log=None, logger=_NO_LOG, shutdown_timeout=0.2, keepalive_timeout=75
        )
        await self._runner.setup()
        await web.SockSite(self._runner, self._listener).start()

    async def close(self) -> None:
        with self._listener:
            if self._runner:
                await self._runner.cleanup()

    def _latest_handler(self, method: str, path: str) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            return await self._handlers[method, path](request)

        return handle

    @web.middleware
    async def _check_access(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if reason := self._filter.rejection_reason(request.remote, request.path, request.headers):
            raise web.HTTPForbidden(text=reason)
        if self._settings.ingress:
            note_ingress_user(request)
        public = request.path == _SIGN_IN or not request.path.startswith("/api/")
        if self._login and not public and not self._login.admits(_token(request), self._clock.now()):
            raise web.HTTPUnauthorized(text="Sign in first.")
        try:
            return await handler(request)
        except ValidationError:
            raise web.HTTPBadRequest(text="The request is malformed.") from None
        except (web.HTTPException, web.RequestPayloadError, ConnectionError):
            raise
        except Exception:
            self._log.exception("a request failed")
            raise

    async def _protect(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(self._filter.response_headers)

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info["name"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(body=file.read_bytes(), content_type=_CONTENT_TYPES[file.suffix], charset="utf-8")

    async def _sign_in(self, request: web.Request) -> web.Response:
        if not self._login:
            raise web.HTTPNotFound
        password = _Credentials.model_validate_json(await request.read()).password
        address, now = request.remote or "", self._clock.now()
        if self._login.barred(address, now):
            raise web.HTTPTooManyRequests(text="Too many wrong passwords. Try again in five minutes.")
        if not (token := self._login.sign_in(password, address, now)):
            self._log.warning("a wrong password came from %s", address)
            raise web.HTTPUnauthorized(text="That password is wrong.")
        return web.json_response({"token": token})

    async def _sign_out(self, request: web.Request) -> web.Response:
        if self._login:
            self._login.sign_out(_token(request))
        return web.json_response({})


def _login_for(settings: ConsoleSettings) -> Login | None:
    """Under ingress, Home Assistant has signed the user in already."""
    return Login(settings.password.get_secret_value()) if settings.password and not settings.ingress else None


def _token(request: web.Request) -> str:
    """Not a cookie, which the browser would also send to every other port of this machine."""
    return request.headers[TOKEN_HEADER]

"""The web server: the page's files, and a small API behind the guard and the password."""

import asyncio
import logging
import socket
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field, NonNegativeInt, ValidationError

from wavewarden.console.login import Login
from wavewarden.console.request_filter import RESPONSE_HEADERS, TOKEN_HEADER, RequestFilter
from wavewarden.console.request_proxy import EXCHANGES
from wavewarden.console.streams import MAX_TRAILS
from wavewarden_schemas.config.console import ConsoleSettings
from wavewarden_schemas.messages.base import Message, MessagePart
from wavewarden_schemas.topics.base import RequestTopic

MAX_BODY_BYTES = 64_000

_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SIGN_IN = "/api/sign-in"
# aiohttp's log quotes a malformed request, which may hold a code or the password.
_MUTED = logging.Logger("http", logging.CRITICAL)  # noqa: LOG001


class Poll(MessagePart):
    since: NonNegativeInt = 0
    trails: Annotated[list[str], Field(max_length=MAX_TRAILS)] = []


class _Asking(MessagePart):
    seen: float = 0


class _Credentials(MessagePart):
    password: str


@dataclass(frozen=True)
class Api:
    """What the console offers its page."""

    home: Callable[[], object]
    news: Callable[[Poll], object]
    ask: Callable[[RequestTopic[Any], bytes, float], Awaitable[Message]]


class Server:
    def __init__(self, settings: ConsoleSettings, api: Api, log: logging.Logger) -> None:
        self._api, self._log = api, log
        self._guard = RequestFilter(settings)
        self._login = Login(settings.password.get_secret_value()) if settings.password else None
        self._files = {file.name: file for file in _PAGE.iterdir() if file.suffix in _TYPES}

    async def run(self, listener: socket.socket) -> None:
        app = web.Application(middlewares=[self._screen], client_max_size=MAX_BODY_BYTES)
        app.on_response_prepare.append(_protect)
        app.add_routes(
            [
                web.get("/{name:[^/]*}", self._file),
                web.post("/api/home", self._home),
                web.post("/api/news", self._news),
                web.post(f"/api/ask/{{what:{'|'.join(EXCHANGES)}}}", self._ask),
                web.post(_SIGN_IN, self._sign_in),
                web.post("/api/sign-out", self._sign_out),
            ]
        )
        runner = web.AppRunner(
            app, access_log=None, logger=_MUTED, shutdown_timeout=0.2, keepalive_timeout=75
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await asyncio.Future()
        finally:
            await runner.cleanup()

    @web.middleware
    async def _screen(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if objection := self._guard.objection(request.path, request.headers):
            raise web.HTTPForbidden(text=objection)
        public = request.path == _SIGN_IN or not request.path.startswith("/api/")
        if self._login and not public and not self._login.admits(_token(request), time.monotonic()):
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

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info["name"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(body=file.read_bytes(), content_type=_TYPES[file.suffix], charset="utf-8")

    async def _home(self, _: web.Request) -> web.Response:
        return web.json_response(self._api.home())

    async def _news(self, request: web.Request) -> web.Response:
        return web.json_response(self._api.news(Poll.model_validate_json(await request.read())))

    async def _ask(self, request: web.Request) -> web.Response:
        seen = _Asking.model_validate(dict(request.query)).seen
        answer = await self._api.ask(EXCHANGES[request.match_info["what"]], await request.read(), seen)
        return web.json_response(text=answer.model_dump_json())

    async def _sign_in(self, request: web.Request) -> web.Response:
        if not self._login:
            raise web.HTTPNotFound
        password = _Credentials.model_validate_json(await request.read()).password
        address, now = request.remote or "", time.monotonic()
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


def _token(request: web.Request) -> str:
    """Not a cookie, which the browser would also send to every other port of this machine."""
    return request.headers[TOKEN_HEADER]


async def _protect(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(RESPONSE_HEADERS)

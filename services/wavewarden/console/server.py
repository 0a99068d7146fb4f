"""The web server: the page's files, and a small API behind the request filter and the password."""

import asyncio
import logging
import socket
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field, NonNegativeInt, ValidationError

from wavewarden.console.floor_plan import lay_out
from wavewarden.console.login import Login
from wavewarden.console.request_filter import RESPONSE_HEADERS, TOKEN_HEADER, RequestFilter
from wavewarden.console.request_proxy import REQUEST_TOPICS, RequestProxy
from wavewarden.console.streams import MAX_TRAILS
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.base import MessagePart

MAX_BODY_BYTES = 64_000  # well above the largest request, which is a drawing

_PAGE = Path(__file__).with_name("page")
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SIGN_IN = "/api/sign-in"
# aiohttp's log quotes a malformed request, which may hold a code or the password.
_NO_LOG = logging.Logger("http", logging.CRITICAL)  # noqa: LOG001


class Poll(MessagePart):
    """A page's request for what is new since its cursor, with the streams that it shows."""

    since: NonNegativeInt = 0
    trails: Annotated[list[str], Field(max_length=MAX_TRAILS)] = []


class _AskQuery(MessagePart):
    seen: float = 0


class _Credentials(MessagePart):
    password: str


class Server:
    """Serves the page. `news` tells what has changed since a poll."""

    def __init__(self, actor: Actor, news: Callable[[Poll], object], proxy: RequestProxy) -> None:
        settings = actor.config.console
        self._actor, self._news, self._proxy = actor, news, proxy
        self._filter = RequestFilter(settings)
        self._login = Login(settings.password.get_secret_value()) if settings.password else None
        self._files = {file.name: file for file in _PAGE.iterdir() if file.suffix in _CONTENT_TYPES}

    async def run(self, listener: socket.socket) -> None:
        app = web.Application(middlewares=[self._check_access], client_max_size=MAX_BODY_BYTES)
        app.on_response_prepare.append(_protect)
        app.router.add_get("/{name:[^/]*}", self._file)
        app.router.add_post("/api/home", self._send_home)
        app.router.add_post("/api/news", self._send_news)
        app.router.add_post(f"/api/ask/{{what:{'|'.join(REQUEST_TOPICS)}}}", self._ask)
        app.router.add_post(_SIGN_IN, self._sign_in)
        app.router.add_post("/api/sign-out", self._sign_out)
        runner = web.AppRunner(
            app, access_log=None, logger=_NO_LOG, shutdown_timeout=0.2, keepalive_timeout=75
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await asyncio.Future()
        finally:
            await runner.cleanup()

    @web.middleware
    async def _check_access(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if reason := self._filter.rejection_reason(request.path, request.headers):
            raise web.HTTPForbidden(text=reason)
        public = request.path == _SIGN_IN or not request.path.startswith("/api/")
        if self._login and not public and not self._login.admits(_token(request), self._actor.clock.now()):
            raise web.HTTPUnauthorized(text="Sign in first.")
        try:
            return await handler(request)
        except ValidationError:
            raise web.HTTPBadRequest(text="The request is malformed.") from None
        except (web.HTTPException, web.RequestPayloadError, ConnectionError):
            raise
        except Exception:
            self._actor.log.exception("a request failed")
            raise

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info["name"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(body=file.read_bytes(), content_type=_CONTENT_TYPES[file.suffix], charset="utf-8")

    async def _send_home(self, _: web.Request) -> web.Response:
        config = self._actor.config
        home = {
            "run": self._actor.run_id,
            "password": self._login is not None,
            "alarm": config.alarm is not None,
            "walks": config.walks is not None,
            "supervision": bool(config.walks and config.walks.supervision),
            "links": list(config.links),
            "tags": list(config.tags),
            "plan": asdict(lay_out(config)),
        }
        return web.json_response(home)

    async def _send_news(self, request: web.Request) -> web.Response:
        return web.json_response(self._news(Poll.model_validate_json(await request.read())))

    async def _ask(self, request: web.Request) -> web.Response:
        seen = _AskQuery.model_validate(dict(request.query)).seen
        answer = await self._proxy.ask(REQUEST_TOPICS[request.match_info["what"]], await request.read(), seen)
        return web.json_response(text=answer.model_dump_json())

    async def _sign_in(self, request: web.Request) -> web.Response:
        if not self._login:
            raise web.HTTPNotFound
        password = _Credentials.model_validate_json(await request.read()).password
        address, now = request.remote or "", self._actor.clock.now()
        if self._login.barred(address, now):
            raise web.HTTPTooManyRequests(text="Too many wrong passwords. Try again in five minutes.")
        if not (token := self._login.sign_in(password, address, now)):
            self._actor.log.warning("a wrong password came from %s", address)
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

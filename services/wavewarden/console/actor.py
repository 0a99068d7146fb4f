"""console: follows the services' topics, and serves them to browsers."""

import asyncio
import json
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field, NonNegativeInt

from wavewarden.console.home import describe_home
from wavewarden.console.request_proxy import COMMAND, REQUEST_TOPICS, RequestProxy
from wavewarden.console.sensor_states import SensorStates
from wavewarden.console.server import Server
from wavewarden.console.settings.routes import routes as settings_routes
from wavewarden.console.state_cache import Publisher, StateCache
from wavewarden.console.streams import MAX_TRAILS, Streams
from wavewarden.errors import WavewardenError
from wavewarden.launch import Launcher
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.registry import needed_services
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden.runtime.supervisor import until_signal
from wavewarden.timing import SYSTEM_CLOCK, Clock
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import PanelDetail
from wavewarden_schemas.messages.base import MessagePart
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.access import TRIAL_REPORT
from wavewarden_schemas.topics.alarm import (
    ALARM_DETAIL,
    ALARM_EVENT,
    ALARM_INCIDENTS,
    ALARM_SOURCES,
    AREA_DETAIL,
)
from wavewarden_schemas.topics.base import Topic
from wavewarden_schemas.topics.csi import LINK_HEALTH
from wavewarden_schemas.topics.motion import MOTION, TUNING
from wavewarden_schemas.topics.service import STATUS
from wavewarden_schemas.topics.tags import TAG_MOLD, TAG_STATE
from wavewarden_schemas.topics.walks import SITUATION, WALK_TRACE, WALKER_LEARNING, WALKER_STATE


class _Poll(MessagePart):
    """A page's request for what is new since its cursor, with the streams that it shows."""

    since: NonNegativeInt = 0
    trails: Annotated[list[str], Field(max_length=MAX_TRAILS)] = []


class _AskQuery(MessagePart):
    seen: float = 0


class Console(Actor):
    """Keeps the services' latest states, and runs the web server that shows them."""

    service = ExternalClient.CONSOLE

    def __init__(self, config: Config, clock: Clock = SYSTEM_CLOCK, banner: Callable[[], str] = str) -> None:
        """`banner` gives the text to show across the top of every page, such as that this is a demo."""
        super().__init__(config, clock=clock)
        self.proxy = RequestProxy()
        self._banner = banner
        self._cache = StateCache(ServiceTracker(config))
        self._server: Server | None = None

    def start(self) -> None:
        self._server = server = self._open_server()
        self._home = describe_home(self.config) | {
            "password": server.has_password,
            "banner": bool(self._banner()),
        }
        self._revision = zlib.crc32(json.dumps(self._home).encode())
        self._streams = Streams(self, self._cache)
        self._cache.services.needed = needed_services(self.config)
        self.proxy.attach(self)
        self._subscribe()
        self.spawn(server.serve(self._routes()))
        self.spawn(self._streams.run())

    async def hand_over(self, successor: Actor) -> None:
        """Open pages go on as they were: their requests, their sign-in and what they have been told."""
        if isinstance(successor, Console):
            successor.proxy, successor._cache = self.proxy, self._cache
            successor._server, self._server = self._server, None
        await super().hand_over(successor)

    async def end(self) -> None:
        await super().end()
        server, self._server = self._server, None
        if server:
            await server.close()

    def connection_changed(self, up: bool) -> None:
        self.proxy.connected = up
        if up:
            self._cache.gain_broker(self.clock.now())
        else:
            self._cache.lose_broker()

    def _open_server(self) -> Server:
        if not self._server:
            server = Server(self.config.console, self.clock, self.log)
            self.log.info("open %s", self.config.console.url)
            return server
        try:
            self._server.reconfigure(self.config.console)
        except WavewardenError as error:
            problem = Problem(subject="settings", code="console_unchanged", cause=error.cause, fix=error.fix)
            self.health.set_problem("console", problem)
        return self._server

    def _subscribe(self) -> None:
        track = self._cache.services.update
        self.subscribe(STATUS, lambda it: track(it, self.clock.now()), live_only=True)
        self.subscribe(STATUS, lambda it: track(it, self.clock.now(), retained=True))
        self.subscribe(ALARM_EVENT, self._cache.add_event)
        self.subscribe(ALARM_INCIDENTS, lambda it: self._cache.put(ALARM_INCIDENTS.pattern, it, None))
        self._follow(ALARM_DETAIL, TRIAL_REPORT, WALKER_STATE, WALKER_LEARNING, WALK_TRACE, SITUATION)
        if self.config.alarm:
            self._follow(ALARM_SOURCES)
            self.subscribe(AREA_DETAIL, self._on_area)
        else:
            SensorStates(self, self._cache)
        self._follow(MOTION, TUNING, LINK_HEALTH, subjects=self.config.links)
        self._follow(TAG_STATE, TAG_MOLD, subjects=self.config.tags)

    def _on_area(self, detail: PanelDetail) -> None:
        if self.config.alarm and detail.area in self.config.alarm.areas:
            key = AREA_DETAIL.pattern.format(area=detail.area)
            self._cache.put(key, detail, Publisher(Service.ALARM_ROUTER, None))

    def _follow(self, *topics: Topic[Any], subjects: Collection[str | None] = (None,)) -> None:
        """Cache these retained states, each under its topic's path without the prefix."""
        for topic in topics:

            def put(state: Any, topic: Topic[Any] = topic) -> None:
                names = {name: getattr(state, name) for name in topic.parameters}
                if (subject := next(iter(names.values()), None)) in subjects:
                    publisher = Publisher(topic.publishers[0], subject)
                    self._cache.put(topic.pattern.format_map(names), state, publisher)

            self.subscribe(topic, put)

    def _routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/home", self._send_home),
            web.post("/api/news", self._send_news),
            web.post(f"/api/ask/{{what:{'|'.join([COMMAND, *REQUEST_TOPICS])}}}", self._ask),
            *settings_routes(self),
        ]

    async def _send_home(self, _: web.Request) -> web.Response:
        return web.json_response({**self._home, "run": self.run_id, "revision": self._revision})

    async def _send_news(self, request: web.Request) -> web.Response:
        poll = _Poll.model_validate_json(await request.read())
        self._streams.want(poll.trails)
        news = {
            **self._cache.news(poll.since, poll.trails, self.clock.now()),
            "run": self.run_id,
            "revision": self._revision,
            "time": self.clock.wall(),
            "broker": self.proxy.connected,
            "problems": self.health.problems,
            "banner": self._banner(),
        }
        return web.json_response(news)

    async def _ask(self, request: web.Request) -> web.Response:
        seen = _AskQuery.model_validate(dict(request.query)).seen
        answer = await self.proxy.ask(request.match_info["what"], await request.read(), seen)
        return web.json_response(text=answer.model_dump_json())


def serve(file: Path, host: str | None, port: int | None) -> None:
    """Run the console until a signal stops it. A host or port replaces the configured one."""

    def console(config: Config) -> Console:
        address = {"host": host or config.console.host, "port": port or config.console.port}
        return Console(config.model_copy(update={"console": config.console.model_copy(update=address)}))

    asyncio.run(until_signal([Launcher(file, named=(), console=console).run()]))

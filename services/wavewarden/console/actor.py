"""console: follows the services' topics, and serves them to browsers."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from wavewarden.console.request_filter import listen
from wavewarden.console.request_proxy import RequestProxy
from wavewarden.console.server import Poll, Server
from wavewarden.console.state_cache import Publisher, StateCache
from wavewarden.console.streams import Streams
from wavewarden.launch import Launcher
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden.runtime.supervisor import until_signal
from wavewarden.timing import SYSTEM_CLOCK, Clock
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import ExternalClient
from wavewarden_schemas.topics.alarm import ALARM_DETAIL, ALARM_EVENT, ALARM_INCIDENTS, ALARM_SOURCES
from wavewarden_schemas.topics.base import Topic
from wavewarden_schemas.topics.csi import LINK_HEALTH
from wavewarden_schemas.topics.motion import MOTION, TUNING
from wavewarden_schemas.topics.service import STATUS
from wavewarden_schemas.topics.tags import TAG_MOLD, TAG_STATE
from wavewarden_schemas.topics.walks import SITUATION, WALK_TRACE, WALKER_LEARNING, WALKER_STATE


class Console(Actor):
    """Keeps the services' latest states, and runs the web server that shows them."""

    service = ExternalClient.CONSOLE

    def __init__(self, config: Config, clock: Clock = SYSTEM_CLOCK, banner: Callable[[], str] = str) -> None:
        """`banner` gives the text to show across the top of every page, such as that this is a demo."""
        super().__init__(config, clock=clock)
        self._banner = banner
        self._connected = False
        self._cache = StateCache(ServiceTracker(config))
        self._streams = Streams(self, self._cache)
        self._resources = ExitStack()

    def start(self) -> None:
        listener = self._resources.enter_context(listen(self.config.console))
        track = self._cache.services.update
        self.subscribe(STATUS, lambda it: track(it, self.clock.now()), live_only=True)
        self.subscribe(STATUS, lambda it: track(it, self.clock.now(), retained=True))
        self.subscribe(ALARM_EVENT, self._cache.add_event)
        self.subscribe(ALARM_INCIDENTS, lambda it: self._cache.put(ALARM_INCIDENTS.pattern, it, None))
        self._follow(ALARM_DETAIL, ALARM_SOURCES, WALKER_STATE, WALKER_LEARNING, WALK_TRACE, SITUATION)
        self._follow(MOTION, TUNING, LINK_HEALTH, subjects=self.config.links)
        self._follow(TAG_STATE, TAG_MOLD, subjects=self.config.tags)
        proxy = RequestProxy(self, lambda: self._connected)
        self.spawn(Server(self, self._news, proxy).run(listener))
        self.spawn(self._streams.run())
        self.log.info("open %s", self.config.console.url)

    def stop(self) -> None:
        self._resources.close()

    def connection_changed(self, up: bool) -> None:
        self._connected = up
        if not up:
            self._cache.lose_broker()

    def _follow(self, *topics: Topic[Any], subjects: Collection[str | None] = (None,)) -> None:
        """Cache these retained states, each under its topic's path without the prefix."""
        for topic in topics:

            def put(state: Any, topic: Topic[Any] = topic) -> None:
                names = {name: getattr(state, name) for name in topic.parameters}
                if (subject := next(iter(names.values()), None)) in subjects:
                    publisher = Publisher(topic.publishers[0], subject)
                    self._cache.put(topic.pattern.format_map(names), state, publisher)

            self.subscribe(topic, put)

    def _news(self, poll: Poll) -> dict[str, object]:
        self._streams.want(poll.trails)
        return {
            **self._cache.news(poll.since, poll.trails, self.clock.now()),
            "run": self.run_id,
            "time": self.clock.wall(),
            "broker": self._connected,
            "problems": self.health.problems,
            "banner": self._banner(),
        }


def serve(file: Path, host: str | None, port: int | None) -> None:
    """Run the console until a signal stops it. A host or port replaces the configured one."""

    def console(config: Config) -> Console:
        address = {"host": host or config.console.host, "port": port or config.console.port}
        return Console(config.model_copy(update={"console": config.console.model_copy(update=address)}))

    asyncio.run(until_signal([Launcher(file, named=(), console=console).run()]))

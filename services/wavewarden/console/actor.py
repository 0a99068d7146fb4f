"""console: follows the services' topics, and serves them to browsers."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any

from wavewarden.console.floor_plan import lay_out
from wavewarden.console.request_filter import listen
from wavewarden.console.request_proxy import RequestProxy
from wavewarden.console.roster import Roster
from wavewarden.console.server import Api, Poll, Server
from wavewarden.console.state_cache import Publisher, StateCache
from wavewarden.console.streams import Streams
from wavewarden.runtime.actor import Actor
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
    service = ExternalClient.CONSOLE

    def __init__(self, config: Config, *, banner: Callable[[], str] = lambda: "") -> None:
        """`banner` gives the text to show across the top of every page, such as that this is a demo."""
        super().__init__(config)
        self._banner = banner
        self._connected = False
        self._roster = Roster(config)
        self._board = StateCache(self._roster)
        self._streams = Streams(self, self._board)
        self._held = ExitStack()

    def start(self) -> None:
        listener = self._held.enter_context(listen(self.config.console))
        self.subscribe(STATUS, lambda status: self._roster.beat(status, time.monotonic()), live_only=True)
        self.subscribe(STATUS, self._roster.farewell)
        self.subscribe(ALARM_EVENT, self._board.log)
        self.subscribe(ALARM_INCIDENTS, lambda it: self._board.put(ALARM_INCIDENTS.pattern, it, None))
        self._show(ALARM_DETAIL, ALARM_SOURCES, WALKER_STATE, WALKER_LEARNING, WALK_TRACE, SITUATION)
        self._show(MOTION, TUNING, LINK_HEALTH, subjects=self.config.links)
        self._show(TAG_STATE, TAG_MOLD, subjects=self.config.tags)
        api = Api(self._home, self._news, RequestProxy(self, lambda: self._connected).ask)
        self.spawn(Server(self.config.console, api, self.log).run(listener))
        self.spawn(self._streams.run())
        self.log.info("open %s", self.config.console.url)

    def stop(self) -> None:
        self._held.close()

    def connection_changed(self, up: bool) -> None:
        self._connected = up
        if not up:
            self._board.lose_broker()

    def _show(self, *topics: Topic[Any], subjects: Collection[str | None] = (None,)) -> None:
        """Put retained states on the board, each under its topic's path without the prefix."""
        for topic in topics:

            def put(state: Any, topic: Topic[Any] = topic) -> None:
                names = {name: getattr(state, name) for name in topic.parameters}
                if (subject := next(iter(names.values()), None)) in subjects:
                    self._board.put(
                        topic.pattern.format_map(names), state, Publisher(topic.publishers[0], subject)
                    )

            self.subscribe(topic, put)

    def _home(self) -> dict[str, object]:
        config = self.config
        return {
            "run": self.run_id,
            "password": config.console.password is not None,
            "alarm": config.alarm is not None,
            "walks": config.walks is not None,
            "supervision": bool(config.walks and config.walks.supervision),
            "links": list(config.links),
            "tags": list(config.tags),
            "plan": asdict(lay_out(config)),
        }

    def _news(self, poll: Poll) -> dict[str, object]:
        self._streams.want(poll.trails)
        return {
            **self._board.news(poll.since, poll.trails, time.monotonic()),
            "run": self.run_id,
            "time": time.time(),
            "broker": self._connected,
            "problems": self.health.problems,
            "banner": self._banner(),
        }

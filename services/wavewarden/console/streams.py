"""The busy topics, which are read only for the links and tags that some page is showing."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from wavewarden.console.state_cache import StateCache
from wavewarden.console.waterfall import strip
from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import BrokerError, Incoming
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.topics.base import Topic
from wavewarden_schemas.topics.csi import WINDOW
from wavewarden_schemas.topics.motion import SCORE
from wavewarden_schemas.topics.tags import TAG_TUPLE

MAX_TRAILS = 150
LINGER_SECONDS = 10.0
"""How long a stream is followed after it was last asked for, so that a reload leaves no gap."""

_REVIEW_SECONDS = 0.2
_RETRY_SECONDS = 1.0


class _Stream(NamedTuple):
    trail: str
    topic: Topic[Any]
    sample: Callable[[Any], dict[str, Any]]


class Streams:
    """They have a connection of their own, which is closed while no page is open."""

    def __init__(self, actor: Actor, board: StateCache) -> None:
        self._actor, self._board = actor, board
        self._by_path: dict[str, _Stream] = {}
        for link in actor.config.links:
            self._offer(f"window/{link}", WINDOW, lambda it: {"strip": strip(it)}, link=link)
            self._offer(f"score/{link}", SCORE, lambda it: it.model_dump(), link=link)
        for tag in actor.config.tags:
            self._offer(f"tuple/{tag}", TAG_TUPLE, lambda it: {"levels": it.levels}, tag=tag)
        self._paths = {stream.trail: path for path, stream in self._by_path.items()}
        self._asked: dict[str, float] = {}
        self._in_demand = asyncio.Event()

    def want(self, trails: Iterable[str]) -> None:
        for trail in trails:
            if trail in self._paths:
                self._asked.pop(trail, None)
                self._asked[trail] = time.monotonic()
                self._in_demand.set()

    async def run(self) -> NoReturn:
        while True:
            await self._in_demand.wait()
            try:
                async with connect(self._actor.config.mqtt) as caller:
                    await self._follow(caller)
            except BrokerError as error:
                self._actor.health.set_problem("streams", f"no live charts: {error}")
                await asyncio.sleep(_RETRY_SECONDS)
                self._wanted()

    def _offer(
        self, trail: str, topic: Topic[Any], sample: Callable[[Any], dict[str, Any]], **names: str
    ) -> None:
        self._by_path[topic.path(self._actor.prefix, **names)] = _Stream(trail, topic, sample)

    def _wanted(self) -> set[str]:
        """The paths that are in demand. What has fallen out of it is forgotten."""
        oldest = time.monotonic() - LINGER_SECONDS
        latest = list(self._asked.items())[-MAX_TRAILS:]
        self._asked = {trail: asked for trail, asked in latest if asked > oldest}
        self._board.keep_trails(self._asked)
        if not self._asked:
            self._in_demand.clear()
        return {self._paths[trail] for trail in self._asked}

    async def _follow(self, caller: BrokerSession) -> None:
        followed: set[str] = set()
        while wanted := self._wanted():
            for path in followed - wanted:
                await caller.client.unsubscribe(path)
            for path in wanted - followed:
                await caller.subscribe_raw(path)
            followed = wanted
            self._actor.health.set_problem("streams", None)
            with suppress(TimeoutError):
                async with asyncio.timeout(_REVIEW_SECONDS):
                    while True:
                        self._take(await caller.receive_raw())

    def _take(self, message: Incoming) -> None:
        if message.retained or not (stream := self._by_path.get(message.topic)):
            return
        try:
            sample = stream.sample(stream.topic.decode(message.payload))
        except ValueError as error:
            self._actor.health.rejected(stream.topic.pattern, describe_invalid(error))
        else:
            self._board.extend(stream.trail, sample, time.monotonic())

"""The busy topics, which are read only for the links and tags that some page is showing."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from wavewarden.console.state_cache import StateCache
from wavewarden.console.waterfall import strip
from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import BrokerError, Incoming
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.topics.base import Topic
from wavewarden_schemas.topics.csi import WINDOW
from wavewarden_schemas.topics.motion import SCORE
from wavewarden_schemas.topics.tags import TAG_TUPLE

MAX_TRAILS = 150  # streams followed at once: more than fit on a screen
FOLLOW_SECONDS = 10.0  # a stream is followed this long after the last poll, so a reload leaves no gap
_REVIEW_SECONDS = 0.2  # how often the subscriptions are compared with the demand: the page's polling pace
_REOPEN_SECONDS = 1.0  # the wait after a lost broker, short because someone is watching


class _Stream(NamedTuple):
    trail: str
    topic: Topic[Any]

    def sample(self, payload: bytes) -> dict[str, Any]:
        message = self.topic.decode(payload)
        if self.topic is WINDOW:
            return {"strip": strip(message)}
        return {"levels": message.levels} if self.topic is TAG_TUPLE else message.model_dump()


class Streams:
    """Samples the wanted streams on a connection of its own, which is closed while no page is open."""

    def __init__(self, actor: Actor, cache: StateCache) -> None:
        self._actor, self._cache = actor, cache
        self._by_path: dict[str, _Stream] = {}
        for link in actor.config.links:
            self._by_path[WINDOW.path(actor.prefix, link=link)] = _Stream(f"window/{link}", WINDOW)
            self._by_path[SCORE.path(actor.prefix, link=link)] = _Stream(f"score/{link}", SCORE)
        for tag in actor.config.tags:
            self._by_path[TAG_TUPLE.path(actor.prefix, tag=tag)] = _Stream(f"tuple/{tag}", TAG_TUPLE)
        self._paths = {stream.trail: path for path, stream in self._by_path.items()}
        self._asked: dict[str, float] = {}
        self._in_demand = asyncio.Event()

    def want(self, trails: Iterable[str]) -> None:
        for trail in trails:
            if trail in self._paths:
                self._asked.pop(trail, None)
                self._asked[trail] = self._actor.clock.now()
                self._in_demand.set()

    async def run(self) -> NoReturn:
        while True:
            await self._in_demand.wait()
            try:
                async with connect(self._actor.config.mqtt) as session:
                    await self._follow(session)
            except BrokerError as error:
                problem = Problem(subject="broker", code="no_streams", cause=f"no live charts: {error}"[:500])
                self._actor.health.set_problem("streams", problem)
                await self._actor.clock.sleep(_REOPEN_SECONDS)
                self._wanted()

    def _wanted(self) -> set[str]:
        """The paths that are in demand. What has fallen out of it is forgotten."""
        oldest = self._actor.clock.now() - FOLLOW_SECONDS
        latest = list(self._asked.items())[-MAX_TRAILS:]
        self._asked = {trail: asked for trail, asked in latest if asked > oldest}
        self._cache.keep_trails(self._asked)
        if not self._asked:
            self._in_demand.clear()
        return {self._paths[trail] for trail in self._asked}

    async def _follow(self, session: BrokerSession) -> None:
        followed: set[str] = set()
        while wanted := self._wanted():
            for path in followed - wanted:
                await session.client.unsubscribe(path)
            for path in wanted - followed:
                await session.subscribe_raw(path)
            followed = wanted
            self._actor.health.set_problem("streams", None)
            with suppress(TimeoutError):
                async with asyncio.timeout(_REVIEW_SECONDS):
                    while True:
                        self._on_message(await session.receive_raw())

    def _on_message(self, message: Incoming) -> None:
        if message.retained or not (stream := self._by_path.get(message.topic)):
            return
        try:
            sample = stream.sample(message.payload)
        except ValueError as error:
            self._actor.health.rejected(stream.topic.pattern, describe_invalid(error))
        else:
            self._cache.extend(stream.trail, sample, self._actor.clock.now())

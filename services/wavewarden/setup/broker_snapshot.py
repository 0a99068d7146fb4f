"""Listening to the broker for a few seconds, as `init` and `doctor` do."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, NoReturn

from wavewarden.mqtt.client import Incoming, matches
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.timing import until_first
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.topics.base import P, Topic


class BrokerSnapshot:
    """Passes what is on the broker to the handlers that were given to `follow` before `listen` began."""

    def __init__(self, mqtt: Mqtt) -> None:
        self._mqtt = mqtt
        self._handlers: dict[str, list[Callable[[Incoming], object]]] = {}
        self.refused: list[str] = []
        """The filters that the broker would not let us follow."""

    def follow(self, pattern: str, handler: Callable[[Incoming], object]) -> None:
        """A handler that raises ValueError has skipped its message."""
        self._handlers.setdefault(pattern, []).append(handler)

    def latest(self, topic: Topic[P]) -> "LatestPayloads[P]":
        latest = LatestPayloads(topic, self._mqtt.prefix)
        self.follow(topic.filter(self._mqtt.prefix), latest.update)
        return latest

    async def listen(self, meanwhile: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Connect and subscribe. Then pass on messages until `meanwhile` is done."""
        async with connect(self._mqtt) as session:
            self.refused = await session.client.subscribe_all((pattern, 0) for pattern in self._handlers)
            await until_first([self._dispatch(session), meanwhile()])

    async def _dispatch(self, session: BrokerSession) -> NoReturn:
        wildcards = [pattern for pattern in self._handlers if {"+", "#"} & set(pattern)]
        while True:
            message = await session.receive_raw()
            for pattern in (message.topic, *(it for it in wildcards if matches(it, message.topic))):
                for handler in self._handlers.get(pattern, ()):
                    with suppress(ValueError):
                        handler(message)
            await asyncio.sleep(0)  # `receive_raw` does not yield while messages are waiting


class LatestPayloads(Generic[P]):
    """The newest payload on each path of one of our topics."""

    def __init__(self, topic: Topic[P], prefix: str) -> None:
        self._topic, self._prefix = topic, prefix
        self._payloads: dict[str, P] = {}

    def update(self, message: Incoming) -> None:
        self._payloads[message.topic] = self._topic.decode(message.payload)

    def get(self, **names: str) -> P | None:
        return self._payloads.get(self._topic.path(self._prefix, **names))


def printable(text: str) -> str:
    """Others' text, unable to steer a terminal or to leave a comment's line."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

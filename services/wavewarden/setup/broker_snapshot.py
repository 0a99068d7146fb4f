"""Listening to the broker for a few seconds, as `init` and `doctor` do."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic, NoReturn

from paho.mqtt.matcher import MQTTMatcher

from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.session import BrokerSession
from wavewarden_schemas.topics.base import P, Topic

Handler = Callable[[Incoming], object]


class BrokerSnapshot:
    """`follow`, `subscribe`, then `listen`. A handler that raises ValueError has skipped its message."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._handlers: dict[str, list[Handler]] = {}
        self._matcher = MQTTMatcher()  # type: ignore[no-untyped-call]
        self.refused: list[str] = []
        """The filters that the broker would not let us follow."""

    def follow(self, pattern: str, handler: Handler) -> None:
        self._handlers.setdefault(pattern, []).append(handler)
        self._matcher[pattern] = self._handlers[pattern]

    def latest(self, topic: Topic[P]) -> "Latest[P]":
        latest = Latest(topic, self._prefix)
        self.follow(topic.filter(self._prefix), latest.take)
        return latest

    async def subscribe(self, caller: BrokerSession) -> None:
        self.refused = await caller.client.subscribe_all((pattern, 0) for pattern in self._handlers)

    async def listen(self, caller: BrokerSession) -> NoReturn:
        """Bound it with `asyncio.timeout`."""
        while True:
            message = await caller.receive_raw()
            for handlers in self._matcher.iter_match(message.topic):  # type: ignore[no-untyped-call]
                for handler in handlers:
                    with suppress(ValueError):
                        handler(message)
            await asyncio.sleep(0)  # `receive_raw` does not yield while messages are waiting


class Latest(Generic[P]):
    """The newest payload on each path of one of our topics."""

    def __init__(self, topic: Topic[P], prefix: str) -> None:
        self._topic, self._prefix = topic, prefix
        self._payloads: dict[str, P] = {}

    def take(self, message: Incoming) -> None:
        self._payloads[message.topic] = self._topic.decode(message.payload)

    def get(self, **names: str) -> P | None:
        return self._payloads.get(self._topic.path(self._prefix, **names))

    def __iter__(self) -> Iterator[P]:
        return iter(self._payloads.values())


def printable(text: str) -> str:
    """Others' text, unable to steer a terminal or to leave a comment's line."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

"""A short visit to the broker, for commands that ask something and leave."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import BrokerCredentials, BrokerError, Client, Incoming, Outgoing, matches
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.messages.base import Response, new_id
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.topics.base import P, R, RequestTopic, Topic

_MAX_UNREAD = 10_000


class BrokerSession:
    def __init__(self, mqtt: Mqtt) -> None:
        self._prefix = mqtt.prefix
        self._unread: asyncio.Queue[Incoming | None] = asyncio.Queue()
        self._topics: dict[str, Topic[Any]] = {}
        self.client = Client(BrokerCredentials.of(mqtt), f"wavewarden-caller-{new_id()}", self._deliver)

    async def subscribe(self, topic: Topic[Any], **names: str) -> None:
        pattern = topic.filter(self._prefix, **names)
        self._topics[pattern] = topic
        await self.subscribe_raw(pattern)

    async def subscribe_raw(self, pattern: str) -> None:
        if await self.client.subscribe_all([(pattern, 0)]):
            raise BrokerError(f"the broker refused a subscription to {pattern}; check its access list")

    async def publish(self, topic: Topic[P], payload: P, **names: str) -> None:
        await self.send(
            Outgoing(topic.path(self._prefix, **names), topic.encode(payload), topic.delivery.value)
        )

    async def send(self, message: Outgoing) -> None:
        if refusal := await self.client.send(message):
            raise BrokerError(f"the broker refused a message on {message.topic} ({refusal})")

    async def receive_raw(self) -> Incoming:
        """The next message as it came. Bound the wait with `asyncio.timeout`."""
        if (message := await self._unread.get()) is None:
            raise BrokerError("the connection to the broker was lost")
        return message

    async def receive(self) -> object:
        """The next valid payload on a subscribed topic of the table."""
        while True:
            message = await self.receive_raw()
            for pattern, topic in self._topics.items():
                if matches(pattern, message.topic):
                    with suppress(ValueError):
                        return topic.decode(message.payload)

    async def request(self, exchange: RequestTopic[R], request: R) -> AsyncIterator[Response]:
        """Yield the responses up to the last. A server that is working says so every few seconds."""
        await self.subscribe(exchange.response)
        await self.publish(exchange.request, request)
        while True:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    while not (
                        isinstance(reply := await self.receive(), Response) and reply.id == request.id
                    ):
                        pass
            except TimeoutError:
                server = exchange.request.subscribers[0]
                raise WavewardenError(f"{server} does not answer; is it running?") from None
            yield reply
            if reply.status != "working":
                return

    async def watch_connection(self) -> None:
        try:
            await self.client.lost()
        finally:
            self._unread.put_nowait(None)

    def _deliver(self, message: Incoming) -> None:
        if self._unread.qsize() >= _MAX_UNREAD:
            self._unread.get_nowait()
        self._unread.put_nowait(message)


@asynccontextmanager
async def connect(mqtt: Mqtt) -> AsyncIterator[BrokerSession]:
    """Connect once; a broker that is not there is an error."""
    caller = BrokerSession(mqtt)
    async with caller.client.connected():
        watch = asyncio.create_task(caller.watch_connection())
        try:
            yield caller
        finally:
            watch.cancel()
            await asyncio.gather(watch, return_exceptions=True)

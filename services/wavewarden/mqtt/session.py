"""A short visit to the broker, for commands that ask something and leave."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import BrokerCredentials, BrokerError, Client, Incoming, Outgoing, matches
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.messages.base import Response, new_id
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.topics.base import P, R, RequestTopic, Topic

_MAX_UNREAD = 10_000  # messages, to bound memory; the oldest are then dropped
_Answer = TypeVar("_Answer")


class BrokerSession:
    """One connection to the broker, whose messages are read in turn. Open it with `connect`."""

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
            raise BrokerError(f"the broker refused a subscription to {pattern}", "check its access list")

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

    async def request(self, topic: RequestTopic[R], request: R) -> AsyncIterator[Response]:
        """Yield the responses up to the last. A server that is working says so every few seconds."""
        await self.subscribe(topic.response)
        await self.publish(topic.request, request)
        try:
            async for response in read_answers(lambda: self._response_to(request.id)):
                yield response
        except TimeoutError:
            raise unanswered(topic) from None

    async def _response_to(self, request_id: str) -> Response:
        while True:
            if isinstance(reply := await self.receive(), Response) and reply.id == request_id:
                return reply

    async def watch_connection(self) -> None:
        try:
            await self.client.lost()
        finally:
            self._unread.put_nowait(None)

    def _deliver(self, message: Incoming) -> None:
        if self._unread.qsize() >= _MAX_UNREAD:
            self._unread.get_nowait()
        self._unread.put_nowait(message)


async def read_answers(
    receive: Callable[[], Awaitable[_Answer]], working_seconds: float | None = SILENCE_SECONDS
) -> AsyncIterator[_Answer]:
    """Yield one request's answers up to the first that is not `working`. Silence raises TimeoutError."""
    yield (answer := await asyncio.wait_for(receive(), SILENCE_SECONDS))
    while isinstance(answer, Response) and answer.status == "working":
        yield (answer := await asyncio.wait_for(receive(), working_seconds))


def unanswered(topic: RequestTopic[Any]) -> WavewardenError:
    return WavewardenError(f"{topic.request.subscribers[0]} does not answer", "is it running?")


@asynccontextmanager
async def connect(mqtt: Mqtt) -> AsyncIterator[BrokerSession]:
    """Connect once; a broker that is not there is an error."""
    session = BrokerSession(mqtt)
    async with session.client.connected():
        watch = asyncio.create_task(session.watch_connection())
        try:
            yield session
        finally:
            watch.cancel()
            await asyncio.gather(watch, return_exceptions=True)

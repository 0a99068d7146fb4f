"""What an actor has published and the broker has not yet taken."""

import asyncio
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from wavewarden.health import Health
from wavewarden.mqtt.client import Client, Outgoing
from wavewarden.mqtt.inbox import MAX_DECISIONS, MAX_STREAMED
from wavewarden.timing import Clock


class Outbox:
    """Takes messages without ever blocking, so that a stalled broker cannot stall an actor."""

    def __init__(self, health: Health, clock: Clock) -> None:
        self._health, self._clock = health, clock
        self._streamed: deque[Outgoing] = deque(maxlen=MAX_STREAMED)
        self._decisions: deque[tuple[float, Outgoing]] = deque(maxlen=MAX_DECISIONS)
        self._states: dict[str, Outgoing] = {}
        self._has_streamed = asyncio.Event()
        self._has_decisions = asyncio.Event()
        self._emptied = asyncio.Event()
        self._open = False
        self._takes_states = True

    def put(self, message: Outgoing) -> None:
        if not message.options.qos:
            self._stream(message)
            return
        if message.options.retain:
            if not self._takes_states:
                return
            self._states[message.topic] = message
            if not self._open:  # only the newest matters, and `open` sends that
                return
        self._queue(message)

    def open(self) -> None:
        """A connection has come up, perhaps to a broker that has forgotten everything."""
        self._open = True
        waiting = [entry for entry in self._decisions if not entry[1].options.retain]
        self._decisions.clear()
        self.repeat_states()
        self._decisions.extend(waiting)

    def close(self) -> None:
        self._open = False
        self._streamed.clear()
        self._emptied.set()

    @contextmanager
    def without_states(self) -> Iterator[None]:
        """Ignore states for now, and forget the earlier ones: a successor publishes those that still hold."""
        self._takes_states = False
        try:
            yield
        finally:
            self._takes_states, self._states = True, {}

    def repeat_states(self) -> None:
        for message in list(self._states.values()):
            self._queue(message)

    async def flushed(self) -> None:
        """Wait until the broker has taken every decision and state, or the connection has gone."""
        while self._open and self._decisions:
            self._emptied.clear()
            await self._emptied.wait()

    async def send_streams(self, client: Client) -> NoReturn:
        while True:
            await self._has_streamed.wait()
            self._has_streamed.clear()
            while self._streamed:
                await client.send(self._streamed.popleft())
                self._health.count("published")

    async def send_decisions(self, client: Client) -> NoReturn:
        while True:
            while self._decisions:
                # It stays queued until acknowledged, so a lost connection does not lose it.
                entry = expires, message = self._decisions[0]
                if self._clock.now() < expires:
                    self._health.published(message.topic, refusal=await client.send(message))
                else:
                    self._health.count("expired")
                if self._decisions[0] is entry:
                    self._decisions.popleft()
                if not message.payload and self._states.get(message.topic) is message:
                    del self._states[message.topic]
            self._emptied.set()
            self._has_decisions.clear()
            await self._has_decisions.wait()

    def _stream(self, message: Outgoing) -> None:
        if not self._open:  # no overload, and the lost broker is reported already
            self._health.count("unsent")
            return
        if len(self._streamed) == MAX_STREAMED:
            self._health.dropped()
        self._streamed.append(message)
        self._has_streamed.set()

    def _queue(self, message: Outgoing) -> None:
        if len(self._decisions) == MAX_DECISIONS:
            self._health.dropped()
        self._decisions.append((self._clock.now() + (message.options.expiry or math.inf), message))
        self._has_decisions.set()

"""From the broker to a handler: match, queue, validate, handle, and only then acknowledge."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, NoReturn

from paho.mqtt.matcher import MQTTMatcher
from pydantic import ValidationError

from wavewarden.runtime.client import Client, Incoming
from wavewarden.runtime.health import Health
from wavewarden.runtime.inbox import Inbox
from wavewarden_schemas.topics.base import MAX_PAYLOAD_BYTES, Delivery


class Route(NamedTuple):
    pattern: str
    handler: Callable[[Incoming], object]
    delivery: Delivery
    replays: bool
    """Whether the handler wants retained messages."""


class Routes:
    def __init__(self, inbox: Inbox, health: Health) -> None:
        self._inbox, self._health = inbox, health
        self._by_pattern: dict[str, list[Route]] = {}
        self._matcher = MQTTMatcher()  # type: ignore[no-untyped-call]
        self.filters: dict[str, int] = {}
        """What to subscribe to, with the QoS."""
        self._to_replay: set[str] = set()
        self._has_replays = asyncio.Event()

    def add(self, route: Route, share: str | None = None) -> None:
        routes = self._by_pattern.setdefault(route.pattern, [])
        routes.append(route)
        self._matcher[route.pattern] = routes
        # At QoS 0 the broker neither repeats a command nor keeps it for a service that is down.
        qos = 0 if route.delivery is Delivery.COMMAND else route.delivery.value.qos
        subscription = f"$share/{share}/{route.pattern}" if share else route.pattern
        self.filters[subscription] = max(qos, self.filters.get(subscription, 0))

    def replay(self, pattern: str) -> None:
        self._to_replay.add(pattern)
        self._has_replays.set()

    async def fetch_replays(self, client: Client) -> NoReturn:
        """A broker sends its retained messages again to whoever subscribes again."""
        while True:
            await self._has_replays.wait()
            self._has_replays.clear()
            patterns, self._to_replay = self._to_replay, set()
            await client.follow((pattern, self.filters[pattern]) for pattern in patterns)

    def deliver(self, message: Incoming) -> None:
        self._health.count("received")
        found = self._matcher.iter_match(message.topic)  # type: ignore[no-untyped-call]
        routes: list[Route] = [route for matched in found for route in matched]
        if routes and len(message.payload) > MAX_PAYLOAD_BYTES:
            self._health.rejected(routes[0].pattern, f"it is over {MAX_PAYLOAD_BYTES} bytes")
            message, routes = Incoming(message.topic, b"", message.retained, message.acknowledge), []
        job = partial(self._handle, message, routes)
        if routes and all(route.delivery is Delivery.STREAM for route in routes):
            if not self._inbox.offer_stream(job):
                self._health.dropped()
        elif not self._inbox.offer_decision(job):
            self._health.dropped()
            message.acknowledge()

    def _handle(self, message: Incoming, routes: list[Route]) -> None:
        for route in routes:
            if message.retained and not route.replays:
                if not route.delivery.value.retain:
                    self._health.rejected(
                        route.pattern, "it is retained, so it is old; publish without retain"
                    )
            elif route.delivery is Delivery.COMMAND and self._inbox.late:
                self._health.rejected(route.pattern, "it waited too long to be carried out")
            else:
                self._call(route, message)
        message.acknowledge()

    def _call(self, route: Route, message: Incoming) -> None:
        """No message may stop a service: a retained one would do so again at every restart."""
        try:
            route.handler(message)
        except ValueError as error:
            self._health.rejected(route.pattern, describe(error))
        except Exception as error:  # noqa: BLE001
            self._health.rejected(route.pattern, "handling it failed", error=error)
            self._health.count("failed")


def describe(error: ValueError) -> str:
    """What is wrong with a payload, without quoting it."""
    if not isinstance(error, ValidationError):
        return str(error)[:200]
    first = error.errors(include_input=False)[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}"[:200] if field else first["msg"][:200]

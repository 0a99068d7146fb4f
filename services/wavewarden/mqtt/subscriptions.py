"""From the broker to a handler: match, queue, validate, handle, and only then acknowledge."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, NoReturn

from paho.mqtt.matcher import MQTTMatcher

from wavewarden.errors import describe_invalid
from wavewarden.health import Health
from wavewarden.mqtt.client import Client, Incoming
from wavewarden.mqtt.inbox import Inbox
from wavewarden_schemas.topics.base import MAX_PAYLOAD_BYTES, Delivery


class Subscription(NamedTuple):
    """A topic filter, and the handler of the messages that match it."""

    pattern: str
    handler: Callable[[Incoming], object]
    delivery: Delivery
    replays: bool
    """Whether the handler wants retained messages."""


class Subscriptions:
    """All that an actor subscribes to. It puts each message that arrives into the actor's inbox."""

    def __init__(self, inbox: Inbox, health: Health) -> None:
        self._inbox, self._health = inbox, health
        self._by_pattern: dict[str, list[Subscription]] = {}
        self._matcher = MQTTMatcher()  # type: ignore[no-untyped-call]
        self.filters: dict[str, int] = {}
        """What to subscribe to, with the QoS."""
        self.closed = False
        """Set once the actor has started. The broker would not hear of a later subscription."""
        self._to_replay: set[str] = set()
        self._has_replays = asyncio.Event()

    def add(self, subscription: Subscription, share: str | None = None) -> None:
        if self.closed:
            raise RuntimeError(f"subscribe to {subscription.pattern} in `start`, not later")
        subscriptions = self._by_pattern.setdefault(subscription.pattern, [])
        subscriptions.append(subscription)
        self._matcher[subscription.pattern] = subscriptions
        # At QoS 0 the broker neither repeats a command nor keeps it for a service that is down.
        qos = 0 if subscription.delivery is Delivery.COMMAND else subscription.delivery.value.qos
        topic_filter = f"$share/{share}/{subscription.pattern}" if share else subscription.pattern
        self.filters[topic_filter] = max(qos, self.filters.get(topic_filter, 0))

    def replay(self, pattern: str) -> None:
        self._to_replay.add(pattern)
        self._has_replays.set()

    async def fetch_replays(self, client: Client) -> NoReturn:
        """A broker sends its retained messages again to whoever subscribes again."""
        while True:
            await self._has_replays.wait()
            self._has_replays.clear()
            patterns, self._to_replay = self._to_replay, set()
            await client.subscribe_all((pattern, self.filters[pattern]) for pattern in patterns)

    def deliver(self, message: Incoming) -> None:
        self._health.count("received")
        found = self._matcher.iter_match(message.topic)  # type: ignore[no-untyped-call]
        subscriptions: list[Subscription] = [subscription for matched in found for subscription in matched]
        if subscriptions and len(message.payload) > MAX_PAYLOAD_BYTES:
            self._health.rejected(subscriptions[0].pattern, f"it is over {MAX_PAYLOAD_BYTES} bytes")
            message, subscriptions = Incoming(message.topic, b"", message.retained, message.acknowledge), []
        job = partial(self._handle, message, subscriptions)
        if subscriptions and all(subscription.delivery is Delivery.STREAM for subscription in subscriptions):
            if not self._inbox.offer_stream(job):
                self._health.dropped()
        elif not self._inbox.offer_decision(job):
            self._health.dropped()
            message.acknowledge()

    def _handle(self, message: Incoming, subscriptions: list[Subscription]) -> None:
        for subscription in subscriptions:
            if message.retained and not subscription.replays:
                if not subscription.delivery.value.retain:
                    self._health.rejected(
                        subscription.pattern, "it is retained, so it is old; publish without retain"
                    )
            elif subscription.delivery is Delivery.COMMAND and self._inbox.late:
                self._health.rejected(subscription.pattern, "it waited too long to be carried out")
            else:
                self._call(subscription, message)
        message.acknowledge()

    def _call(self, subscription: Subscription, message: Incoming) -> None:
        """No message may stop a service: a retained one would do so again at every restart."""
        try:
            subscription.handler(message)
        except ValueError as error:
            self._health.rejected(subscription.pattern, describe_invalid(error))
        except Exception as error:  # noqa: BLE001
            self._health.rejected(subscription.pattern, "handling it failed", error=error)
            self._health.count("failed")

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
        self.filters: dict[str, int] = {}
        """What to subscribe to, with the QoS."""
        self._to_replay: set[str] = set()
        self._has_replays = asyncio.Event()
        self._subscribed: set[str] = set()
        self.reopen()

    def reopen(self) -> None:
        """Drop every handler, for an actor that is about to start."""
        self._by_pattern: dict[str, list[Subscription]] = {}
        self._matcher = MQTTMatcher()  # type: ignore[no-untyped-call]
        self.filters, self._closed = {}, False

    def close(self) -> None:
        """The actor has started. If it took a connection over, the broker is told of its filters."""
        self._closed = True
        if self._subscribed:
            self._to_replay = set(self.filters)
            self._has_replays.set()

    async def subscribe_all(self, client: Client) -> list[str]:
        """Subscribe on a new connection, and return the filters that the broker refused."""
        self._to_replay.clear()
        self._subscribed |= self.filters.keys()
        return await client.subscribe_all(list(self.filters.items()))

    def add(self, subscription: Subscription, share: str | None = None) -> None:
        subscriptions = self._by_pattern.setdefault(subscription.pattern, [])
        subscriptions.append(subscription)
        self._matcher[subscription.pattern] = subscriptions
        # At QoS 0 the broker neither repeats a command nor keeps it for a service that is down.
        qos = 0 if subscription.delivery is Delivery.COMMAND else subscription.delivery.value.qos
        topic_filter = f"$share/{share}/{subscription.pattern}" if share else subscription.pattern
        self.filters[topic_filter] = max(qos, self.filters.get(topic_filter, 0))
        if self._closed:  # the actor has started, and the broker knows only its earlier filters
            self.replay(topic_filter)

    def replay(self, pattern: str) -> None:
        self._to_replay.add(pattern)
        self._has_replays.set()

    async def fetch_replays(self, client: Client) -> NoReturn:
        """A broker sends its retained messages again to whoever subscribes again."""
        while True:
            await self._has_replays.wait()
            self._has_replays.clear()
            patterns, self._to_replay = self._to_replay, set()
            gone, self._subscribed = self._subscribed - self.filters.keys(), set(self.filters)
            await client.subscribe_all([it for it in self.filters.items() if it[0] in patterns])
            if gone:
                await client.unsubscribe(list(gone))

    def deliver(self, message: Incoming) -> None:
        self._health.count("received")
        subscriptions = self._matching(message.topic)
        if subscriptions and len(message.payload) > MAX_PAYLOAD_BYTES:
            self._health.rejected(subscriptions[0].pattern, f"it is over {MAX_PAYLOAD_BYTES} bytes")
            self._inbox.offer_decision(message.acknowledge)  # in its turn, as MQTT demands
            return
        job = partial(self._handle, message, subscriptions, self._matcher)
        if subscriptions and all(subscription.delivery is Delivery.STREAM for subscription in subscriptions):
            if not self._inbox.offer_stream(job):
                self._health.dropped()
        elif not self._inbox.offer_decision(job):
            self._health.dropped()
            message.acknowledge()

    def _matching(self, topic: str) -> list[Subscription]:
        found = self._matcher.iter_match(topic)  # type: ignore[no-untyped-call]
        return [subscription for matched in found for subscription in matched]

    def _handle(self, message: Incoming, subscriptions: list[Subscription], matcher: MQTTMatcher) -> None:
        if matcher is not self._matcher:  # another actor has taken over since it was queued
            subscriptions = self._matching(message.topic)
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

"""The ways to reach a siren: an MQTT topic, a Zigbee2MQTT device or a Home Assistant entity."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from wavewarden.alarm_router.outputs.bridge_requests import NO_BRIDGE, BridgeRequests
from wavewarden.alarm_router.outputs.zigbee_sirens import Order, SirenControl, siren_control
from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.payloads import parse, says_offline, zigbee_warnings
from wavewarden.sensors.state import SensorWarning
from wavewarden.sensors.topics import possible_bases
from wavewarden.sensors.zigbee_bridges import Listing, ZigbeeBridges
from wavewarden_schemas.config.outputs import SirenOutput
from wavewarden_schemas.messages.bridge import EntityOrder, ForwardedState
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.bridge import FORWARDED


class SirenDriver(ABC):
    """Sends one siren its orders, and follows what is said of it. Build it in the actor's `start`."""

    def __init__(self, actor: Actor) -> None:
        self.outages: dict[str, str] = {}
        """Why orders do not reach it."""
        self.warnings: tuple[SensorWarning, ...] = ()
        self.on_report: Callable[[bool | None], object] = lambda on: None
        """Called when it says whether it sounds."""
        self._actor = actor

    @abstractmethod
    def send(self, on: bool) -> None:
        """Give one order. It expires soon, so that none is obeyed long after it was meant."""

    def _set_outage(self, key: str, cause: str | None) -> None:
        if cause:
            self.outages[key] = cause
        else:
            self.outages.pop(key, None)

    def _on_availability(self, message: Incoming) -> None:
        self._set_outage(
            message.topic, f"{message.topic} says offline" if says_offline(message.payload) else None
        )


class TopicSiren(SirenDriver):
    """A siren or relay that takes two payloads on one topic."""

    def __init__(self, actor: Actor, output: SirenOutput) -> None:
        super().__init__(actor)
        self._output = output
        if output.availability_topic:
            actor.subscribe_raw(output.availability_topic, self._on_availability)

    def send(self, on: bool) -> None:
        payload = self._output.payload_on if on else self._output.payload_off
        self._actor.publish_raw(str(self._output.topic), payload.encode(), Delivery.COMMAND)


class ZigbeeSiren(SirenDriver):
    """A Zigbee2MQTT device, which is worked according to what its bridge says it exposes.

    With `by_topic` the user has given a topic and payloads. Those are sent as they are, unless they are
    a plain `alarm` flag and the device is known to need something else.
    """

    def __init__(
        self,
        actor: Actor,
        device: str,
        bridges: ZigbeeBridges,
        seconds: int,
        by_topic: SirenOutput | None = None,
    ) -> None:
        super().__init__(actor)
        self.control: SirenControl | None = None
        self._seconds, self._by_topic, self._subscribed = seconds, by_topic, set[str]()
        if not by_topic:
            self.outages["listing"] = "Zigbee2MQTT has not listed its devices"
        elif by_topic.availability_topic:
            actor.subscribe_raw(by_topic.availability_topic, self._on_availability)
        self._move_to(bridges.topic_of(device))
        bridges.follow(device, self._on_listing)
        for base in possible_bases(device):
            actor.subscribe_raw(f"{base}/bridge/state", self._on_availability)

    def send(self, on: bool) -> None:
        if self.control:
            self.send_order(self.control.on if on else self.control.off)
        elif self._by_topic:
            self._publish(self._by_topic.payload_on if on else self._by_topic.payload_off)

    def send_order(self, order: Order) -> None:
        self._publish(json.dumps(order))

    def _publish(self, payload: str) -> None:
        self._actor.publish_raw(f"{self._topic}/set", payload.encode(), Delivery.COMMAND)

    def _move_to(self, topic: str) -> None:
        self._topic = topic
        if topic not in self._subscribed:
            self._subscribed.add(topic)
            self._actor.subscribe_raw(topic, partial(self._if_at, topic, self._on_state))
            self._actor.subscribe_raw(
                f"{topic}/availability", partial(self._if_at, topic, self._on_availability)
            )

    def _if_at(self, topic: str, handler: Callable[[Incoming], None], message: Incoming) -> None:
        if topic == self._topic:
            handler(message)

    def _on_listing(self, listing: Listing) -> None:
        if listing.device is None:  # a topic may be a group's or an endpoint's, which no list has
            self._set_outage("listing", None if self._by_topic and not self.control else listing.absence)
            return
        if listing.topic != self._topic:
            self._set_outage(f"{self._topic}/availability", None)
            self._move_to(listing.topic)
        if not self._by_topic or is_alarm_flag(self._by_topic):
            self.control = siren_control(listing.device, self._seconds, or_plug=not self._by_topic)
        unknown = "it has no controls that are known as a siren's; give its topic and payloads instead"
        self._set_outage("listing", listing.absence or (None if self.control or self._by_topic else unknown))

    def _on_state(self, message: Incoming) -> None:
        if isinstance(report := parse(message.payload), dict):
            self.warnings = zigbee_warnings(report, self.warnings)
            if self.control and (key := self.control.reports) and report.get(key) is not None:
                self.on_report(report[key] != self.control.off[key])


class EntitySiren(SirenDriver):
    """A siren, switch or light of Home Assistant, reached through the bridge."""

    def __init__(
        self, actor: Actor, entity: str, requests: BridgeRequests[EntityOrder], seconds: int
    ) -> None:
        super().__init__(actor)
        self._entity, self._requests, self._seconds = entity, requests, seconds
        self._set_outage("bridge", None if actor.config.home_assistant.url else NO_BRIDGE)
        actor.subscribe(FORWARDED, self._on_state, entity=entity)

    def send(self, on: bool) -> None:
        order = EntityOrder(
            entity=self._entity, action="on" if on else "off", seconds=self._seconds if on else None
        )
        self._requests.send(order, partial(self._set_outage, "order"))

    def _on_state(self, forwarded: ForwardedState) -> None:
        gone = forwarded.state == "unavailable"
        self._set_outage("state", "Home Assistant says that it is unavailable" if gone else None)
        if not self._entity.startswith("script."):  # which is on only while it runs
            self.on_report({"on": True, "off": False}.get(forwarded.state))


def is_alarm_flag(output: SirenOutput) -> bool:
    """Whether its payloads are `{"alarm": true}` and the like, whose opposite starts some sirens."""
    return parse(output.payload_on.encode()) == {"alarm": True}

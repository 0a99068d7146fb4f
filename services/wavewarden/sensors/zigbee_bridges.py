"""Finding Zigbee2MQTT's devices in their bridge's list, also after they are renamed."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.topics import possible_bases
from wavewarden.sensors.zigbee_devices import DEVICE_LIST, PairedDevice, paired_devices


class KnownDevice(NamedTuple):
    """The device that a configured topic was last seen to mean."""

    address: str
    topic: str


class Listing(NamedTuple):
    """What a bridge's list says of a configured device."""

    topic: str
    """Where it reports now."""
    device: PairedDevice | None
    """None if the bridge has no such device."""
    moved: bool = False
    """Whether the topic or the device is another than before."""

    @property
    def absence(self) -> str | None:
        """Why the bridge will pass nothing on."""
        if self.device is None:
            return f"Zigbee2MQTT has no device at {self.topic}"
        return "it is disabled in Zigbee2MQTT" if self.device.disabled else None


class ZigbeeBridges:
    """Follows the device lists for all of an actor's Zigbee devices. Build it in the actor's `start`.

    A configured name that is listed always wins, so that a replacement can take an old device's name.
    `on_move` is told of each device that is first seen, renamed or replaced, with what was known before.
    """

    def __init__(
        self,
        actor: Actor,
        known: Mapping[str, KnownDevice] | None = None,
        on_move: Callable[[str, KnownDevice | None], object] = lambda topic, before: None,
    ) -> None:
        self.known = dict(known or {})
        """By configured topic."""
        self._actor, self._on_move = actor, on_move
        self._followers: dict[str, list[Callable[[Listing], object]]] = defaultdict(list)
        self._lists: set[str] = set()

    def topic_of(self, configured: str) -> str:
        """Where a device was last known to report."""
        return self.known[configured].topic if configured in self.known else configured

    def follow(self, configured: str, on_listing: Callable[[Listing], object]) -> None:
        """Call back whenever the list of the bridge that this topic belongs to is published."""
        self._followers[configured].append(on_listing)
        for topic in {f"{base}/{DEVICE_LIST}" for base in possible_bases(configured)} - self._lists:
            self._lists.add(topic)
            self._actor.subscribe_raw(topic, self._on_list)

    def _on_list(self, message: Incoming) -> None:
        if not message.payload:
            return
        devices, base = (
            paired_devices(message.topic, message.payload),
            message.topic.removesuffix(DEVICE_LIST),
        )
        by_address = {it.ieee_address: topic for topic, it in devices.items() if it.ieee_address}
        for configured, followers in self._followers.items():
            if configured.startswith(base):
                listing = self._find(configured, devices, by_address)
                for on_listing in followers:
                    on_listing(listing)

    def _find(self, configured: str, devices: dict[str, PairedDevice], by_address: dict[str, str]) -> Listing:
        before = self.known.get(configured)
        topic = (
            configured if configured in devices or not before else by_address.get(before.address, configured)
        )
        if topic not in devices or set(topic) & set("+#\0"):
            return Listing(configured, None)
        self.known[configured] = found = KnownDevice(devices[topic].ieee_address, topic)
        if found != before:
            self._on_move(configured, before)
        return Listing(topic, devices[topic], moved=before is not None and found != before)

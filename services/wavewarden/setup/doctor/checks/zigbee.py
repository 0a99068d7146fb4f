"""The Zigbee2MQTT bridges: whether they list a device, and whether they would tell of its death."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from json import loads

from wavewarden.mqtt.client import Incoming
from wavewarden.sensors.payloads import value_at
from wavewarden.sensors.topics import possible_bases
from wavewarden.sensors.zigbee_devices import DEVICE_LIST, PairedDevice, paired_devices
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok

_DEFAULT_PASSIVE_MINUTES = 1500  # what Zigbee2MQTT gives a battery device before it calls it offline


class ZigbeeCheck:
    """Follows the bridges of some devices, given by their topics, and answers the other checks about them."""

    def __init__(self, devices: Iterable[str], snapshot: BrokerSnapshot) -> None:
        self._devices = list(dict.fromkeys(devices))
        self._lists: dict[str, dict[str, PairedDevice]] = {}
        self._passive_minutes: dict[str, float] = {}
        self._heard: set[str] = set()
        for device in self._devices:
            snapshot.follow(f"{device}/availability", self._on_sign)
        for base in {base for device in self._devices for base in possible_bases(device)}:
            snapshot.follow(f"{base}/bridge/state", self._on_sign)
            snapshot.follow(f"{base}/bridge/info", self._on_info)
            snapshot.follow(f"{base}/{DEVICE_LIST}", self._on_devices)

    def base_of(self, device: str) -> str | None:
        """The base topic of its bridge, if there is any sign of one."""
        bases = possible_bases(device)
        return next((it for it in bases if it in self._lists or f"{it}/bridge/state" in self._heard), None)

    def listed(self, device: str) -> PairedDevice | None:
        return self._lists.get(self.base_of(device) or "", {}).get(device)

    def misnamed(self, subject: str, device: str, key: str) -> CheckResult | None:
        """`key` is the setting that holds the topic."""
        paired = self._lists.get(self.base_of(device) or "")
        if paired is None or (device in paired and not paired[device].disabled):
            return None
        if device in paired:
            return fail(subject, f"{device} is disabled", "enable it in Zigbee2MQTT, or remove it here")
        close = difflib.get_close_matches(device, paired, n=1)
        fix = (
            f"correct its `{key}`; did you mean {close[0]}?" if close else f"pair it, or correct its `{key}`"
        )
        return fail(subject, f"Zigbee2MQTT has no device at {device}", fix)

    def results(self) -> Iterator[CheckResult]:
        for base in sorted(set(filter(None, map(self.base_of, self._devices)))):
            known = (it for it in self._devices if self.base_of(it) == base and not self.misnamed("", it, ""))
            unwatched = [
                it.removeprefix(f"{base}/") for it in known if f"{it}/availability" not in self._heard
            ]
            hours = self._passive_minutes.get(base, _DEFAULT_PASSIVE_MINUTES) / 60
            if unwatched:
                detail = (
                    f"availability is off for {', '.join(unwatched[:10])}, so a dead device goes unnoticed"
                )
                fix = f"turn it on in Zigbee2MQTT's settings; a battery device then gets {hours:g} hours"
                yield note(f"bridge {base}", detail, fix)
            else:
                yield ok(
                    f"bridge {base}", f"availability is on; a dead battery device shows after {hours:g} hours"
                )

    def _on_sign(self, message: Incoming) -> None:
        self._heard.add(message.topic)

    def _on_devices(self, message: Incoming) -> None:
        self._lists[message.topic.removesuffix(f"/{DEVICE_LIST}")] = paired_devices(
            message.topic, message.payload
        )

    def _on_info(self, message: Incoming) -> None:
        with suppress(RecursionError):
            minutes = value_at(loads(message.payload), "config.availability.passive.timeout")
            if isinstance(minutes, int | float):
                self._passive_minutes[message.topic.removesuffix("/bridge/info")] = minutes

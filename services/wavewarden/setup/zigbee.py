"""The devices that Zigbee2MQTT lists, and which of them can guard a house."""

from collections.abc import Collection

from pydantic import TypeAdapter

from wavewarden.alarm_router.outputs.zigbee_sirens import siren_control
from wavewarden.mqtt.client import Incoming
from wavewarden.sensors.payloads import ZIGBEE_FIELDS
from wavewarden.sensors.zigbee_devices import DEVICE_LIST, PairedDevice, paired_devices
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden_schemas.config.sensors import SensorKind

MAX_BASE_LEVELS = 4  # of a base topic; MQTT has no wildcard for a start of any length
_USUAL_BASE = "zigbee2mqtt"
# A device is proposed for the first kind that it has. Nearly all have `tamper`, so none is for that.
_PROPOSED_KINDS: tuple[SensorKind, ...] = ("smoke", "gas", "water", "door", "vibration", "motion")

_parse_report = TypeAdapter(dict[str, object]).validate_json


class ZigbeeSensors:
    """Finds the devices of every bridge. Their reports stand in where the broker holds no device list."""

    def __init__(self, snapshot: BrokerSnapshot) -> None:
        self._lists: dict[str, dict[str, PairedDevice]] = {}
        self._reporting: dict[str, SensorKind] = {}
        for levels in range(1, MAX_BASE_LEVELS + 1):
            snapshot.follow("+/" * levels + DEVICE_LIST, self._on_devices)
        snapshot.follow(f"{_USUAL_BASE}/+", self._on_report)

    @property
    def kinds(self) -> dict[str, SensorKind]:
        """The sensors, by topic."""
        unlisted = {} if f"{_USUAL_BASE}/{DEVICE_LIST}" in self._lists else self._reporting
        return unlisted | {topic: kind for topic, it in self._devices.items() if (kind := _listed_kind(it))}

    @property
    def sirens(self) -> list[str]:
        """Their topics. Plugs are left out, and so are sensors that have a buzzer."""
        taken = {*self.kinds, *self.keypads}
        sounding = (topic for topic, it in self._devices.items() if siren_control(it, 1, or_plug=False))
        return [topic for topic in sounding if topic not in taken]

    @property
    def keypads(self) -> list[str]:
        return [topic for topic, device in self._devices.items() if "action_code" in device.features]

    @property
    def buttons(self) -> dict[str, list[str]]:
        """The kinds of press of each button and key fob, by topic."""
        taken = {*self.kinds, *self.keypads}
        actions = ((topic, it.features.get("action")) for topic, it in self._devices.items())
        return {topic: list(map(str, it.values)) for topic, it in actions if it and topic not in taken}

    @property
    def names(self) -> dict[str, str]:
        """Each device's name in its bridge, by topic."""
        return {topic: device.friendly_name for topic, device in self._devices.items()}

    @property
    def addresses(self) -> dict[str, str]:
        """Each device's IEEE address, by topic."""
        return {topic: it.ieee_address for topic, it in self._devices.items() if it.ieee_address}

    @property
    def _devices(self) -> dict[str, PairedDevice]:
        return {
            topic: it for listed in self._lists.values() for topic, it in listed.items() if not it.disabled
        }

    def _on_devices(self, message: Incoming) -> None:
        self._lists[message.topic] = paired_devices(message.topic, message.payload)

    def _on_report(self, message: Incoming) -> None:
        flags = [key for key, value in _parse_report(message.payload).items() if isinstance(value, bool)]
        if kind := _kind_of(message.topic, flags):
            self._reporting[message.topic] = kind


def contact_kind(name: str) -> SensorKind:
    """A contact that may be a door is taken for one: as a window it would allow no entry delay."""
    return "window" if "window" in name.lower() and "door" not in name.lower() else "door"


def _listed_kind(device: PairedDevice) -> SensorKind | None:
    exposes = device.definition.exposes if device.definition else []
    # A thermostat's `occupancy` is a setting, and a keypad's shows only that someone stands before it.
    if any(it.type == "climate" or it.property == "action_code" for it in exposes):
        return None
    return _kind_of(device.friendly_name, [it.property for it in exposes if it.type in ("binary", "enum")])


def _kind_of(name: str, fields: Collection[str]) -> SensorKind | None:
    own = [field for field in fields if field != "vibration" or "occupancy" not in fields]
    kind = next((it for it in _PROPOSED_KINDS if any(field in own for field in ZIGBEE_FIELDS[it])), None)
    return contact_kind(name) if kind == "door" else kind

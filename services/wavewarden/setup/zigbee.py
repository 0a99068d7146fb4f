"""The devices that Zigbee2MQTT lists, and which of them can guard a house."""

from collections.abc import Collection

from pydantic import BaseModel, TypeAdapter

from wavewarden.mqtt.client import Incoming
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden_schemas.config.sensors import SensorKind

DEVICE_LIST = "bridge/devices"  # below the base topic, and retained
_USUAL_BASE = "zigbee2mqtt"


class _ExposedFeature(BaseModel):
    type: str = ""
    property: str = ""


class _DeviceDefinition(BaseModel):
    exposes: list[_ExposedFeature] = []


class PairedDevice(BaseModel):
    """One entry of a bridge's device list."""

    friendly_name: str
    disabled: bool = False
    definition: _DeviceDefinition | None = None

    @property
    def kind(self) -> SensorKind | None:
        features = self.definition.exposes if self.definition and not self.disabled else []
        if any(feature.type == "climate" for feature in features):  # its `occupancy` is a setting
            return None
        return _kind_of(self.friendly_name, [it.property for it in features if it.type == "binary"])


_parse_device_list = TypeAdapter(list[PairedDevice]).validate_json
_parse_report = TypeAdapter(dict[str, object]).validate_json


def paired_devices(message: Incoming) -> dict[str, PairedDevice]:
    """The devices of a bridge's list, by their topics."""
    base = message.topic.removesuffix(DEVICE_LIST)
    return {base + device.friendly_name: device for device in _parse_device_list(message.payload)}


class ZigbeeSensors:
    """Finds the sensors of every bridge. Their reports stand in where the broker holds no device list."""

    def __init__(self, snapshot: BrokerSnapshot) -> None:
        self._listed: dict[str, dict[str, SensorKind]] = {}
        self._reporting: dict[str, SensorKind] = {}
        snapshot.follow(f"+/{DEVICE_LIST}", self._on_devices)
        snapshot.follow(f"{_USUAL_BASE}/+", self._on_report)

    @property
    def kinds(self) -> dict[str, SensorKind]:
        bridges = {f"{_USUAL_BASE}/{DEVICE_LIST}": self._reporting} | self._listed
        return {topic: kind for kinds in bridges.values() for topic, kind in kinds.items()}

    def _on_devices(self, message: Incoming) -> None:
        devices = paired_devices(message).items()
        self._listed[message.topic] = {topic: kind for topic, it in devices if (kind := it.kind)}

    def _on_report(self, message: Incoming) -> None:
        flags = [key for key, value in _parse_report(message.payload).items() if isinstance(value, bool)]
        if kind := _kind_of(message.topic, flags):
            self._reporting[message.topic] = kind


def contact_kind(name: str) -> SensorKind:
    """A contact that may be a door is taken for one: as a window it would allow no entry delay."""
    return "window" if "window" in name.lower() and "door" not in name.lower() else "door"


def _kind_of(name: str, fields: Collection[str]) -> SensorKind | None:
    if "contact" in fields:
        return contact_kind(name)
    return "motion" if "occupancy" in fields or "presence" in fields else None

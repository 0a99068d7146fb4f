"""The devices that Zigbee2MQTT lists, and which of them can guard a house."""

from collections.abc import Collection

from pydantic import BaseModel, TypeAdapter

from wavewarden_schemas.config.sensors import SensorKind

DEVICES = "bridge/devices"
"""Below the base topic. Retained."""


class _Feature(BaseModel):
    type: str = ""
    property: str = ""


class _Definition(BaseModel):
    exposes: list[_Feature] = []


class Paired(BaseModel):
    friendly_name: str
    disabled: bool = False
    definition: _Definition | None = None

    @property
    def kind(self) -> SensorKind | None:
        features = self.definition.exposes if self.definition and not self.disabled else []
        if any(feature.type == "climate" for feature in features):  # its `occupancy` is a setting
            return None
        return kind_of(self.friendly_name, [it.property for it in features if it.type == "binary"])


_LIST = TypeAdapter(list[Paired])


def paired_devices(payload: bytes) -> list[Paired]:
    return _LIST.validate_json(payload)


def kind_of(name: str, fields: Collection[str]) -> SensorKind | None:
    """A contact that may be a door is taken for one: as a window it would allow no entry delay."""
    if "contact" in fields:
        return "window" if "window" in name.lower() and "door" not in name.lower() else "door"
    return "motion" if "occupancy" in fields or "presence" in fields else None

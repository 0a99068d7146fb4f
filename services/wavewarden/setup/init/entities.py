"""Which entities of Home Assistant can guard a house, and which of those had better not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavewarden.home_assistant.websocket import EntityInfo
from wavewarden.setup.zigbee import contact_kind
from wavewarden_schemas.config.sensors import SensorKind

_KINDS: dict[str | None, SensorKind] = {
    "door": "door",
    "garage_door": "door",
    "window": "window",
    "motion": "motion",
    "occupancy": "motion",
    "tamper": "tamper",
    "smoke": "smoke",
    "gas": "gas",
    "carbon_monoxide": "gas",
    "moisture": "water",
    "vibration": "vibration",
}
_DERIVED = {"group", "template", "bayesian", "threshold", "trend", "magic_areas", "area_occupancy"}
"""Integrations that compute a state from other sensors."""
_OTHER_DEVICES = {
    "camera": "a camera, which also sees shadows and headlights",
    "climate": "a thermostat",
    "device_tracker": "a car or a phone",
    "vacuum": "a robot vacuum",
    "lawn_mower": "a lawn mower",
    "media_player": "a TV or speaker",
}
"""A sensor that shares its device with an entity of one of these domains."""
_APPLIANCE = re.compile(
    r"\b(fridge|refrigerator|freezer|oven|microwave|dishwasher|washer|washing|dryer|mailbox|letterbox"
    r"|cabinet|cupboard|drawer|flap|litter|bed|chair|soil|plant|rain)\b(?! room)"
)
_OUTDOORS = re.compile(r"\b(garden|outdoors?|outside|driveway|yard|backyard|porch|patio|terrace|balcony)\b")
_ZIGBEE_ADDRESS = re.compile(r"0x[0-9a-f]{16}(?=_)")  # Zigbee2MQTT starts each unique id with it


class SensorEntity(NamedTuple):
    """A binary sensor of a kind that the alarm knows."""

    entity: EntityInfo
    kind: SensorKind
    doubt: str
    """Why it should not guard the house unless the user says so. Empty if nothing speaks against it."""


def is_ours(entity: EntityInfo) -> bool:
    """An alarm that watched its own entities would confirm itself."""
    return entity.manufacturer == "Wavewarden"


def zigbee_address(entity: EntityInfo) -> str | None:
    found = _ZIGBEE_ADDRESS.match(entity.unique_id or "") if entity.platform == "mqtt" else None
    return found[0] if found else None


def sensor_entities(entities: Iterable[EntityInfo]) -> Iterator[SensorEntity]:
    devices = defaultdict(list)
    for entity in entities:
        devices[entity.device or entity.id].append(entity)
    for siblings in devices.values():
        has_motion = False
        for entity in sorted(siblings, key=lambda it: (it.device_class != "motion", it.id)):
            if kind := _kind_of(entity, siblings):
                doubt = _doubt_about(entity, kind, siblings)
                if kind == "motion" and has_motion and not doubt:
                    doubt = "Its device has another motion sensor, and the two would confirm each other"
                has_motion |= kind == "motion" and not doubt
                yield SensorEntity(entity, kind, doubt)


def doubt_by_name(name: str, kind: SensorKind) -> str:
    """Only English names are understood. The replay of the history shows up the rest."""
    words = name.lower().replace("_", " ")
    if kind in ("smoke", "gas") or (kind == "water" and not re.search(r"\b(soil|plant|rain)\b", words)):
        return ""
    if kind.endswith("motion") and _OUTDOORS.search(words):
        return "It seems to be outdoors"
    return "By its name, it does not watch a way in" if _APPLIANCE.search(words) else ""


def _kind_of(entity: EntityInfo, siblings: list[EntityInfo]) -> SensorKind | None:
    if entity.domain != "binary_sensor" or entity.platform == "mobile_app":
        return None
    if entity.device_class == "opening":
        return contact_kind(entity.name)
    kind = _KINDS.get(entity.device_class)
    return "wifi_motion" if kind == "motion" and _senses_by_wifi(entity, siblings) else kind


def _senses_by_wifi(entity: EntityInfo, siblings: list[EntityInfo]) -> bool:
    """ESPHome does not say which component made an entity, but ESPectre's comes with a movement score."""
    if "espectre" in f"{entity.id} {entity.manufacturer} {entity.model}".lower():
        return True
    scores = (it.id for it in siblings if it.domain == "sensor" and it.platform == "esphome")
    return any(score.endswith(("_movement", "_movement_score")) for score in scores)


def _doubt_about(entity: EntityInfo, kind: SensorKind, siblings: list[EntityInfo]) -> str:
    if entity.state == "unavailable":
        return "It is unavailable now"
    if entity.platform in _DERIVED:
        return "It is computed from other sensors, and would confirm them"
    if kind not in ("smoke", "gas") and (
        device := next((_OTHER_DEVICES[it.domain] for it in siblings if it.domain in _OTHER_DEVICES), None)
    ):
        return f"It is part of {device}"
    return doubt_by_name(f"{entity.name} {entity.area or ''}", kind)

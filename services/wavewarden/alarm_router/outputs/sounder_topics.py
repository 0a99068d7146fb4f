"""The other products' topics that sirens and chimes use."""

from collections.abc import Iterator

from wavewarden.sensors.topics import possible_bases
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.outputs import SirenOutput


def all_sirens(alarm: Alarm) -> Iterator[SirenOutput]:
    """Those of the whole house, and those that an area lists, with their `area` filled in."""
    yield from alarm.sirens
    for name, area in alarm.areas.items():
        yield from (siren.model_copy(update={"area": name}) for siren in area.sirens)


def zigbee_device_of(siren: SirenOutput) -> str | None:
    """Its Zigbee2MQTT device. A topic that ends in `/set` may be one too, if a bridge lists it."""
    device = (siren.topic or "").removesuffix("/set")
    return siren.device or (device if device != siren.topic and "/" in device else None)


def topics_read(alarm: Alarm) -> Iterator[str]:
    """Filters for all that supervising the outputs reads."""
    yield from filter(None, (siren.availability_topic for siren in all_sirens(alarm)))
    yield from (f"{possible_bases(device)[0]}/#" for device in _devices(alarm))


def topics_written(alarm: Alarm) -> Iterator[str]:
    """Filters for the outputs' orders, also under a device's new name."""
    yield from filter(None, (siren.topic for siren in all_sirens(alarm)))
    for device in _devices(alarm):
        yield f"{device}/set"
        yield from (f"{base}/+/set" for base in possible_bases(device))


def _devices(alarm: Alarm) -> Iterator[str]:
    yield from filter(None, map(zigbee_device_of, all_sirens(alarm)))
    yield from filter(None, (chime.device for chime in alarm.chimes))

"""Finding the entities that Home Assistant has for sensors that report to us through Zigbee2MQTT."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from wavewarden.home_assistant.websocket import CommandFailedError, EntityInfo, HomeAssistantApi
from wavewarden_schemas.config.sensors import Sensor

# The part of a Zigbee2MQTT entity's unique id that names the property, for each kind of sensor.
_PROPERTIES = {
    "door": ("contact",),
    "window": ("contact",),
    "motion": ("occupancy", "presence", "vibration"),
    "water": ("water_leak",),
}


async def zigbee_entities(
    api: HomeAssistantApi, entities: Iterable[EntityInfo], sensors: Mapping[str, Sensor]
) -> dict[str, str]:
    """The entity of each sensor that has one: it listens on the same topic, and reads the same property.

    A sensor with words of its own for `active` is left out, since Home Assistant may read it otherwise.
    """
    wanted = {name: it for name, it in sensors.items() if it.format == "zigbee2mqtt" and it.active is None}
    properties = {name: _properties(sensor) for name, sensor in wanted.items()}
    prefixes = tuple({f"{it}_" for found in properties.values() for it in found})
    candidates = {
        it.id: it
        for it in entities
        if (it.platform, it.domain) == ("mqtt", "binary_sensor") and _after_address(it).startswith(prefixes)
    }
    listeners: dict[str, list[EntityInfo]] = defaultdict(list)
    for device in {it.device for it in candidates.values() if it.device}:
        with suppress(CommandFailedError):  # the MQTT integration has not started yet
            for entity in (await api.command("mqtt/device/debug_info", device_id=device))["entities"]:
                for subscription in entity["subscriptions"] if entity["entity_id"] in candidates else ():
                    listeners[subscription["topic"]].append(candidates[entity["entity_id"]])
    matches = {
        name: [
            entity.id
            for read in properties[name]
            for entity in sorted(listeners[str(sensor.topic)], key=lambda it: len(_after_address(it)))
            if _after_address(entity).startswith(f"{read}_")
        ]
        for name, sensor in wanted.items()
    }
    return {name: found[0] for name, found in matches.items() if found}


def _properties(sensor: Sensor) -> tuple[str, ...]:
    return (sensor.value_path,) if sensor.value_path else _PROPERTIES.get(sensor.kind, (sensor.kind,))


def _after_address(entity: EntityInfo) -> str:
    """Zigbee2MQTT's unique ids are `<address>_<property>_<base topic>`."""
    return (entity.unique_id or "").partition("_")[2]

"""Finding the entities that Home Assistant has for devices that report to us through Zigbee2MQTT."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from wavewarden.home_assistant.websocket import CommandFailedError, EntityInfo, HomeAssistantApi
from wavewarden_schemas.config.access import Keypad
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
    read_by_any = {it for found in properties.values() for it in found}
    listeners = await _listeners(api, entities, "binary_sensor", read_by_any)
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


async def keypad_code_entities(
    api: HomeAssistantApi, entities: Iterable[EntityInfo], keypads: Collection[Keypad]
) -> list[str]:
    """The entities whose state is the code that was last typed on one of these keypads."""
    listeners = await _listeners(api, entities, "sensor", ["action_code"] if keypads else [])
    return [entity.id for keypad in keypads for entity in listeners[keypad.device]]


async def _listeners(
    api: HomeAssistantApi, entities: Iterable[EntityInfo], domain: str, properties: Iterable[str]
) -> defaultdict[str, list[EntityInfo]]:
    """The entities of a domain that read one of these properties, by the topics that they listen on."""
    prefixes = tuple(f"{it}_" for it in properties)
    candidates = {
        it.id: it
        for it in entities
        if (it.platform, it.domain) == ("mqtt", domain) and _after_address(it).startswith(prefixes)
    }
    listeners: defaultdict[str, list[EntityInfo]] = defaultdict(list)
    for device in {it.device for it in candidates.values() if it.device}:
        with suppress(CommandFailedError):  # the MQTT integration has not started yet
            for entity in (await api.command("mqtt/device/debug_info", device_id=device))["entities"]:
                for subscription in entity["subscriptions"] if entity["entity_id"] in candidates else ():
                    listeners[subscription["topic"]].append(candidates[entity["entity_id"]])
    return listeners


def _properties(sensor: Sensor) -> tuple[str, ...]:
    return (sensor.value_path,) if sensor.value_path else _PROPERTIES.get(sensor.kind, (sensor.kind,))


def _after_address(entity: EntityInfo) -> str:
    """Zigbee2MQTT's unique ids are `<address>_<property>_<base topic>`."""
    return (entity.unique_id or "").partition("_")[2]

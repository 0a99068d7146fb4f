"""Telling the router what Home Assistant has heard from Zigbee2MQTT sensors while the router was away."""

from collections.abc import Mapping
from contextlib import suppress

from wavewarden.home_assistant.websocket import CommandFailedError, HomeAssistantApi
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.bridge import SensorCheck
from wavewarden_schemas.topics.bridge import SENSOR_CHECK

# Zigbee2MQTT replays its cache within seconds of coming online, and Home Assistant takes that for a change.
_REPLAY_SECONDS = 30.0
_KNOWN = ("on", "off")


async def check_sensors(
    actor: Actor, api: HomeAssistantApi, entities: Mapping[str, str], broker_gap: float
) -> None:
    """Publish Home Assistant's state of each sensor in `entities`, if it has one.

    `broker_gap` is when the broker last came back, in Unix seconds: Home Assistant was as deaf as we were.
    """
    if not entities:
        return
    earlier = await api.states(list(entities.values()))
    reported = {
        entity: changed > broker_gap and await _was_in_sight(api, entity, changed)
        for entity, (state, changed) in earlier.items()
        if state in _KNOWN
    }
    # Asked again, so that no check is older than a report which the router has had in the meantime.
    present = await api.states(list(entities.values()))
    for sensor, entity in entities.items():
        if entity in reported and present.get(entity) == earlier[entity]:
            state, changed = earlier[entity]
            check = SensorCheck(active=state == "on", changed=changed, reported=reported[entity])
            actor.publish(SENSOR_CHECK, check, sensor=sensor)


async def _was_in_sight(api: HomeAssistantApi, entity: str, changed: float) -> bool:
    """Whether the entity had a known state for a while before it changed, so that the device reported it."""
    start = changed - _REPLAY_SECONDS
    with suppress(CommandFailedError):  # there is no recorder
        before = await api.history([entity], start, changed - 0.001)
        return bool(before) and before[0].time <= start + 0.001 and all(it.state in _KNOWN for it in before)
    return False

"""The sensors' states in a house with no alarm, where no router tells of them."""

from typing import Literal

from wavewarden.console.state_cache import Publisher, StateCache
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden.sensors.subscriptions import follow_sensors
from wavewarden_schemas.messages.alarm import Sources, SourceStatus
from wavewarden_schemas.names import SourceId
from wavewarden_schemas.topics.alarm import ALARM_SOURCES

_WORDS: dict[bool | None, Literal["active", "clear", "unknown"]] = {
    True: "active",
    False: "clear",
    None: "unknown",
}


class SensorStates:
    """Follows the sensors, and caches them as the router would publish them. It is built in `start`."""

    def __init__(self, actor: Actor, cache: StateCache) -> None:
        self._actor, self._cache = actor, cache
        self._statuses: dict[str, SourceStatus] = {}
        follow_sensors(actor, self._on_change)

    def _on_change(self, change: SensorChange) -> None:
        self._statuses[change.name] = self._status(change.name, change.state)
        sources = Sources(sources=list(self._statuses.values()))
        self._cache.put(ALARM_SOURCES.pattern, sources, Publisher(self._actor.service, None))

    def _status(self, name: str, state: SensorState) -> SourceStatus:
        sensor = self._actor.config.sensors[name]
        return SourceStatus(
            source=SourceId.of("sensor", name),
            kind=sensor.kind,
            zone=sensor.zone,
            state="unavailable" if state.unavailable else _WORDS[state.active],
            watched=False,
            shadow=False,
            walk_test=None,
            verified=state.verified,
            unverified_reason=state.unverified.text if state.unverified else "",
        )

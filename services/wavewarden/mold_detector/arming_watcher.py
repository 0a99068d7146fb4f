"""Noticing each moment at which the panel, or one of its areas, begins to guard."""

from collections.abc import Callable

from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.names import AlarmState
from wavewarden_schemas.topics.alarm import AREA_STATE
from wavewarden_schemas.topics.service import ALARM_STATE

_ALERTING = (AlarmState.PENDING, AlarmState.TRIGGERED)


class ArmingWatcher:
    """Calls back at each arming and change of mode. The return from an alert is neither."""

    def __init__(self, actor: Actor, on_armed: Callable[[], object]) -> None:
        self._on_armed = on_armed
        self._states: dict[str, str] = {}
        config = actor.config
        if config.alarm or config.armed_topic:
            actor.subscribe_raw(config.armed_topic or ALARM_STATE.path(actor.prefix), self._on_state)
        for area in config.alarm.areas if config.alarm else ():
            actor.subscribe_raw(AREA_STATE.path(actor.prefix, area=area), self._on_state)

    def _on_state(self, message: Incoming) -> None:
        state = message.payload.decode(errors="replace").strip().lower()
        before, self._states[message.topic] = self._states.get(message.topic), state
        if state.startswith("armed") and before not in (state, *_ALERTING):
            self._on_armed()

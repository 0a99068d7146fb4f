"""Following the panel, so that a detector never weakens an armed system."""

from collections.abc import Callable

from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.names import AlarmState
from wavewarden_schemas.topics.alarm import AREA_STATE
from wavewarden_schemas.topics.service import ALARM_STATE

_RESIDENTS_HOME = (AlarmState.DISARMED, AlarmState.ARMED_HOME, AlarmState.ARMED_NIGHT)


class ArmedState:
    """Follows the state of our panel, or of the one on `armed_topic`."""

    def __init__(self, actor: Actor, on_change: Callable[[], object] = lambda: None) -> None:
        self._on_change = on_change
        config = actor.config
        self.state: AlarmState | None = None if config.alarm or config.armed_topic else AlarmState.DISARMED
        """None while a panel is configured but unheard, or in a state that we do not know."""
        self._living_area: AlarmState | None = None
        if config.alarm and (areas := config.alarm.areas):
            largest = max(areas, key=lambda name: len(areas[name].zones))
            actor.subscribe_raw(AREA_STATE.path(actor.prefix, area=largest), self._on_living_area)
        if config.alarm or config.armed_topic:
            actor.subscribe_raw(config.armed_topic or ALARM_STATE.path(actor.prefix), self._on_state)

    @property
    def armed(self) -> bool:
        """Anything but a known `disarmed` counts. The master is that only while every area is."""
        return self.state is not AlarmState.DISARMED

    @property
    def may_learn(self) -> bool:
        """Whether whoever moves about can be taken for a resident: not away, and no incident.

        While only some areas are armed, the largest decides, or a garage would stop all learning.
        """
        if self.state is AlarmState.ARMED_CUSTOM_BYPASS:
            return self._living_area in _RESIDENTS_HOME
        return self.state in _RESIDENTS_HOME

    @property
    def refusal(self) -> str | None:
        """Why a request that could weaken detection is refused now, if it is."""
        if self.state is None:
            return "the panel's state is unknown, so it counts as armed"
        if self.state is AlarmState.ARMED_CUSTOM_BYPASS:
            return "part of the home is armed; disarm it first"
        return f"the panel is {self.state}; disarm it first" if self.armed else None

    def _on_state(self, message: Incoming) -> None:
        if (state := _state_in(message)) is not self.state:
            self.state = state
            self._on_change()

    def _on_living_area(self, message: Incoming) -> None:
        could_learn, self._living_area = self.may_learn, _state_in(message)
        if self.may_learn is not could_learn:
            self._on_change()


def _state_in(message: Incoming) -> AlarmState | None:
    try:
        return ALARM_STATE.decode(message.payload.lower())
    except ValueError:
        return None

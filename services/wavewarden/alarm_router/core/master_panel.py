"""The state of the whole house, from those of its areas."""

from collections.abc import Collection, Mapping

from wavewarden.alarm_router.core.state import PanelState, armed_in
from wavewarden_schemas.names import AlarmState

# The first of these that any area is in stands for the house. Modes come weakest first.
_PRECEDENCE = (
    AlarmState.TRIGGERED,
    AlarmState.PENDING,
    AlarmState.ARMING,
    AlarmState.ARMED_HOME,
    AlarmState.ARMED_NIGHT,
    AlarmState.ARMED_AWAY,
    AlarmState.ARMED_VACATION,
    AlarmState.DISARMED,
)


def leading(panels: Collection[PanelState]) -> PanelState:
    """The panel that speaks for the house. Of two alarms it is the louder one."""
    return min(panels, key=lambda it: (_PRECEDENCE.index(it.state), not (it.alert and it.alert.sounds_siren)))


def master_of(panels: Collection[PanelState]) -> PanelState:
    """It is disarmed only if every area is, and armed in a mode only if no area is disarmed."""
    lead = leading(panels)
    if lead.mode and lead.state is armed_in(lead.mode) and any(it.mode is None for it in panels):
        return lead.model_copy(update={"state": AlarmState.ARMED_CUSTOM_BYPASS, "mode": None})
    return lead


def panels_for(names: Collection[str], stored: Mapping[str, PanelState]) -> dict[str, PanelState]:
    """The stored panels under the configured names.

    A new area may hold zones that were armed under another name, so it starts as the house was.
    """
    house = leading(stored.values()) if stored else PanelState()
    return {name: stored.get(name) or house.model_copy(deep=True) for name in names}

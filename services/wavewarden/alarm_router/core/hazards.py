"""Smoke, gas and water, which are watched whatever the panel's state."""

from wavewarden.alarm_router.core.panel import Panel
from wavewarden.alarm_router.core.sources import Source
from wavewarden.sensors.state import SensorChange
from wavewarden_schemas.messages.alarm import EventType, HazardKind

_WORDS: dict[HazardKind | None, str] = {"smoke": "smoke", "gas": "gas", "water": "a water leak"}
_SOUNDING: tuple[HazardKind, ...] = ("smoke", "gas")  # people must get out; a leak can wait for a push


def describe_hazard(source: Source) -> str:
    return f"{source.name} detects {_WORDS[source.hazard]}"


def on_hazard_change(panel: Panel, source: Source, change: SensorChange, now: float) -> None:
    """Tell of a hazard that starts or ends. One that may be an old state is told, but sounds nothing."""
    fields = {"source": source.id, "zone": source.zone, "hazard": source.hazard}
    detail = describe_hazard(source)
    if not change.state.active:
        if not change.first:
            detail = f"{source.name} no longer detects {_WORDS[source.hazard]}"
            panel.emit(EventType.HAZARD_CLEARED, detail, now, **fields)
    elif source.rules.shadow:
        panel.emit(EventType.WOULD_HAVE_TRIGGERED, f"would have triggered: {detail}", now, **fields)
    elif change.innocent or not change.state.verified:
        panel.emit(EventType.HAZARD, f"{detail}, by a report that may be old", now, **fields)
    else:
        if source.hazard in _SOUNDING:
            panel.sound_for_hazard(source, detail, now)
        panel.emit(EventType.HAZARD, detail, now, **fields)

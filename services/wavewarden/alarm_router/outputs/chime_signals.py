"""What a chime says of each event, and when it beeps. It does no I/O and reads no clock."""

from wavewarden_schemas.config.outputs import Chime
from wavewarden_schemas.messages.alarm import Event, EventType

_SLOW_BEEP_SECONDS, _FAST_BEEP_SECONDS = 3.0, 1.0  # a Zigbee network carries one order a second with ease
_LAST_SECONDS = 10.0  # of a delay, in which the beeps quicken


def beep_period(remaining: float) -> float:
    """The seconds between beeps, when this much of a delay is left."""
    return _FAST_BEEP_SECONDS if remaining <= _LAST_SECONDS else _SLOW_BEEP_SECONDS


def speech(event: Event, chime: Chime) -> str | None:
    """The words for an event. Nothing is said of a silent alarm or of duress, nor who holds a code."""
    kind, seconds = event.event_type, f"{event.delay or 0:.0f} seconds"
    if kind is EventType.ARMING and chime.delays:
        return f"Arming. You have {seconds} to leave."
    if kind in (EventType.PENDING, EventType.DELAY_RESUMED) and chime.delays:
        return f"Disarm the alarm. You have {seconds}."
    if not chime.warnings:
        return None
    if kind is EventType.HAZARD:
        return f"Warning: {event.detail}."
    if kind is EventType.REFUSED and event.reason == "not_ready":
        return f"{event.detail}."
    if kind is EventType.SIREN_ON and not event.hazard:
        return "Intruder alarm."
    return {EventType.ARMED: f"Armed {event.mode}.", EventType.DISARMED: "Disarmed."}.get(kind)

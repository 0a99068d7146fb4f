"""Which events a recipient is told of, and in what words."""

from datetime import datetime, tzinfo

from wavewarden.alarm_router.core.events import join_limited
from wavewarden.errors import UsageError
from wavewarden.storage.files import StoredModel
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.outputs import Recipient
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.names import AlarmState

_URGENT = (EventType.TRIGGERED, EventType.CONFIRMED, EventType.DURESS)
_OUTAGES = (EventType.BROKER_LOST, EventType.BROKER_RESTORED, EventType.STORAGE_FAILED)
_ALWAYS = (EventType.TRIGGERED, EventType.DURESS, EventType.LOCKED_OUT, *_OUTAGES)
_WHILE_ARMED = (EventType.TROUBLE, EventType.JAMMING, EventType.SUSPICION)
_WHILE_TRIGGERED = (EventType.CONFIRMED, EventType.EVIDENCE)


class Notification(StoredModel):
    """A notification that has not yet been delivered."""

    recipient: str
    title: str
    body: str
    urgent: bool
    secret: bool
    """Whether even a failure to deliver it must not show."""


def is_wanted(event: Event, recipient: Recipient) -> bool:
    kind = event.event_type
    if recipient.events is not None:
        return kind in recipient.events
    if kind is EventType.ALARM_ENDED:
        return event.state is AlarmState.DISARMED
    if kind in _WHILE_TRIGGERED:
        return event.state is AlarmState.TRIGGERED
    return kind in _ALWAYS or (kind in _WHILE_ARMED and event.state is not AlarmState.DISARMED)


def require_duress_recipient(alarm: Alarm | None) -> None:
    """Refuse a duress code whose alert would reach nobody."""
    wishes = [recipient.events for recipient in alarm.notify.values()] if alarm else []
    if not ((alarm and alarm.duress_topic) or any(it is None or EventType.DURESS in it for it in wishes)):
        raise UsageError("a duress alert would reach nobody", "first set alarm.notify or alarm.duress_topic")


def render_notification(event: Event, recipient: str, tz: tzinfo | None) -> Notification:
    kind = event.event_type
    title = kind.replace("_", " ")
    if kind in (EventType.TRIGGERED, EventType.CONFIRMED):
        title = "ALARM" if event.confirmed else "unconfirmed alarm"
    lines = [
        event.detail,
        f"Zones: {join_limited(event.zones)}" if event.zones else "",
        # It may arrive late, so it says when.
        f"{datetime.fromtimestamp(event.time, tz):%Y-%m-%d %H:%M:%S}, panel {event.state}",
        f"Incident {event.incident}" if event.incident else "",
    ]
    return Notification(
        recipient=recipient,
        title=f"Wavewarden: {title}",
        body="\n".join(filter(None, lines)),
        urgent=kind in _URGENT,
        secret=kind is EventType.DURESS,
    )

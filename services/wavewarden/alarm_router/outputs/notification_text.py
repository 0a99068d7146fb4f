"""Which events a recipient is told of, and in what words."""

from collections.abc import Collection, Iterator
from datetime import datetime, tzinfo

from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.protection_gaps import PROTECTION_CHANGED
from wavewarden.alarm_router.core.wording import spoken
from wavewarden.errors import UsageError
from wavewarden.storage.files import StoredModel
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.outputs import Recipient
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.messages.bridge import PushButton
from wavewarden_schemas.messages.commands import Action
from wavewarden_schemas.names import AlarmState

TRIAL_REPORT, ROUTER_REASONS = "trial_report", ("second_router", "no_leader")  # reasons of events

_ALARMS = (EventType.TRIGGERED, EventType.CONFIRMED)
_URGENT = (*_ALARMS, EventType.DURESS, EventType.HAZARD)
_OUTAGES = (EventType.BROKER_LOST, EventType.BROKER_RESTORED, EventType.STORAGE_FAILED)
_ALWAYS = (EventType.TRIGGERED, EventType.HAZARD, EventType.DURESS, EventType.LOCKED_OUT, *_OUTAGES)
_ALWAYS_REASONS = (TRIAL_REPORT, *ROUTER_REASONS, PROTECTION_CHANGED, "tag_left_unusually")
_WHILE_ARMED = (EventType.TROUBLE, EventType.JAMMING, EventType.SUSPICION)
_WHILE_TRIGGERED = (EventType.CONFIRMED, EventType.EVIDENCE)
_GRAVEST_FIRST = (EventType.HAZARD, EventType.TRIGGERED, EventType.CONFIRMED, EventType.EVIDENCE)
_HAZARD_TITLES = {"smoke": "SMOKE", "gas": "GAS", "water": "WATER LEAK"}
_REFUSAL_SECONDS = 120  # after this, whoever tried to arm has dealt with it or has gone


class Notification(StoredModel):
    """A notification that has not yet been delivered."""

    recipient: str
    title: str
    body: str
    urgent: bool
    secret: bool
    """Whether even a failure to deliver it must not show."""
    buttons: list[PushButton] = []
    expires: float | None = None
    """When it is no longer worth sending, in Unix seconds."""


def wanted_events(events: list[Event], recipient: Recipient, hazard_sensors: Collection[str]) -> list[Event]:
    """Of the events that one step has caused, those to send. One trip of a sensor is one notification."""
    if recipient.events is not None:
        return [it for it in events if it.event_type in recipient.events or it.reason == TRIAL_REPORT]
    wanted = [it for it in events if _is_wanted(it, recipient, hazard_sensors)]
    if len(panics := [it for it in wanted if it.reason == "panic"]) > 1:  # one press, for several areas
        wanted = [panics[0].model_copy(update={"area": None}), *(it for it in wanted if it not in panics)]
    return [event for event in wanted if not any(_is_covered(event, by) for by in wanted)]


def _is_wanted(event: Event, recipient: Recipient, hazard_sensors: Collection[str]) -> bool:
    kind, armed = event.event_type, event.state is not AlarmState.DISARMED
    if kind is EventType.ALARM_ENDED:
        return not armed and not event.hazard
    if kind is EventType.REFUSED:
        return bool(recipient.phone and _can_be_forced(event))
    if kind in _WHILE_TRIGGERED:
        return event.state is AlarmState.TRIGGERED
    if kind is EventType.TROUBLE and any(
        ":".join(it.split(":")[:2]) in hazard_sensors for it in event.sources
    ):
        return True  # they are watched at all times
    return kind in _ALWAYS or event.reason in _ALWAYS_REASONS or (kind in _WHILE_ARMED and armed)


def _is_covered(event: Event, by: Event) -> bool:
    """Whether a graver event of the same step says all that this one does."""
    if event.event_type not in _GRAVEST_FIRST or by.event_type not in _GRAVEST_FIRST:
        return False
    if by.event_type is EventType.HAZARD:
        return event.event_type is not EventType.HAZARD and event.hazard == by.hazard
    graver = _GRAVEST_FIRST.index(by.event_type) < _GRAVEST_FIRST.index(event.event_type)
    return graver and event.area == by.area


def require_duress_recipient(alarm: Alarm | None) -> None:
    """Refuse a duress code whose alert would reach nobody."""
    wishes = [recipient.events for recipient in alarm.notify.values()] if alarm else []
    if not ((alarm and alarm.duress_topic) or any(it is None or EventType.DURESS in it for it in wishes)):
        raise UsageError("a duress alert would reach nobody", "first set alarm.notify or alarm.duress_topic")


def render_notification(
    event: Event, recipient: str, tz: tzinfo | None, *, on_phone: bool = False
) -> Notification:
    """A phone's buttons lead to the incident, so its id is left out there."""
    kind = event.event_type
    lines = [
        event.detail,
        f"Zones: {join_limited(map(spoken, event.zones))}" if event.zones else "",
        # It may arrive late, so it says when.
        f"{datetime.fromtimestamp(event.time, tz):%Y-%m-%d %H:%M:%S}, panel {spoken(event.state)}",
        f"Incident {event.incident}" if event.incident and not on_phone else "",
    ]
    return Notification(
        recipient=recipient,
        title=f"Wavewarden: {_title(event)}" + (f" ({spoken(event.area)})" if event.area else ""),
        body="\n".join(filter(None, lines)),
        urgent=kind in _URGENT,
        secret=kind is EventType.DURESS,
        buttons=list(_buttons(event)),
        expires=event.time + _REFUSAL_SECONDS if _can_be_forced(event) else None,
    )


def notification_for_test(recipient: str) -> Notification:
    """It is as urgent as an alarm's, so that it shows whether one gets through."""
    body = "This is a test. An alarm would reach you in the same way."
    return Notification(recipient=recipient, title="Wavewarden: test", body=body, urgent=True, secret=False)


def _title(event: Event) -> str:
    kind = event.event_type
    if event.hazard and kind in (*_ALARMS, EventType.HAZARD):
        return _HAZARD_TITLES[event.hazard]
    if kind in _ALARMS:
        return "ALARM" if event.confirmed else "unconfirmed alarm"
    return "not armed" if _can_be_forced(event) else spoken(kind)


def _can_be_forced(event: Event) -> bool:
    return event.event_type is EventType.REFUSED and event.reason == "not_ready" and bool(event.asked_mode)


def _buttons(event: Event) -> Iterator[PushButton]:
    area: dict[str, str] = {"area": event.area} if event.area else {}
    if _can_be_forced(event):
        action = f"ARM_{event.asked_mode}".upper()
        yield PushButton(
            title="Arm anyway",
            command={"action": action, "bypass_open_sensors": True, **area},
            asks_code=False,
        )
    elif event.hazard:
        if event.event_type in _URGENT and event.hazard != "water":
            yield PushButton(title="Disarm and silence", command={"action": Action.DISARM.value, **area})
    elif event.event_type in (*_ALARMS, EventType.EVIDENCE, EventType.PENDING):
        yield PushButton(title="Disarm", command={"action": Action.DISARM.value, **area})
        if event.incident and event.state is AlarmState.TRIGGERED:
            command = {"action": Action.FALSE_ALARM.value, "incident": event.incident}
            yield PushButton(title="That was a false alarm", command={**command})

"""The queue of events, and the recording of an area's incident."""

from collections.abc import Callable, Iterable
from typing import Any

from wavewarden.alarm_router.core.state import PanelState
from wavewarden_schemas.messages.alarm import Event, EventType, Incident

MAX_TIMELINE = 100  # events in an incident; it keeps the retained list of incidents small
MAX_LISTED = 30  # names in a sentence; it keeps the sentence within a message's limit
_TIMELINE_TAIL = 20  # the latest events, which a full timeline keeps beside its start
_EVIDENCE = (EventType.PENDING, EventType.TRIGGERED, EventType.EVIDENCE, EventType.CONFIRMED)
_OFF_THE_RECORD = (EventType.REFUSED, EventType.WALK_TEST, EventType.NOTICE)

Emit = Callable[..., None]  # takes an event's type, detail and time, and its other fields by name


class EventLog:
    """The events and changed incidents of all areas, until whoever drives the engine drains them."""

    def __init__(self, epoch: float) -> None:
        self.epoch = epoch
        """Unix time at the steady clock's zero. It dates events and decides nothing."""
        self.events: list[Event] = []
        self.incidents: dict[str, Incident] = {}

    def drain(self) -> tuple[list[Event], list[Incident]]:
        pending = self.events, list(self.incidents.values())
        self.events, self.incidents = [], {}
        return pending

    def unix(self, time: float) -> float:
        return round(self.epoch + time, 3)

    def new_event(self, panel: PanelState, kind: EventType, detail: str, now: float, **fields: Any) -> Event:
        """Build an event without logging it."""
        confirmed = bool(panel.alert and panel.alert.confirmation)
        fields.update(state=panel.state, mode=panel.mode, confirmed=confirmed)
        return Event(event_type=kind, time=self.unix(now), detail=detail[:1000], **fields)


class IncidentRecorder:
    """Logs one area's events, and adds them to its incident while one is open."""

    def __init__(self, log: EventLog, incident: Incident | None) -> None:
        self.log, self.incident = log, incident

    def open(self, panel: PanelState, cause: str, now: float) -> None:
        self.incident = self.incident or Incident(started=self.log.unix(now), mode=panel.mode, cause=cause)

    def close(self, user: str | None, now: float) -> None:
        if self.incident:
            self._amend(self.incident, ended=self.log.unix(now), disarmed_by=user)
            self.incident = None

    def record(self, event: Event) -> None:
        if self.incident and event.event_type not in _OFF_THE_RECORD:
            event = self._add_to_incident(event, self.incident)
        self.log.events.append(event)

    def _add_to_incident(self, event: Event, incident: Incident) -> Event:
        zones, sources, outcome = incident.zones, incident.sources, incident.outcome
        if event.event_type in _EVIDENCE:
            zones, sources = _with(zones, event.zone), _with(sources, event.source)
            if event.state == "triggered" and outcome != "confirmed":
                outcome = "confirmed" if event.confirmed else "unconfirmed"
        event = event.model_copy(update={"incident": incident.id})
        timeline = [*incident.timeline, event.model_copy(update={"sources": event.sources[:MAX_LISTED]})]
        if len(timeline) > MAX_TIMELINE:
            del timeline[-_TIMELINE_TAIL - 1]
            incident = incident.model_copy(update={"omitted": incident.omitted + 1})
        self._amend(incident, zones=zones, sources=sources, outcome=outcome, timeline=timeline)
        return event.model_copy(update={"zones": zones, "sources": event.sources or sources})

    def _amend(self, incident: Incident, **changes: object) -> None:
        self.incident = self.log.incidents[incident.id] = incident.model_copy(update=changes)


def join_limited(items: Iterable[str], separator: str = ", ") -> str:
    """Items as one line of bounded length."""
    all_items = list(items)
    more = f" and {len(all_items) - MAX_LISTED} more" if len(all_items) > MAX_LISTED else ""
    return separator.join(all_items[:MAX_LISTED])[:900] + more


def _with(items: list[str], item: str | None) -> list[str]:
    return items if item is None or item in items else [*items, item]

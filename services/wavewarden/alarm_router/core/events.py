"""Events, and the incident that gathers them."""

from collections.abc import Iterable
from typing import Any

from wavewarden.alarm_router.core.state import PanelState
from wavewarden_schemas.messages.alarm import Event, EventType, Incident

MAX_TIMELINE = 100
MAX_LISTED = 30

_KEPT_TAIL = 20
_EVIDENCE = (EventType.PENDING, EventType.TRIGGERED, EventType.EVIDENCE, EventType.CONFIRMED)
_OFF_THE_RECORD = (EventType.REFUSED, EventType.WALK_TEST, EventType.NOTICE)


class EventLog:
    """Collects what the panel has to say until the actor takes it."""

    def __init__(self, epoch: float, incident: Incident | None = None) -> None:
        self.epoch = epoch
        """Unix time at the steady clock's zero. It dates events and decides nothing."""
        self.incident = self._taken = incident
        self._events: list[Event] = []
        self._changed: dict[str, Incident] = {}

    @property
    def has_news(self) -> bool:
        return bool(self._events)

    def take(self) -> tuple[list[Event], list[Incident]]:
        """The events, and the incidents that have changed, since the last call."""
        news = self._events, list(self._changed.values())
        self._events, self._changed, self._taken = [], {}, self.incident
        return news

    def discard(self) -> None:
        """Take back everything since the last `take`."""
        self._events, self._changed, self.incident = [], {}, self._taken

    def open_incident(self, panel: PanelState, cause: str, now: float) -> None:
        if self.incident is None:
            self.incident = Incident(started=self.unix(now), mode=panel.mode, cause=cause)

    def close_incident(self, user: str | None, now: float) -> None:
        if self.incident:
            self._amend(self.incident, ended=self.unix(now), disarmed_by=user)
            self.incident = None

    def unix(self, time: float) -> float:
        return round(self.epoch + time, 3)

    def event(self, panel: PanelState, kind: EventType, detail: str, now: float, **fields: Any) -> Event:
        """An event that goes on no record."""
        return Event(
            event_type=kind,
            time=self.unix(now),
            detail=detail[:1000],
            state=panel.state,
            mode=panel.mode,
            confirmed=bool(panel.alert and panel.alert.confirmation),
            **fields,
        )

    def write(self, panel: PanelState, kind: EventType, detail: str, now: float, **fields: Any) -> None:
        event = self.event(panel, kind, detail, now, **fields)
        if self.incident and kind not in _OFF_THE_RECORD:
            event = self._file(event, self.incident)
        self._events.append(event)

    def _file(self, event: Event, incident: Incident) -> Event:
        zones, sources, outcome = incident.zones, incident.sources, incident.outcome
        if event.event_type in _EVIDENCE:
            zones, sources = _with(zones, event.zone), _with(sources, event.source)
            if event.state == "triggered" and outcome != "confirmed":
                outcome = "confirmed" if event.confirmed else "unconfirmed"
        event = event.model_copy(update={"incident": incident.id})
        timeline = [*incident.timeline, event.model_copy(update={"sources": event.sources[:MAX_LISTED]})]
        if crowded := len(timeline) > MAX_TIMELINE:
            del timeline[-_KEPT_TAIL - 1]
        omitted = incident.omitted + crowded
        self._amend(
            incident, zones=zones, sources=sources, outcome=outcome, timeline=timeline, omitted=omitted
        )
        return event.model_copy(update={"zones": zones, "sources": event.sources or sources})

    def _amend(self, incident: Incident, **changes: object) -> None:
        self.incident = self._changed[incident.id] = incident.model_copy(update=changes)


def join_limited(items: Iterable[str], separator: str = ", ") -> str:
    """Items as one line of bounded length."""
    all_items = list(items)
    more = f" and {len(all_items) - MAX_LISTED} more" if len(all_items) > MAX_LISTED else ""
    return separator.join(all_items[:MAX_LISTED])[:900] + more


def _with(items: list[str], item: str | None) -> list[str]:
    return items if item is None or item in items else [*items, item]

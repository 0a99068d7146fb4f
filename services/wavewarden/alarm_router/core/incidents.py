"""The recording of an area's incident."""

from collections import deque
from typing import Any, NamedTuple

from wavewarden.alarm_router.core.event_queue import MAX_LISTED, EventLog
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import IncidentExtent, PanelState
from wavewarden_schemas.messages.alarm import Event, EventType, Incident, SirenSpan, SourceChange, Step

# These limits keep the retained list of incidents small.
MAX_TIMELINE = 100  # events
MAX_STEPS = 200  # changes of place, and a few more for each entry delay
MAX_CHANGES = 600  # reports of sensors and links; the latest are kept
_ENTRY_STEPS = 20
_MAX_SIREN_SPANS = 50
_CHANGES_AN_ALERT = 200  # so that one sensor that chatters does not push out the other alarms
_LEAD_UP_CHANGES = 60
_LEAD_UP_SECONDS = 300.0  # as far back as any rule looks
_TIMELINE_TAIL = 20  # the latest events, which a full timeline keeps beside its start
_EVIDENCE = (EventType.PENDING, EventType.TRIGGERED, EventType.EVIDENCE, EventType.CONFIRMED)
_OFF_THE_RECORD = (EventType.REFUSED, EventType.WALK_TEST, EventType.NOTICE, EventType.FALSE_ALARM)


class Report(NamedTuple):
    """What a sensor or link says, in as much detail as a replay needs."""

    source: str
    active: bool
    faint: bool


class IncidentRecorder:
    """Logs one area's events, and adds them to its incident while one is open."""

    def __init__(self, log: EventLog, area: str | None, incident: Incident | None, *, trial: bool) -> None:
        self.log, self.area, self.incident, self._trial = log, area, incident, trial
        self._changes: deque[tuple[float, Report]] = deque(maxlen=_LEAD_UP_CHANGES)
        self._kept = deque(incident.changes if incident else (), MAX_CHANGES)
        self._changes_left = 0

    def open(self, panel: PanelState, cause: str, now: float, **fields: Any) -> IncidentExtent:
        """Start an alert, in a new incident if none is open, and return what the incident held before."""
        started = self.log.unix(now)
        self.incident = self.incident or Incident(
            started=started,
            mode=panel.mode,
            cause=cause,
            area=self.area,
            trial=self._trial,
            sirens=[],
            **fields,
        )
        lead_up = [change for change in self._changes if now - change[0] <= _LEAD_UP_SECONDS]
        self._changes, self._changes_left = deque(lead_up, _LEAD_UP_CHANGES), _CHANGES_AN_ALERT
        self._keep_changes()
        return self.extent()

    def extent(self) -> IncidentExtent:
        if not (incident := self.incident):
            return IncidentExtent()
        return IncidentExtent(len(incident.steps), len(incident.zones), len(incident.sources))

    def close(self, user: str | None, now: float) -> None:
        if self.incident:
            self._amend(self.incident, ended=self.log.unix(now), disarmed_by=user)
            self.incident = None
            self._kept.clear()

    def record(self, event: Event) -> None:
        self.log.events.append(self.add(event))

    def add(self, event: Event) -> Event:
        """Put an event on the open incident's timeline, and return it with the incident's fields."""
        incident = self.incident
        if incident is None or event.event_type in _OFF_THE_RECORD:
            return event
        zones, sources, outcome = incident.zones, incident.sources, incident.outcome
        if event.event_type in _EVIDENCE:
            zones, sources = _with(zones, event.zone), _with(sources, event.source)
            if event.state == "triggered" and outcome != "confirmed":
                outcome = "confirmed" if event.confirmed else "unconfirmed"
        line = event.model_copy(update={"incident": incident.id, "sources": event.sources[:MAX_LISTED]})
        timeline, omitted = [*incident.timeline, line], incident.omitted
        if event.event_type is EventType.EVIDENCE:  # a tag's or walk's suspicion has said the same
            repeated = (EventType.SUSPICION, event.detail)
            timeline = [it for it in timeline if (it.event_type, it.detail) != repeated]
        if len(timeline) > MAX_TIMELINE:
            del timeline[-_TIMELINE_TAIL - 1]
            omitted += 1
        story = {"zones": zones, "sources": sources, "outcome": outcome, "sirens": _spans(incident, event)}
        self._amend(incident, timeline=timeline, omitted=omitted, **story)
        return line.model_copy(update={"zones": zones, "sources": event.sources or sources})

    def step(self, source: Source, now: float, since: IncidentExtent) -> None:
        """Note where a hit of the running alert was, if that is another place than the last."""
        incident = self.incident
        if incident is None or source.zone is None:
            return
        steps = incident.steps
        if len(steps) > since.steps and steps[-1].zone == source.zone:
            return
        if len(steps) < min(max(MAX_STEPS, since.steps + _ENTRY_STEPS), 2 * MAX_STEPS):
            step = Step(time=self.log.unix(now), source=source.id, zone=source.zone)
            self._amend(incident, steps=[*steps, step])

    def set_apart_homecoming(self, since: IncidentExtent) -> None:
        """The running entry delay was a resident's, so it is no part of an earlier alarm's route."""
        if not (incident := self.incident):
            return
        own = [step.model_copy(update={"homecoming": True}) for step in incident.steps[since.steps :]]
        changes: dict[str, object] = {"steps": [*incident.steps[: since.steps], *own]}
        if incident.outcome != "entry":
            changes.update(zones=incident.zones[: since.zones], sources=incident.sources[: since.sources])
        self._amend(incident, **changes)

    def note_change(self, report: Report, now: float, *, alerting: bool) -> None:
        """Remember a report of a sensor or link, so that the incident can be replayed."""
        self._changes.append((now, report))
        if alerting and self._changes_left > 0:
            self._keep_changes()

    def _keep_changes(self) -> None:
        """They reach the disk with the incident's next event, since they are many and can wait."""
        if incident := self.incident:
            start = incident.started - self.log.epoch
            self._kept.extend(SourceChange(round(at - start, 2), *report) for at, report in self._changes)
            self._changes_left -= len(self._changes)
            self._changes.clear()

    def _amend(self, incident: Incident, **fields: object) -> None:
        fields["changes"] = list(self._kept)
        self.incident = self.log.incidents[incident.id] = incident.model_copy(update=fields)


def _spans(incident: Incident, event: Event) -> list[SirenSpan] | None:
    spans = incident.sirens
    if event.event_type is EventType.SIREN_ON:
        return [*(spans or [])[: _MAX_SIREN_SPANS - 1], SirenSpan(started=event.time)]
    if event.event_type is EventType.SIREN_OFF and spans:
        return [*spans[:-1], SirenSpan(started=spans[-1].started, ended=event.time)]
    return spans


def _with(items: list[str], item: str | None) -> list[str]:
    return items if item is None or item in items else [*items, item]

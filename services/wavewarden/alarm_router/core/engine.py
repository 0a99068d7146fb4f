"""The alarm's core: sensor changes and detectors' verdicts go in, with the time, and events come out."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from wavewarden.alarm_router.core import false_alarms
from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.event_queue import EventLog
from wavewarden.alarm_router.core.faults import FaultMonitor
from wavewarden.alarm_router.core.hazards import on_hazard_change
from wavewarden.alarm_router.core.hit import Hit
from wavewarden.alarm_router.core.incidents import IncidentRecorder, Report
from wavewarden.alarm_router.core.master_panel import master_of, panels_for
from wavewarden.alarm_router.core.movers import Movers
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker, tracker_for
from wavewarden.alarm_router.core.sources import sources_of
from wavewarden.alarm_router.core.state import MAIN_AREA, EngineState, PanelState
from wavewarden.alarm_router.core.trust import Trust
from wavewarden.alarm_router.core.walk_test import WalkTest
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType, Incident
from wavewarden_schemas.messages.service import Evidence
from wavewarden_schemas.names import AlarmState, SourceId

TICK_SECONDS = 0.2  # how often to call `tick`; a delay that ends so much late goes unnoticed
_OUTAGE = frozenset(["outage"])  # sources that fail together must not confirm each other
_OTHER_TRANSMITTER = "it follows another transmitter than at arming; check its own, then disarm and arm again"


class Restored(NamedTuple):
    """What an engine takes over from before a restart."""

    state: EngineState
    sensors: Mapping[str, SensorState] = {}
    incidents: Iterable[Incident] = ()
    """Those that are still open."""


class AlarmEngine:
    """The areas, and what they share: sources, trust, movers, faults, the walk test and the event log.

    It needs no actor. Call the `on_` methods, `tick` and `review_faults` with the time, and drain `log`.
    """

    def __init__(self, config: Config, now: float, epoch: float = 0, restored: Restored | None = None):
        self.settings = settings = config.alarm or Alarm()
        self.state, sensor_states, incidents = restored or Restored(EngineState())
        self.log = EventLog(epoch)
        sources = list(sources_of(config, settings))
        self.trackers = {source.id: tracker_for(source, sensor_states) for source in sources}
        self.sensors = {it.source.name: it for it in self.trackers.values() if isinstance(it, SensorTracker)}
        self.trust, self.movers = Trust(self.state), Movers(settings.movers, self.state, self.emit)
        self.trust.restore([source for source in self.state.suspects if source not in self.trackers])
        self.areas = self._build_areas(incidents, now)
        self.main_area = next(iter(self.areas.values()))
        self._areas_of = {
            source: [area for area in self.areas.values() if source in area.trackers]
            for source in self.trackers
        }
        self.faults = FaultMonitor(config, self.areas.values(), self.trackers, self.emit, now)
        self.walk_test = WalkTest(self.emit, sources)
        self._ticking: dict[SourceId, SourceTracker] = {}
        self._left_out = {source.id for source in sources if source.rules.shadow}
        for area in self.areas.values():
            area.resume(now)

    @property
    def master(self) -> PanelState:
        """The panel of the whole house, for reading only."""
        return master_of(self.state.areas.values())

    @property
    def siren(self) -> bool:
        """Whether any area sounds its siren."""
        return any(area.panel.siren for area in self.areas.values())

    def next_due(self, now: float) -> float:
        """When `tick` next has work to do, so that a replay can skip idle time."""
        due = self.movers.next_due if self.state.movers else math.inf
        for area in self.areas.values():
            due = min(due, area.next_due)
        busy = self._ticking and any(map(self.is_watched, self._ticking))
        return min(due, now + TICK_SECONDS) if busy else due

    def is_watched(self, source: SourceId) -> bool:
        """Tags and the walker are in every area, and count only while nobody may be in any."""
        return all(area.panel.is_armed_for(self.trackers[source].source) for area in self._areas_of[source])

    def is_armed(self, source: SourceId) -> bool:
        """Whether the source's area is anything but disarmed, even if the source does not count there."""
        return any(area.panel.data.mode for area in self._areas_of[source])

    def areas_of(self, source: SourceId) -> list[Area]:
        return self._areas_of.get(source, [])

    def emit(self, kind: EventType, detail: str, now: float, **fields: Any) -> None:
        """Log an event that concerns the whole house. It joins every open incident."""
        event = self.log.new_event(self.master, kind, detail, now, **fields)
        recorded = [it.recorder.add(event) for it in self.areas.values() if event.area in (None, it.name)]
        self.log.events.append(next((it for it in recorded if it.incident), event))

    def on_sensor(self, change: SensorChange, now: float) -> None:
        self.tick_panels(now)
        tracker = self.sensors[change.name]
        source = tracker.source
        [area] = self._areas_of[source.id]
        tracker.update(change, now)
        area.on_sensor_state(tracker)
        if area.panel.data.mode is None and source.role != "always_on" and not self.walk_test.running:
            tracker.reset()  # most reports come while disarmed, and need no weighing
            return
        if change.edge:
            self._note_change(tracker, now)
            if source.hazard:
                on_hazard_change(area.panel, source, change, now)
            elif source.is_opening and change.state.verified and not (tracker.active or change.first):
                area.on_closed(source, now)
        self._evaluate(tracker, now)

    def on_evidence(self, evidence: Evidence, now: float) -> None:
        self.tick_panels(now)
        tracker = self.trackers.get(SourceId.of(evidence.kind, evidence.source))
        if tracker is None or isinstance(tracker, SensorTracker):
            raise ValueError(f"the router's configuration has no {evidence.kind} named {evidence.source}")
        if not tracker.is_news(evidence):
            return
        before = _report_of(tracker)
        tracker.update(self._from_known_transmitter(tracker.source.id, evidence), now)
        self.walk_test.add_verdict(tracker.source, evidence)
        if _report_of(tracker) != before and not tracker.source.confirms_only:
            self._note_change(tracker, now)
        self._evaluate(tracker, now)

    def on_mover(self, name: str, word: str, now: float) -> None:
        """Take the state of the entity of one of `alarm.movers`."""
        self.tick_panels(now)
        if self.movers.update(name, word, now):
            for area in self.areas.values():
                area.on_mover_start(name, now)

    def on_connection(self, up: bool, now: float) -> None:
        for area in self.areas.values():
            area.panel.on_connection(up, now)
        self.faults.on_connection(up, now)
        for tracker in self.sensors.values():
            if tracker.source.is_motion and not up:  # its "clear" may be lost, so "still on" proves nothing
                tracker.reset()

    def tick(self, now: float) -> None:
        self.tick_panels(now)
        for tracker in list(self._ticking.values()):
            self._evaluate(tracker, now)
        self.walk_test.tick(now)

    def tick_panels(self, now: float) -> None:
        if self.state.movers:
            self.movers.tick(now)
        for area in self.areas.values():
            area.tick(now)

    def review_faults(self, now: float) -> None:
        """Raise and clear troubles. Call it about once a second."""
        for trouble in self.faults.review(now):
            tracker = self.trackers.get(SourceId(trouble.subject))
            triggers = tracker and tracker.source.rules.trigger_unavailable and tracker.is_lost(now)
            if tracker and triggers and not self.faults.came_with_outage(trouble.subject):
                self._distribute(Hit(tracker.source, now, trouble.text, _OUTAGE), now)

    def mark_false_alarm(
        self, incident: Incident, user: str | None, now: float, *, undo: bool = False
    ) -> str:
        return false_alarms.mark(self, incident, user or "a user", now, undo=undo)

    def restore_trust(self, source: SourceId, user: str | None, now: float) -> str:
        return false_alarms.restore_trust(self, source, user, now)

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that restores the present state and incidents, and empties the log."""
        state = self.state.model_copy(deep=True)
        incidents = {name: area.recorder.incident for name, area in self.areas.items()}

        def roll_back() -> None:
            for field, value in state:  # in place, because others hold it
                setattr(self.state, field, value)
            self.log.drain()
            for name, area in self.areas.items():
                area.panel.restore(state.areas[name])
                area.recorder.incident = incidents[name]

        return roll_back

    def _build_areas(self, incidents: Iterable[Incident], now: float) -> dict[str, Area]:
        settings, areas = self.settings, {}
        self.state.areas = panels_for(settings.areas or [MAIN_AREA], self.state.areas)
        unclaimed = {incident.area: incident for incident in incidents}
        for key, data in self.state.areas.items():
            name = key if settings.areas else None
            trackers = {id_: it for id_, it in self.trackers.items() if it.source.area in (None, name)}
            recorder = IncidentRecorder(self.log, name, unclaimed.pop(name, None), trial=bool(settings.trial))
            areas[key] = Area(settings, trackers, data, recorder, self.trust, self.movers)
            if data.alert and not recorder.incident:  # its area was renamed, or its incident lost
                data.alert.since = recorder.open(data, data.alert.cause, now)
        for incident in unclaimed.values():
            self.log.incidents[incident.id] = incident.model_copy(update={"ended": self.log.unix(now)})
        return areas

    def _from_known_transmitter(self, link: SourceId, evidence: Evidence) -> Evidence:
        """While armed, a link that has changed to another transmitter may be watching next door."""
        known = self.state.transmitters
        if evidence.transmitter is None:
            return evidence
        if self.is_armed(link) and known.get(link, evidence.transmitter) != evidence.transmitter:
            self._left_out.add(link)
            return evidence.model_copy(update={"active": None, "detail": _OTHER_TRANSMITTER})
        known[link] = evidence.transmitter
        if not self.trackers[link].source.rules.shadow:
            self._left_out.discard(link)
        return evidence

    def _note_change(self, tracker: SourceTracker, now: float) -> None:
        [area] = self._areas_of[tracker.source.id]
        if (data := area.panel.data).mode and data.state is not AlarmState.ARMING:
            area.recorder.note_change(_report_of(tracker), now, alerting=bool(data.alert))

    def _distribute(self, hit: Hit, now: float) -> None:
        if hit.source.confirms_only and not self._admit_verdict(hit, now):
            return
        for area in self._areas_of[hit.source.id]:
            area.on_hit(hit, now)

    def _admit_verdict(self, hit: Hit, now: float) -> bool:
        """Tell of an unusual tag or walk, and say whether it may count."""
        if hit.is_new and not hit.source.rules.shadow:
            self.emit(EventType.SUSPICION, hit.detail, now, **hit.event_fields)
        # What is left out must not come back in through a verdict that rests on it.
        bypassed = (source for panel in self.state.areas.values() for source in panel.bypassed)
        left_out = self._left_out.union(bypassed).difference([hit.source.id])
        bases = (self.trackers.get(SourceId(origin)) for origin in hit.origins)
        explained = any(basis and self.movers.covering(basis.source) for basis in bases)
        return self.is_watched(hit.source.id) and hit.origins.isdisjoint(left_out) and not explained

    def _evaluate(self, tracker: SourceTracker, now: float) -> None:
        source = tracker.source
        if hit := tracker.hit(now):
            self.walk_test.note(source, "seen", now)
            self._distribute(hit, now)
        elif tracker.needs_tick:
            self.walk_test.note(source, "glimpsed", now)
        if tracker.wifi and (ended := tracker.wifi.take_ended()):
            burst, adds_up = ended
            self.walk_test.add_seconds(source, burst.end - burst.start)
            if adds_up:
                self._areas_of[source.id][0].on_burst(burst, now)
        if tracker.needs_tick:
            self._ticking[source.id] = tracker
        else:
            self._ticking.pop(source.id, None)


def _report_of(tracker: SourceTracker) -> Report:
    return Report(tracker.source.id, bool(tracker.active), bool(tracker.wifi and tracker.wifi.faint))

"""The alarm's core: sensor changes and detectors' verdicts go in, with the time, and events come out."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.corroboration import Hit
from wavewarden.alarm_router.core.events import EventLog, IncidentRecorder
from wavewarden.alarm_router.core.faults import FaultMonitor
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker, tracker_for
from wavewarden.alarm_router.core.sources import sources_of
from wavewarden.alarm_router.core.state import MAIN_AREA, EngineState
from wavewarden.alarm_router.core.walk_test import WalkTest
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident
from wavewarden_schemas.messages.service import Evidence
from wavewarden_schemas.names import SourceId

TICK_SECONDS = 0.2  # how often to call `tick`; a delay that ends so much late goes unnoticed
_OUTAGE = frozenset(["outage"])  # sources that fail together must not confirm each other


class Restored(NamedTuple):
    """What an engine takes over from before a restart."""

    state: EngineState
    sensors: Mapping[str, SensorState] = {}
    incident: Incident | None = None


class AlarmEngine:
    """The areas, and what they share: sources, the lock-out, faults, the walk test and the event log.

    It needs no actor. Call the `on_` methods, `tick` and `review_faults` with the time, and drain `log`.
    """

    def __init__(self, config: Config, now: float, epoch: float = 0, restored: Restored | None = None):
        self.settings = settings = config.alarm or Alarm()
        self.state, sensor_states, incident = restored or Restored(EngineState())
        self.log = EventLog(epoch)
        sources = list(sources_of(config, settings))
        self.trackers = {source.id: tracker_for(source, sensor_states) for source in sources}
        self.sensors = {it.source.name: it for it in self.trackers.values() if isinstance(it, SensorTracker)}
        recorder = IncidentRecorder(self.log, incident)
        self.main_area = Area(settings, self.trackers, self.state.areas[MAIN_AREA], recorder)
        self.areas = {MAIN_AREA: self.main_area}
        self.emit = self.main_area.panel.emit
        """Logs an event that concerns the whole house."""
        self.faults = FaultMonitor(config, self.areas.values(), self.trackers, self.emit, now)
        self.walk_test = WalkTest(self.emit, sources)
        self._ticking: dict[SourceId, SourceTracker] = {}
        self.main_area.resume(now)

    def on_sensor(self, change: SensorChange, now: float) -> None:
        self.tick_panels(now)
        tracker = self.sensors[change.name]
        tracker.update(change, now)
        if change.happened and not (tracker.active or change.first) and tracker.source.rules.arm_on_close:
            for area in self.areas_of(tracker.source.id):
                area.panel.shorten_exit_delay(now)
        self._evaluate(tracker, now)

    def on_evidence(self, evidence: Evidence, now: float) -> None:
        self.tick_panels(now)
        tracker = self.trackers.get(SourceId.of(evidence.kind, evidence.source))
        if tracker is None or isinstance(tracker, SensorTracker):
            raise ValueError(f"the router's configuration has no {evidence.kind} named {evidence.source}")
        if tracker.update(evidence, now):
            self._evaluate(tracker, now)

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
        for area in self.areas.values():
            area.panel.tick(now)

    def review_faults(self, now: float) -> None:
        """Raise and clear troubles. Call it about once a second."""
        for trouble in self.faults.review(now):
            tracker = self.trackers.get(SourceId(trouble.subject))
            triggers = tracker and tracker.source.rules.trigger_unavailable and tracker.is_lost(now)
            if tracker and triggers and not self.faults.came_with_outage(trouble.subject):
                self._distribute(Hit(tracker.source, now, trouble.text, _OUTAGE), now)

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that restores the present state and incidents, and empties the log."""
        state = self.state.model_copy(deep=True)
        incidents = {name: area.recorder.incident for name, area in self.areas.items()}

        def roll_back() -> None:
            self.state = state
            self.log.drain()
            for name, area in self.areas.items():
                area.panel.data, area.recorder.incident = state.areas[name], incidents[name]

        return roll_back

    def areas_of(self, source: SourceId) -> list[Area]:
        return [area for area in self.areas.values() if source in area.trackers]

    def _distribute(self, hit: Hit, now: float) -> None:
        for area in self.areas_of(hit.source.id):
            area.on_hit(hit, now)

    def _evaluate(self, tracker: SourceTracker, now: float) -> None:
        source = tracker.source
        if hit := tracker.hit(now):
            self.walk_test.note(source, "seen", now)
            self._distribute(hit, now)
        elif tracker.needs_tick:
            self.walk_test.note(source, "glimpsed", now)
        if tracker.needs_tick:
            self._ticking[source.id] = tracker
        else:
            self._ticking.pop(source.id, None)

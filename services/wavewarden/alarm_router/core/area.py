"""One area: a panel, the sources that it watches, and its own evidence and incident."""

import math
from collections.abc import Iterator, Mapping

from wavewarden.alarm_router.core.alerts import Alerts
from wavewarden.alarm_router.core.brief_motion import BriefMotion, Burst
from wavewarden.alarm_router.core.corroboration import Corroborator
from wavewarden.alarm_router.core.empty_home_motion import Background
from wavewarden.alarm_router.core.hit import CountedHit, Hit
from wavewarden.alarm_router.core.incidents import IncidentRecorder
from wavewarden.alarm_router.core.movers import Movers
from wavewarden.alarm_router.core.panel import Panel
from wavewarden.alarm_router.core.readiness import SensorReasons, doubt, obstacle
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import PanelState
from wavewarden.alarm_router.core.trust import Trust
from wavewarden.sensors.state import CountsAs
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.messages.alarm import EventType, Mode
from wavewarden_schemas.names import AlarmState, SourceId

Trackers = Mapping[SourceId, SourceTracker]

_NOTED_SECONDS = 3600.0  # motion that is held back is put on the record this often, for each source


class Area:
    """A part of the house that is armed as one. It decides which hits reach its panel."""

    def __init__(
        self,
        settings: Alarm,
        trackers: Trackers,
        data: PanelState,
        recorder: IncidentRecorder,
        trust: Trust,
        movers: Movers,
    ) -> None:
        self.name = recorder.area
        """None in a house with no areas."""
        self.trackers, self.recorder = trackers, recorder
        self.sensors = [tracker for tracker in trackers.values() if isinstance(tracker, SensorTracker)]
        self.panel = Panel(settings, data, recorder, self.clear_evidence, self._before_disarming)
        self._alerts = Alerts(self.panel, recorder)
        sources = [tracker.source for tracker in trackers.values()]
        self._trust, self._movers, self._brief = trust, movers, BriefMotion()
        self._background = Background(self.panel, sources, trust, settings.confirm_window, recorder.log.unix)
        self._corroborator = Corroborator(settings.confirm_window, self._background)
        self._obstacles, self._doubts = SensorReasons(self.sensors), SensorReasons(self.sensors)
        for tracker in self.sensors:
            self.on_sensor_state(tracker)
        self._running_since = 0.0
        self._noted: dict[SourceId, float] = {}

    @property
    def next_due(self) -> float:
        """When `tick` next has work to do."""
        return min(self._background.next_due, self.panel.next_due)

    def resume(self, now: float) -> None:
        """Take up the stored incident after a restart."""
        self._running_since = self.recorder.log.unix(now)
        self._corroborator.recall(self._hits_on_record(now))
        # The end of an incident may be lost with a damaged database.
        if self.panel.state is AlarmState.DISARMED:
            self.recorder.close(None, now)

    def blocking_sensors(self, mode: Mode) -> dict[SourceId, str]:
        """The sensors that keep a mode from being armed, each with the reason."""
        return self._obstacles.of(mode)

    def unverified_sensors(self, mode: Mode) -> dict[SourceId, str]:
        """The sensors that count in a mode and whose state is in doubt, each with the reason."""
        return self._doubts.of(mode)

    def on_sensor_state(self, tracker: SensorTracker) -> None:
        self._obstacles.set(tracker.source.id, obstacle(tracker))
        self._doubts.set(tracker.source.id, doubt(tracker))

    def clear_evidence(self) -> None:
        for memory in (self._corroborator, self._background, self._brief, self._noted):
            memory.clear()
        for tracker in self.trackers.values():
            tracker.reset()

    def tick(self, now: float) -> None:
        self.panel.tick(now)
        self._check_for_break_in()
        self._background.tick(now)

    def on_closed(self, source: Source, now: float) -> None:
        """A door, window or tamper switch that was open has closed."""
        if source.rules.arm_on_close:
            self.panel.shorten_exit_delay(now)
        if source.id in self.panel.data.bypassed:
            self.panel.end_bypass([source.id], None, now)

    def on_hit(self, hit: Hit, now: float) -> None:
        panel, source = self.panel, hit.source
        if not panel.is_armed_for(source):
            return
        if mover := self._movers.covering(source):
            self._note(hit, f"{mover} is moving there", "mover")
            return
        if hit.change and hit.change.counts_as(self._watched_since(source)) is CountsAs.HINT:
            hit = hit.unverified()
        if source.rules.shadow:
            if hit.is_new:
                detail = f"would have triggered: {hit.detail}"
                panel.emit(EventType.WOULD_HAVE_TRIGGERED, detail, now, **hit.event_fields)
        elif counted := self._corroborator.weigh(hit):
            self._apply(counted, now)
        elif hit.is_new and not source.confirms_only:
            detail = f"{hit.detail}, but zone {source.zone} needs {source.zone_rules.require} sources"
            panel.emit(EventType.NOTED, detail, now, reason="outvoted", **hit.event_fields)

    def on_burst(self, burst: Burst, now: float) -> None:
        source = burst.source
        left_out = source.rules.shadow or self._movers.covering(source) or self._background.distrusts(source)
        if self.panel.is_armed_for(source) and not left_out and (hit := self._brief.add(burst, now)):
            self.on_hit(hit, now)

    def on_mover_start(self, name: str, now: float) -> None:
        """A vacuum may be seen before its cloud reports it, so an entry delay that it started ends."""
        alert = self.panel.data.alert
        if alert is None or self.panel.state is not AlarmState.PENDING:
            return
        trackers = [self.trackers.get(SourceId(source)) for source in alert.sources]
        if all(tracker and self._movers.covering(tracker.source) for tracker in trackers):
            self._corroborator.forget(alert.sources)
            self._background.clear()
            self.panel.withdraw_alert(f"the motion was {name} setting off", now)

    def _before_disarming(self, now: float) -> None:
        """Time in which the router was down shows nothing about a suspect."""
        panel, unix = self.panel, self.recorder.log.unix(now)
        since = max(panel.data.armed_at or unix, self._running_since)
        for source in (tracker.source for tracker in self.trackers.values()):
            if self._trust.end_watch(source.id, since if panel.is_armed_for(source) else None, unix):
                detail = f"{source.name} has long been quiet in the empty home, and is trusted again"
                panel.emit(EventType.NOTICE, detail, now, reason="trust_restored", source=source.id)

    def _apply(self, counted: CountedHit, now: float) -> None:
        hit = counted.hit
        if not self.panel.data.alert and self._background.explains(hit.source):
            self._note(hit, "it does that while the home is empty", "suspect")
            return
        self._background.note_alarm(hit.source)
        self._alerts.apply_hit(counted, now)
        self._check_for_break_in()

    def _check_for_break_in(self) -> None:
        if (alert := self.panel.data.alert) and alert.forced_entry and self.panel.siren:
            self._background.unlearn()

    def _note(self, hit: Hit, why: str, reason: str) -> None:
        if hit.time - self._noted.get(hit.source.id, -math.inf) >= _NOTED_SECONDS:
            self._noted[hit.source.id] = hit.time
            detail = f"{hit.detail}, but {why}"
            self.panel.emit(EventType.NOTED, detail, hit.time, reason=reason, **hit.event_fields)

    def _watched_since(self, source: Source) -> float:
        armed_at = self.panel.data.armed_at
        return -math.inf if armed_at is None or source.role == "always_on" else armed_at

    def _hits_on_record(self, now: float) -> Iterator[Hit]:
        """The running alarm's evidence, aged by the wall clock, which alone knows how long we were down."""
        alert, incident = self.panel.data.alert, self.recorder.incident
        for event in incident.timeline if alert and incident else ():
            tracker = self.trackers.get(SourceId(event.source or ""))
            time = event.time - self.recorder.log.epoch
            if alert and tracker and event.source in alert.sources and event.origins and time <= now:
                yield Hit(tracker.source, time, event.detail, frozenset(event.origins))

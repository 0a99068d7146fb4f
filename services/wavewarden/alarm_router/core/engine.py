"""The alarm's core: sensor changes and detectors' verdicts go in, with the time, and events come out."""

from collections.abc import Iterator, Mapping

from wavewarden.alarm_router.core.corroboration import Corroborator, Hit
from wavewarden.alarm_router.core.events import EventLog
from wavewarden.alarm_router.core.faults import FaultMonitor
from wavewarden.alarm_router.core.panel import Panel, event_fields
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker, tracker_for
from wavewarden.alarm_router.core.sources import sources_of
from wavewarden.alarm_router.core.state import PanelState
from wavewarden.alarm_router.core.walk_test import WalkTest
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType, Mode
from wavewarden_schemas.messages.service import Evidence
from wavewarden_schemas.names import AlarmState

TICK_SECONDS = 0.2
"""How often `tick` should be called."""

_OUTAGE = frozenset(["outage"])  # sources that fail together must not confirm each other


class AlarmEngine:
    def __init__(
        self,
        config: Config,
        kept: PanelState,
        journal: EventLog,
        remembered: Mapping[str, SensorState],
        now: float,
    ) -> None:
        self.settings = settings = config.alarm or Alarm()
        self.journal = journal
        self.sources = sources_of(config, settings)
        self.watches = {
            name: tracker_for(source, settings, remembered.get(source.name))
            for name, source in self.sources.items()
        }
        self.sensors = {it.source.name: it for it in self.watches.values() if isinstance(it, SensorTracker)}
        self.panel = Panel(settings, kept, journal, self.clear_evidence)
        self.supervisor = FaultMonitor(config, self.panel, self.watches, now)
        self.walk_test = WalkTest(self.panel, list(self.sources.values()))
        self._corroborator = Corroborator(settings.confirm_window)
        self._corroborator.recall(self._hits_on_record(now))
        self._shadows = {name for name, source in self.sources.items() if source.rules.shadow}
        self._busy: dict[str, SourceTracker] = {}
        if kept.state is AlarmState.DISARMED:  # the end of an incident may be lost with a damaged database
            journal.close_incident(None, now)

    def sensor(self, change: SensorChange, now: float) -> None:
        self.panel.tick(now)
        watch = self.sensors[change.name]
        watch.take(change, now)
        if change.happened and not (watch.active or change.first) and watch.source.rules.arm_on_close:
            self.panel.shorten_exit_delay(now)
        self._look(watch, now)

    def evidence(self, evidence: Evidence, now: float) -> None:
        self.panel.tick(now)
        watch = self.watches.get(f"{evidence.kind}:{evidence.source}")
        if watch is None or isinstance(watch, SensorTracker):
            raise ValueError(f"the router's configuration has no {evidence.kind} named {evidence.source}")
        if watch.take(evidence, now):
            self._look(watch, now)

    def connection(self, up: bool, now: float) -> None:
        self.panel.connection(up, now)
        self.supervisor.connection_changed(now)
        for watch in self.sensors.values():
            if watch.source.is_motion and not up:  # its "clear" may be lost, so "still on" proves nothing
                watch.forget()

    def tick(self, now: float) -> None:
        self.panel.tick(now)
        for watch in list(self._busy.values()):
            self._look(watch, now)
        self.walk_test.tick(now)

    def supervise(self, now: float) -> None:
        """Call it about once a second."""
        for subject in self.supervisor.review(now):
            source = self.sources.get(subject)
            if source is None or not source.rules.trigger_unavailable:
                continue
            if self.watches[subject].is_lost(now) and not self.supervisor.came_with_outage(subject):
                self._weigh(Hit(source, now, self.supervisor.troubles[subject], _OUTAGE), now)

    def obstacles(self, mode: Mode) -> dict[str, str]:
        """The sensors that keep a mode from being armed, each with the reason. Motion never does."""
        found = {}
        for watch in self.sensors.values():
            source = watch.source
            if not source.counts_in(mode) or source.rules.shadow or source.rules.allow_open:
                continue
            if watch.state.unavailable:
                found[source.id] = f"{source.name} is unavailable"
            elif watch.active and source.is_opening:
                found[source.id] = (
                    f"{source.name} is {'tampered with' if source.kind == 'tamper' else 'open'}"
                )
        return found

    def clear_evidence(self) -> None:
        self._corroborator.clear()
        self._busy.clear()
        for watch in self.watches.values():
            watch.forget()

    def _look(self, watch: SourceTracker, now: float) -> None:
        source = watch.source
        if hit := watch.hit(now):
            self.walk_test.note(source, "seen", now)
            self._weigh(hit, now)
        elif watch.busy:
            self.walk_test.note(source, "glimpsed", now)
        if watch.busy:
            self._busy[source.id] = watch
        else:
            self._busy.pop(source.id, None)

    def _weigh(self, hit: Hit, now: float) -> None:
        source, watched = hit.source, self.panel.watches(hit.source)
        if source.rules.shadow:
            if watched and hit.fresh:
                self.panel.say(
                    EventType.WOULD_HAVE_TRIGGERED,
                    f"would have triggered: {hit.detail}",
                    now,
                    **event_fields(hit),
                )
            return
        if source.is_weak:
            if hit.fresh:
                self.panel.say(EventType.SUSPICION, hit.detail, now, **event_fields(hit))
            # What is left out must not come back in through a verdict that rests on it.
            watched = watched and hit.origins.isdisjoint([*self._shadows, *self.panel.kept.bypassed])
        if not watched:
            return
        if finding := self._corroborator.weigh(hit):
            self.panel.weigh(finding, now)
        elif hit.fresh and not source.is_weak:
            detail = f"{hit.detail}, but zone {source.zone} needs {source.zone_rules.require} sources"
            self.panel.say(EventType.NOTED, detail, now, **event_fields(hit))

    def _hits_on_record(self, now: float) -> Iterator[Hit]:
        """The running alarm's evidence, aged by the wall clock, which alone knows how long we were down."""
        alert, incident = self.panel.kept.alert, self.journal.incident
        for event in incident.timeline if alert and incident else ():
            source, time = self.sources.get(event.source or ""), event.time - self.journal.epoch
            if alert and source and source.id in alert.sources and event.origins and time <= now:
                yield Hit(source, time, event.detail, frozenset(event.origins))

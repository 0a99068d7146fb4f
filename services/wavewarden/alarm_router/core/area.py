"""One area: a panel, the sources that it watches, and its own evidence, incident and sirens."""

from collections.abc import Iterator, Mapping

from wavewarden.alarm_router.core.corroboration import Corroborator, Hit
from wavewarden.alarm_router.core.events import IncidentRecorder
from wavewarden.alarm_router.core.panel import Panel, event_fields
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker
from wavewarden.alarm_router.core.state import PanelState
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.messages.alarm import EventType, Mode
from wavewarden_schemas.names import AlarmState, SourceId

Trackers = Mapping[SourceId, SourceTracker]


class Area:
    """A part of the house that is armed as one. It decides which hits reach its panel."""

    def __init__(self, settings: Alarm, trackers: Trackers, data: PanelState, recorder: IncidentRecorder):
        self.trackers, self.recorder, self.sirens = trackers, recorder, settings.sirens
        self.sensors = [tracker for tracker in trackers.values() if isinstance(tracker, SensorTracker)]
        self.panel = Panel(settings, data, recorder, self.clear_evidence)
        self._corroborator = Corroborator(settings.confirm_window)
        self._shadows = {source for source, tracker in trackers.items() if tracker.source.rules.shadow}

    def resume(self, now: float) -> None:
        """Take up the stored incident after a restart."""
        self._corroborator.recall(self._hits_on_record(now))
        if (
            self.panel.state is AlarmState.DISARMED
        ):  # the end of an incident may be lost with a damaged database
            self.recorder.close(None, now)

    def blocking_sensors(self, mode: Mode) -> dict[SourceId, str]:
        """The sensors that keep a mode from being armed, each with the reason. Motion never does."""
        found = {}
        for tracker in self.sensors:
            source = tracker.source
            if not source.counts_in(mode) or source.rules.shadow or source.rules.allow_open:
                continue
            if tracker.state.unavailable:
                found[source.id] = f"{source.name} is unavailable"
            elif tracker.active and source.is_opening:
                word = "tampered with" if source.kind == "tamper" else "open"
                found[source.id] = f"{source.name} is {word}"
        return found

    def clear_evidence(self) -> None:
        self._corroborator.clear()
        for tracker in self.trackers.values():
            tracker.reset()

    def on_hit(self, hit: Hit, now: float) -> None:
        panel, source, watched = self.panel, hit.source, self.panel.is_armed_for(hit.source)
        if source.rules.shadow:
            if watched and hit.is_new:
                detail = f"would have triggered: {hit.detail}"
                panel.emit(EventType.WOULD_HAVE_TRIGGERED, detail, now, **event_fields(hit))
            return
        if source.confirms_only:
            if hit.is_new:
                panel.emit(EventType.SUSPICION, hit.detail, now, **event_fields(hit))
            # What is left out must not come back in through a verdict that rests on it.
            watched = watched and hit.origins.isdisjoint([*self._shadows, *panel.data.bypassed])
        if not watched:
            return
        if counted := self._corroborator.weigh(hit):
            panel.apply_hit(counted, now)
        elif hit.is_new and not source.confirms_only:
            detail = f"{hit.detail}, but zone {source.zone} needs {source.zone_rules.require} sources"
            panel.emit(EventType.NOTED, detail, now, **event_fields(hit))

    def _hits_on_record(self, now: float) -> Iterator[Hit]:
        """The running alarm's evidence, aged by the wall clock, which alone knows how long we were down."""
        alert, incident = self.panel.data.alert, self.recorder.incident
        for event in incident.timeline if alert and incident else ():
            tracker = self.trackers.get(SourceId(event.source or ""))
            time = event.time - self.recorder.log.epoch
            if alert and tracker and event.source in alert.sources and event.origins and time <= now:
                yield Hit(tracker.source, time, event.detail, frozenset(event.origins))

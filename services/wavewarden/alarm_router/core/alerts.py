"""What a hit that counts does to a panel: it starts an alert, or adds to the running one."""

from wavewarden.alarm_router.core.hit import CountedHit, Hit
from wavewarden.alarm_router.core.incidents import IncidentRecorder
from wavewarden.alarm_router.core.panel import Panel
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import Alert
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.names import AlarmState


class Alerts:
    """Builds one panel's alert from hits, with its entry delay, its sources and its confirmation."""

    def __init__(self, panel: Panel, recorder: IncidentRecorder) -> None:
        self._panel, self._recorder = panel, recorder

    def apply_hit(self, counted: CountedHit, now: float) -> None:
        """Start an alarm, or add to the running one."""
        alert, source = self._panel.data.alert, counted.hit.source
        # Whoever comes home to a silent alarm has as long to disarm as on any other day.
        silent = self._panel.state is AlarmState.TRIGGERED and not self._panel.siren
        if alert and not (silent and source.is_opening and self._entry_delay(source)):
            self._extend_alert(alert, counted, now)
        elif not source.confirms_only:
            self._start_alert(counted, now)

    def _start_alert(self, counted: CountedHit, now: float) -> None:
        data, hit, source = self._panel.data, counted.hit, counted.hit.source
        support = self._untold(counted.support)
        alert = Alert(cause=hit.detail, source=source.id, zone=source.zone, sources=[source.id])
        alert.since = self._recorder.open(data, (support or hit).detail, now)
        if support:
            self._add_source(alert, support, now)
        self._recorder.step(source, now, alert.since)
        self._weigh(alert, counted)
        data.alert = alert
        if delay := self._entry_delay(source):
            data.state, data.deadline = AlarmState.PENDING, now + delay
            alert.motion_delay = delay if source.may_misfire else None
            self._panel.emit(EventType.PENDING, hit.detail, now, delay=delay, **hit.event_fields)
        else:
            self._panel.trigger(alert, now, **hit.event_fields)

    def _extend_alert(self, alert: Alert, counted: CountedHit, now: float) -> None:
        data, hit, sounding = self._panel.data, counted.hit, self._panel.siren
        if sounding and hit.source.is_opening and (delay := self._entry_delay(hit.source)):
            self._panel.note_late_entry(now + delay)
        for each in filter(None, (self._untold(counted.support), hit)):
            self._add_source(alert, each, now)
        new_confirmation = None if alert.confirmation else counted.confirmation
        self._weigh(alert, counted)
        if self._panel.siren and not sounding:
            data.deadline = self._panel.siren_deadline(now)
        if new_confirmation:
            self._panel.emit(EventType.CONFIRMED, new_confirmation, now, **hit.event_fields)
            if self._panel.state is AlarmState.TRIGGERED:
                self._panel.show_alarm(alert, now)
        self._panel.tell_siren(now)
        entering = self._panel.state is AlarmState.PENDING
        if entering and hit.source.is_opening and hit.verified and data.deadline is not None:
            self._open_in_entry_delay(alert, hit, data.deadline, now)

    def _open_in_entry_delay(self, alert: Alert, hit: Hit, deadline: float, now: float) -> None:
        delay = self._entry_delay(hit.source)
        if alert.motion_delay is not None:  # being seen first must not cost the door its longer delay
            deadline += max(delay - alert.motion_delay, 0)
        self._panel.data.deadline, alert.motion_delay = min(deadline, now + delay), None
        if not delay:
            alert.cause, alert.source, alert.zone = hit.detail, hit.source.id, hit.source.zone
            self._panel.trigger(alert, now, **hit.event_fields)

    def _weigh(self, alert: Alert, counted: CountedHit) -> None:
        hit, source = counted.hit, counted.hit.source
        asked_for = source.zone_rules.siren_unconfirmed and hit.verified and not source.sees_pets
        alert.confirmation = alert.confirmation or counted.confirmation
        alert.sounds_siren = alert.sounds_siren or bool(alert.confirmation) or asked_for
        alert.forced_entry = alert.forced_entry or (source.is_opening and hit.self_confirming)

    def _untold(self, support: Hit | None) -> Hit | None:
        """The supporting hit, unless the incident already has a line for its source."""
        incident = self._recorder.incident
        return None if support and incident and support.source.id in incident.sources else support

    def _add_source(self, alert: Alert, hit: Hit, now: float) -> None:
        if hit.is_new:  # links that both go on seeing motion would otherwise alternate without end
            self._recorder.step(hit.source, now, alert.since)
        if hit.source.id not in alert.sources:
            alert.sources.append(hit.source.id)
            self._panel.emit(EventType.EVIDENCE, hit.detail, now, **hit.event_fields)

    def _entry_delay(self, source: Source) -> float:
        if source.role != "entry":
            return 0
        return (
            self._panel.settings.entry_delay if source.rules.entry_delay is None else source.rules.entry_delay
        )

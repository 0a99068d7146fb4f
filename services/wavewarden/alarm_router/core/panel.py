"""One area's states, and the delays between them. Commands reach it with their code checked."""

from collections.abc import Callable
from typing import Any

from wavewarden.alarm_router.core.corroboration import CountedHit, Hit
from wavewarden.alarm_router.core.events import IncidentRecorder, join_limited
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import Alert, PanelState, armed_in
from wavewarden_schemas.config.alarm import Alarm, ModeSettings
from wavewarden_schemas.messages.alarm import EventType, Mode
from wavewarden_schemas.names import AlarmState, SourceId

RESUMED_ENTRY_SECONDS = 15.0  # time enough to type a code again once the broker is back
SETTLE_SECONDS = 5.0  # an allowance for a closed door, or the messages held up by an outage, to die down


class Panel:
    """Home Assistant's alarm state machine: disarmed, arming, armed, pending and triggered."""

    def __init__(
        self,
        settings: Alarm,
        data: PanelState,
        recorder: IncidentRecorder,
        clear_evidence: Callable[[], None],
    ) -> None:
        self.data = data
        self.connected = False
        self._modes, self._disarm_after_siren = settings.modes, settings.disarm_after_siren
        self._recorder, self._clear_evidence = recorder, clear_evidence

    @property
    def state(self) -> AlarmState:
        return self.data.state

    @property
    def siren(self) -> bool:
        return self.state is AlarmState.TRIGGERED and bool(self.data.alert and self.data.alert.sounds_siren)

    @property
    def waiting_for_broker(self) -> bool:
        """Whether an outage holds up the running delay.

        Residents cannot disarm without the broker, and their last steps out may yet be delivered.
        """
        entering = self.state is AlarmState.PENDING and not self.data.prolonged
        return not self.connected and (entering or self.state is AlarmState.ARMING)

    def is_armed_for(self, source: Source) -> bool:
        mode = None if self.state is AlarmState.ARMING else self.data.mode
        return source.counts_in(mode) and source.id not in self.data.bypassed

    def emit(self, kind: EventType, detail: str, now: float, **fields: Any) -> None:
        self._recorder.record(self._recorder.log.new_event(self.data, kind, detail, now, **fields))

    def arm(self, mode: Mode, user: str | None, bypassed: list[SourceId], now: float, at_once: bool) -> None:
        data = self.data
        data.state, data.mode, data.user, data.bypassed = AlarmState.ARMING, mode, user, bypassed
        delay = 0 if at_once else self._settings.exit_delay
        if not delay:
            self.end_exit_delay(now)
            return
        data.deadline = now + delay
        self.emit(EventType.ARMING, self._described("arming"), now, user=user, delay=delay, sources=bypassed)

    def end_exit_delay(self, now: float) -> None:
        data = self.data
        data.state, data.deadline = armed_in(data.mode), None
        self._clear_evidence()
        self.emit(EventType.ARMED, self._described("armed"), now, user=data.user, sources=data.bypassed)

    def shorten_exit_delay(self, now: float) -> None:
        if self.state is AlarmState.ARMING and self.data.deadline is not None:
            self.data.deadline = min(self.data.deadline, now + SETTLE_SECONDS)

    def bypass(self, sources: list[SourceId], user: str | None, now: float) -> None:
        self.data.bypassed = [*self.data.bypassed, *sources]
        self.emit(EventType.BYPASSED, f"{user} bypassed {_names(sources)}", now, user=user, sources=sources)

    def disarm(self, user: str, now: float) -> None:
        for field, value in PanelState(user=user):  # in place, because the engine's state holds it
            setattr(self.data, field, value)
        self._clear_evidence()
        self.emit(EventType.DISARMED, f"disarmed by {user}", now, user=user)
        self._recorder.close(user, now)

    def panic(self, user: str, now: float) -> None:
        if self.siren:
            return
        cause = f"{user} set off the alarm"
        self._recorder.open(self.data, cause, now)
        self.data.alert = alert = Alert(cause=cause, confirmation=cause, sounds_siren=True)
        self._trigger(alert, now)

    def apply_hit(self, counted: CountedHit, now: float) -> None:
        """Start an alarm, or add to the running one."""
        if self.data.alert:
            self._extend_alert(self.data.alert, counted, now)
        elif not counted.hit.source.confirms_only:
            self._start_alert(counted, now)

    def tick(self, now: float) -> None:
        data = self.data
        if data.deadline is None or now < data.deadline or self.waiting_for_broker:
            return
        if data.alert is None:
            self.end_exit_delay(now)
        elif self.state is AlarmState.PENDING:
            self._trigger(data.alert, now)
        else:
            self._end_alarm(now)

    def on_connection(self, up: bool, now: float) -> None:
        data, held_up = self.data, self.waiting_for_broker
        self.connected = up
        if not (up and held_up) or data.deadline is None:
            return
        if self.state is AlarmState.ARMING:
            data.deadline = max(data.deadline, now + SETTLE_SECONDS)
        elif data.deadline < now + RESUMED_ENTRY_SECONDS:
            data.deadline, data.prolonged = now + RESUMED_ENTRY_SECONDS, True
            detail = "an outage interrupted the entry delay, which now resumes"
            self.emit(EventType.DELAY_RESUMED, detail, now, delay=RESUMED_ENTRY_SECONDS)

    @property
    def _settings(self) -> ModeSettings:
        return self._modes.of(self.data.mode or Mode.AWAY)

    def _start_alert(self, counted: CountedHit, now: float) -> None:
        data, hit, source = self.data, counted.hit, counted.hit.source
        self._recorder.open(data, (counted.support or hit).detail, now)
        alert = Alert(cause=hit.detail, source=source.id, zone=source.zone, sources=[source.id])
        if counted.support:
            self._add_source(alert, counted.support)
        alert.confirmation = counted.confirmation
        alert.sounds_siren = bool(alert.confirmation) or source.zone_rules.siren_unconfirmed
        data.alert = alert
        if delay := self._entry_delay(source):
            data.state, data.deadline = AlarmState.PENDING, now + delay
            alert.motion_delay = delay if source.is_motion else None
            self.emit(EventType.PENDING, hit.detail, now, delay=delay, **event_fields(hit))
        else:
            self._trigger(alert, now, hit)

    def _extend_alert(self, alert: Alert, counted: CountedHit, now: float) -> None:
        data, hit, sounding = self.data, counted.hit, self.siren
        for each in filter(None, (counted.support, hit)):
            self._add_source(alert, each)
        new_confirmation = None if alert.confirmation else counted.confirmation
        alert.confirmation = alert.confirmation or counted.confirmation
        alert.sounds_siren = (
            alert.sounds_siren or bool(alert.confirmation) or hit.source.zone_rules.siren_unconfirmed
        )
        if self.siren and not sounding:
            data.deadline = self._siren_deadline(now)
        if new_confirmation:
            self.emit(EventType.CONFIRMED, new_confirmation, now, **event_fields(hit))
        if self.state is AlarmState.PENDING and hit.source.is_opening and data.deadline is not None:
            self._open_in_entry_delay(alert, hit, data.deadline, now)

    def _open_in_entry_delay(self, alert: Alert, hit: Hit, deadline: float, now: float) -> None:
        delay = self._entry_delay(hit.source)
        if alert.motion_delay is not None:  # being seen first must not cost the door its longer delay
            deadline += max(delay - alert.motion_delay, 0)
        self.data.deadline, alert.motion_delay = min(deadline, now + delay), None
        if not delay:
            alert.cause, alert.source, alert.zone = hit.detail, hit.source.id, hit.source.zone
            self._trigger(alert, now, hit)

    def _add_source(self, alert: Alert, hit: Hit) -> None:
        if hit.source.id not in alert.sources:
            alert.sources.append(hit.source.id)
            self.emit(EventType.EVIDENCE, hit.detail, hit.time, **event_fields(hit))

    def _trigger(self, alert: Alert, now: float, hit: Hit | None = None) -> None:
        self.data.state, self.data.deadline = AlarmState.TRIGGERED, self._siren_deadline(now)
        detail = alert.cause
        if alert.confirmation is None:
            detail += "; not confirmed by a second source"
        elif alert.confirmation != alert.cause:
            detail += f"; confirmed: {alert.confirmation}"
        cause = event_fields(hit) if hit else {"source": alert.source, "zone": alert.zone}
        self.emit(EventType.TRIGGERED, detail, now, delay=self._settings.siren_time or None, **cause)

    def _end_alarm(self, now: float) -> None:
        data = self.data
        if self.siren and self._disarm_after_siren:  # a lone glitch must not leave the house unwatched
            data.mode, data.user, data.bypassed, data.prolonged = None, None, [], False
        data.state, data.deadline, data.alert = armed_in(data.mode), None, None
        self.emit(EventType.ALARM_ENDED, f"the alarm has ended, and the panel is {data.state}", now)
        if data.mode is None:
            self._recorder.close(None, now)

    def _entry_delay(self, source: Source) -> float:
        if source.role != "entry":
            return 0
        return self._settings.entry_delay if source.rules.entry_delay is None else source.rules.entry_delay

    def _siren_deadline(self, now: float) -> float | None:
        return now + self._settings.siren_time if self._settings.siren_time else None

    def _described(self, verb: str) -> str:
        by = f" by {self.data.user}" if self.data.user else ""
        without = f", bypassing {_names(self.data.bypassed)}" if self.data.bypassed else ""
        return f"{verb} {self.data.mode}{by}{without}"


def event_fields(hit: Hit) -> dict[str, Any]:
    """The fields of an event that name its cause."""
    return {"source": hit.source.id, "zone": hit.source.zone, "origins": sorted(hit.origins)}


def _names(sources: list[SourceId]) -> str:
    return join_limited(source.name for source in sources)

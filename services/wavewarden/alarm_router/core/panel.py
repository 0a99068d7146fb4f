"""One area's states, and the delays between them. Commands reach it with their code checked."""

import math
from collections.abc import Callable
from typing import Any

from wavewarden.alarm_router.core.events import join_limited
from wavewarden.alarm_router.core.hit import CountedHit, Hit
from wavewarden.alarm_router.core.incidents import IncidentRecorder
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import Alert, PanelState, armed_in
from wavewarden.alarm_router.core.wording import spoken
from wavewarden_schemas.config.alarm import Alarm, ModeSettings
from wavewarden_schemas.messages.alarm import EventType, LastAlarm, Mode
from wavewarden_schemas.names import AlarmState, SourceId

RESUMED_ENTRY_SECONDS = 15.0  # time enough to type a code again once the broker is back
BROKER_WAIT_SECONDS = 30.0  # an entry delay waits so long past its end for the broker; it outlasts a restart
SETTLE_SECONDS = 5.0  # an allowance for a closed door, or the messages held up by an outage, to die down


class Panel:
    """Home Assistant's alarm state machine: disarmed, arming, armed, pending and triggered."""

    def __init__(
        self,
        settings: Alarm,
        data: PanelState,
        recorder: IncidentRecorder,
        clear_evidence: Callable[[], None],
        before_disarming: Callable[[float], None],
    ) -> None:
        self.connected = False
        self._modes = {mode: settings.mode_in(recorder.area, mode) for mode in Mode}
        self._disarm_after_siren = settings.disarm_after_siren
        self._recorder, self._clear_evidence = recorder, clear_evidence
        self._before_disarming = before_disarming
        self.restore(data)

    @property
    def state(self) -> AlarmState:
        return self.data.state

    @property
    def siren(self) -> bool:
        return self.state is AlarmState.TRIGGERED and bool(self.data.alert and self.data.alert.sounds_siren)

    @property
    def blocks_arming(self) -> bool:
        """Arming must not cancel an intruder's alarm. Smoke or gas never stands in its way."""
        alert = self.data.alert
        return alert is not None and not (alert.hazard and len(alert.sources) == 1)

    @property
    def needs_disarming(self) -> bool:
        """Whether disarming would change anything, if only by taking an alarm off the display."""
        return self.state is not AlarmState.DISARMED or self.data.last_alarm is not None

    @property
    def after_delay(self) -> AlarmState | None:
        """The state that follows the running delay."""
        if self.data.deadline is None:
            return None
        if self.state is AlarmState.PENDING:
            return AlarmState.TRIGGERED
        return AlarmState.DISARMED if self._will_disarm else armed_in(self.data.mode)

    @property
    def waiting_for_broker(self) -> bool:
        """Whether an outage holds up the running delay.

        Residents cannot disarm without the broker, and their last steps out may yet be delivered.
        """
        entering = self.state is AlarmState.PENDING and not self.data.prolonged
        return not self.connected and (entering or self.state is AlarmState.ARMING)

    @property
    def next_due(self) -> float:
        """When the running delay ends. An intruder may have cut the broker, so the wait for it is bounded."""
        if self.data.deadline is None:
            return math.inf
        if not self.waiting_for_broker:
            return self.data.deadline
        return self.data.deadline + BROKER_WAIT_SECONDS if self.data.alert else math.inf

    def restore(self, data: PanelState) -> None:
        self.data = data
        self._siren_told = self.siren

    def is_armed_for(self, source: Source) -> bool:
        mode = None if self.state is AlarmState.ARMING else self.data.mode
        return source.counts_in(mode) and source.id not in self.data.bypassed

    def emit(self, kind: EventType, detail: str, now: float, **fields: Any) -> None:
        recorder = self._recorder
        recorder.record(recorder.log.new_event(self.data, kind, detail, now, area=recorder.area, **fields))

    def arm(self, mode: Mode, user: str | None, bypassed: list[SourceId], now: float, at_once: bool) -> None:
        data, was_disarmed = self.data, self.data.mode is None
        data.state, data.mode, data.user, data.bypassed = AlarmState.ARMING, mode, user, bypassed
        data.alert = None
        self._tell_siren(now)
        if was_disarmed:
            data.last_alarm, data.lone, data.broken_into = None, {}, False
            self._recorder.close(user, now)
        delay = 0 if at_once else self._settings.exit_delay
        if not delay:
            self.end_exit_delay(now)
            return
        data.deadline = now + delay
        self.emit(EventType.ARMING, self._described("arming"), now, user=user, delay=delay, sources=bypassed)

    def end_exit_delay(self, now: float) -> None:
        data = self.data
        data.state, data.deadline, data.armed_at = armed_in(data.mode), None, self._recorder.log.unix(now)
        self._clear_evidence()
        self.emit(EventType.ARMED, self._described("armed"), now, user=data.user, sources=data.bypassed)

    def shorten_exit_delay(self, now: float) -> None:
        if self.state is AlarmState.ARMING and self.data.deadline is not None:
            self.data.deadline = min(self.data.deadline, now + SETTLE_SECONDS)

    def bypass(self, sources: list[SourceId], user: str | None, now: float) -> None:
        self.data.bypassed = [*self.data.bypassed, *sources]
        self.emit(EventType.BYPASSED, f"{user} bypassed {_names(sources)}", now, user=user, sources=sources)

    def end_bypass(self, sources: list[SourceId], user: str | None, now: float) -> None:
        """Watch these again, at a user's wish or, with no user, because they have closed."""
        if ended := [source for source in sources if source in self.data.bypassed]:
            self.data.bypassed = [source for source in self.data.bypassed if source not in ended]
            detail = f"watched again{f' at the wish of {user}' if user else ''}: {_names(ended)}"
            self.emit(EventType.BYPASS_ENDED, detail, now, user=user, sources=ended)

    def disarm(self, user: str, now: float) -> None:
        entry = self.data.alert if self.state is AlarmState.PENDING else None
        self._before_disarming(now)
        for field, value in PanelState(user=user):  # in place, because the engine's state holds it
            setattr(self.data, field, value)
        self._clear_evidence()
        self._tell_siren(now)
        self.emit(EventType.DISARMED, f"disarmed by {user}", now, user=user)
        if entry:
            self._recorder.set_apart_homecoming(entry.since)
        self._recorder.close(user, now)

    def panic(self, user: str | None, now: float) -> None:
        if not self.siren:
            cause = f"{user or 'a panic button'} set off the alarm"
            self._raise_at_once(Alert(cause=cause), now, reason="panic", user=user)

    def sound_for_hazard(self, source: Source, cause: str, now: float) -> None:
        """Sound the siren for smoke or gas. An intruder's alarm that is running stays what it is."""
        if (alert := self.data.alert) is None:
            alert = Alert(cause=cause, source=source.id, zone=source.zone, sources=[source.id])
            alert.hazard = source.hazard
            self._raise_at_once(alert, now)
            return
        alert.sounds_siren = True
        if self.state is AlarmState.PENDING:
            self._trigger(alert, now)
        self.data.deadline = self._siren_deadline(now)
        self._tell_siren(now)

    def apply_hit(self, counted: CountedHit, now: float) -> None:
        """Start an alarm, or add to the running one."""
        alert, source = self.data.alert, counted.hit.source
        # Whoever comes home to a silent alarm has as long to disarm as on any other day.
        silent = self.state is AlarmState.TRIGGERED and not self.siren
        if alert and not (silent and source.is_opening and self._entry_delay(source)):
            self._extend_alert(alert, counted, now)
        elif not source.confirms_only:
            self._start_alert(counted, now)

    def withdraw_alert(self, why: str, now: float) -> None:
        data = self.data
        data.state, data.deadline, data.alert = armed_in(data.mode), None, None
        self.emit(EventType.ALARM_ENDED, f"{why}, so the entry delay has ended", now, reason="withdrawn")

    def tick(self, now: float) -> None:
        data = self.data
        if data.deadline is None or now < self.next_due:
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
        return self._modes[self.data.mode or Mode.AWAY]

    @property
    def _will_disarm(self) -> bool:
        """A lone glitch or burnt toast must not leave the house unwatched."""
        alert = self.data.alert
        return self._disarm_after_siren and self.siren and not (alert and alert.hazard)

    def _raise_at_once(self, alert: Alert, now: float, **fields: Any) -> None:
        alert.since = self._recorder.open(self.data, alert.cause, now, hazard=alert.hazard)
        alert.confirmation, alert.sounds_siren, self.data.alert = alert.cause, True, alert
        self._trigger(alert, now, **fields)

    def _start_alert(self, counted: CountedHit, now: float) -> None:
        data, hit, source = self.data, counted.hit, counted.hit.source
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
            self.emit(EventType.PENDING, hit.detail, now, delay=delay, **hit.event_fields)
        else:
            self._trigger(alert, now, **hit.event_fields)

    def _extend_alert(self, alert: Alert, counted: CountedHit, now: float) -> None:
        data, hit, sounding = self.data, counted.hit, self.siren
        for each in filter(None, (self._untold(counted.support), hit)):
            self._add_source(alert, each, now)
        new_confirmation = None if alert.confirmation else counted.confirmation
        self._weigh(alert, counted)
        if self.siren and not sounding:
            data.deadline = self._siren_deadline(now)
        if new_confirmation:
            self.emit(EventType.CONFIRMED, new_confirmation, now, **hit.event_fields)
            if self.state is AlarmState.TRIGGERED:
                self._show_alarm(alert, now)
        self._tell_siren(now)
        entering = self.state is AlarmState.PENDING
        if entering and hit.source.is_opening and hit.verified and data.deadline is not None:
            self._open_in_entry_delay(alert, hit, data.deadline, now)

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

    def _open_in_entry_delay(self, alert: Alert, hit: Hit, deadline: float, now: float) -> None:
        delay = self._entry_delay(hit.source)
        if alert.motion_delay is not None:  # being seen first must not cost the door its longer delay
            deadline += max(delay - alert.motion_delay, 0)
        self.data.deadline, alert.motion_delay = min(deadline, now + delay), None
        if not delay:
            alert.cause, alert.source, alert.zone = hit.detail, hit.source.id, hit.source.zone
            self._trigger(alert, now, **hit.event_fields)

    def _add_source(self, alert: Alert, hit: Hit, now: float) -> None:
        if hit.is_new:  # links that both go on seeing motion would otherwise alternate without end
            self._recorder.step(hit.source, now, alert.since)
        if hit.source.id not in alert.sources:
            alert.sources.append(hit.source.id)
            self.emit(EventType.EVIDENCE, hit.detail, now, **hit.event_fields)

    def _trigger(self, alert: Alert, now: float, **fields: Any) -> None:
        self.data.state, self.data.deadline = AlarmState.TRIGGERED, self._siren_deadline(now)
        detail = alert.cause
        if alert.confirmation is None:
            detail += "; not confirmed by a second source"
        elif alert.confirmation != alert.cause:
            detail += f"; confirmed: {alert.confirmation}"
        if not self.connected:
            detail += "; the broker is lost, so nobody can disarm and no siren can be switched"
        fields = {"source": alert.source, "zone": alert.zone, "hazard": alert.hazard, **fields}
        self.emit(EventType.TRIGGERED, detail, now, delay=self._settings.siren_time or None, **fields)
        self._show_alarm(alert, now)
        self._tell_siren(now)

    def _show_alarm(self, alert: Alert, now: float) -> None:
        """A later glitch must not take a break-in off the display."""
        shown, incident, confirmed = self.data.last_alarm, self._recorder.incident, bool(alert.confirmation)
        if shown is None or confirmed or not shown.confirmed:
            fields = {"incident": incident and incident.id, "hazard": alert.hazard, "confirmed": confirmed}
            self.data.last_alarm = LastAlarm(time=self._recorder.log.unix(now), cause=alert.cause, **fields)

    def _tell_siren(self, now: float) -> None:
        if self.siren is self._siren_told:
            return
        self._siren_told = self.siren
        if self.siren and (alert := self.data.alert):
            fields = {"source": alert.source, "zone": alert.zone, "hazard": alert.hazard}
            self.emit(EventType.SIREN_ON, "the siren is on", now, **fields)
        else:
            self.emit(EventType.SIREN_OFF, "the siren is off", now)

    def _end_alarm(self, now: float) -> None:
        data = self.data
        if self._will_disarm:
            self._before_disarming(now)
            data.mode, data.user, data.bypassed, data.prolonged = None, None, [], False
        data.state, data.deadline, data.alert = armed_in(data.mode), None, None
        self._tell_siren(now)
        self.emit(EventType.ALARM_ENDED, f"the alarm has ended, and the panel is {spoken(data.state)}", now)
        if data.mode is None:
            self._clear_evidence()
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


def _names(sources: list[SourceId]) -> str:
    return join_limited(source.name for source in sources)

"""One area's states, and the delays between them. Commands reach it with their code checked."""

import math
from collections.abc import Callable
from typing import Any

from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.incidents import IncidentRecorder
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import Alert, IncidentExtent, PanelState, armed_in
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
        self._disarm_after_siren, self._trial = settings.disarm_after_siren, bool(settings.trial)
        self._recorder, self._clear_evidence = recorder, clear_evidence
        self._before_disarming = before_disarming
        self._late_entry: tuple[float, IncidentExtent] | None = None
        self.restore(data)

    @property
    def state(self) -> AlarmState:
        return self.data.state

    @property
    def siren(self) -> bool:
        return self.state is AlarmState.TRIGGERED and bool(self.data.alert and self.data.alert.sounds_siren)

    @property
    def in_panic(self) -> bool:
        """Whether the siren sounds because a person, and no source, has set it off."""
        return self.siren and self.data.alert is not None and self.data.alert.source is None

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
        """Nobody leaves by a window, so one that was watched stays so during a change of mode."""
        data, mode = self.data, self.data.mode
        if data.state is AlarmState.ARMING:
            stays = source.kind in ("window", "tamper") and source.role == "instant"
            mode = mode if stays and data.exit_from in source.modes else None
        return source.counts_in(mode) and source.id not in data.bypassed

    def emit(self, kind: EventType, detail: str, now: float, **fields: Any) -> None:
        recorder = self._recorder
        recorder.record(recorder.log.new_event(self.data, kind, detail, now, area=recorder.area, **fields))

    def arm(self, mode: Mode, user: str | None, bypassed: list[SourceId], now: float, at_once: bool) -> None:
        data, was_disarmed = self.data, self.data.mode is None
        if data.state is not AlarmState.ARMING:
            data.exit_from = data.mode
        data.state, data.mode, data.user, data.bypassed = AlarmState.ARMING, mode, user, bypassed
        data.alert = None
        self.tell_siren(now)
        if was_disarmed:
            data.last_alarm, data.lone, data.broken_into = None, {}, False
            self._recorder.close(user, now)
        delay = 0 if at_once else self.settings.exit_delay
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
        entry, self._late_entry = self._entry_before(now), None
        self._before_disarming(now)
        for field, value in PanelState(user=user):  # in place, because the engine's state holds it
            setattr(self.data, field, value)
        self._clear_evidence()
        self.tell_siren(now)
        self.emit(EventType.DISARMED, f"disarmed by {user}", now, user=user)
        if entry is not None:
            self._recorder.set_apart_homecoming(entry)
        self._recorder.close(user, now)

    def note_late_entry(self, until: float) -> None:
        """A door has opened during the siren. If a disarming follows in time, a resident opened it."""
        self._late_entry = until, self._recorder.extent()

    def panic(self, user: str | None, now: float) -> None:
        """Another alarm that is running does not swallow it, since it says that a person needs help."""
        if not self.in_panic:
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
            self.trigger(alert, now)
        self.data.deadline = self.siren_deadline(now)
        self.tell_siren(now)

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
            self.trigger(data.alert, now)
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
    def settings(self) -> ModeSettings:
        """The present mode's, or while disarmed those of `away`."""
        return self._modes[self.data.mode or Mode.AWAY]

    @property
    def _will_disarm(self) -> bool:
        """A lone glitch or burnt toast must not leave the house unwatched."""
        alert = self.data.alert
        return self._disarm_after_siren and self.siren and not (alert and alert.hazard)

    def _entry_before(self, now: float) -> IncidentExtent | None:
        """Where in the incident the entry began that a disarming now would end, if there is one."""
        if self.state is AlarmState.PENDING and self.data.alert:
            return self.data.alert.since
        return self._late_entry[1] if self._late_entry and now <= self._late_entry[0] else None

    def _raise_at_once(self, alert: Alert, now: float, **fields: Any) -> None:
        alert.since = self._recorder.open(self.data, alert.cause, now, hazard=alert.hazard)
        alert.confirmation, alert.sounds_siren, self.data.alert = alert.cause, True, alert
        self.trigger(alert, now, **fields)

    def trigger(self, alert: Alert, now: float, **fields: Any) -> None:
        self.data.state, self.data.deadline = AlarmState.TRIGGERED, self.siren_deadline(now)
        detail = alert.cause
        if alert.confirmation is None:
            detail += "; not confirmed by a second source"
        elif alert.confirmation != alert.cause:
            detail += f"; confirmed: {alert.confirmation}"
        if not self.connected:
            detail += "; the broker is lost, so nobody can disarm and no siren can be switched"
        fields = {"source": alert.source, "zone": alert.zone, "hazard": alert.hazard, **fields}
        self.emit(EventType.TRIGGERED, detail, now, delay=self.settings.siren_time or None, **fields)
        self.show_alarm(alert, now)
        self.tell_siren(now)

    def show_alarm(self, alert: Alert, now: float) -> None:
        """A later glitch must not take a break-in off the display."""
        shown, incident, confirmed = self.data.last_alarm, self._recorder.incident, bool(alert.confirmation)
        if shown is None or confirmed or not shown.confirmed:
            fields = {"incident": incident and incident.id, "hazard": alert.hazard, "confirmed": confirmed}
            self.data.last_alarm = LastAlarm(time=self._recorder.log.unix(now), cause=alert.cause, **fields)

    def tell_siren(self, now: float) -> None:
        """Raise `siren_on` or `siren_off`, if the siren has changed since the last call."""
        if self.siren is self._siren_told:
            return
        self._siren_told = self.siren
        siren = "the siren would be" if self._trial else "the siren is"
        if self.siren and (alert := self.data.alert):
            self.emit(EventType.SIREN_ON, f"{siren} on", now, hazard=alert.hazard)
        else:
            self.emit(EventType.SIREN_OFF, f"{siren} off", now)

    def _end_alarm(self, now: float) -> None:
        data, hazard = self.data, self.data.alert and self.data.alert.hazard
        if self._will_disarm:
            self._before_disarming(now)
            data.mode, data.user, data.bypassed, data.prolonged = None, None, [], False
        data.state, data.deadline, data.alert = armed_in(data.mode), None, None
        self.tell_siren(now)
        detail = f"the alarm has ended, and the panel is {spoken(data.state)}"
        self.emit(EventType.ALARM_ENDED, detail, now, hazard=hazard)
        if data.mode is None:
            self._clear_evidence()
            self._recorder.close(None, now)

    def siren_deadline(self, now: float) -> float | None:
        return now + self.settings.siren_time if self.settings.siren_time else None

    def _described(self, verb: str) -> str:
        by = f" by {self.data.user}" if self.data.user else ""
        without = f", bypassing {_names(self.data.bypassed)}" if self.data.bypassed else ""
        return f"{verb} {self.data.mode}{by}{without}"


def _names(sources: list[SourceId]) -> str:
    return join_limited(source.name for source in sources)

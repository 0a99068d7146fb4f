"""The panel's states, and the delays between them. Commands reach it with their code already checked."""

from collections.abc import Callable
from typing import Any

from wavewarden.alarm_router.core.corroboration import CountedHit, Hit
from wavewarden.alarm_router.core.events import EventLog, join_limited
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import Alert, PanelState, armed_in
from wavewarden_schemas.config.alarm import Alarm, ModeSettings
from wavewarden_schemas.messages.alarm import EventType, Mode
from wavewarden_schemas.names import AlarmState

RESUMED_ENTRY_SECONDS = 15.0
SETTLE_SECONDS = 5.0
"""How long a closed door, or the messages held up by an outage, take to die down."""


class Panel:
    def __init__(
        self, settings: Alarm, kept: PanelState, journal: EventLog, clear_evidence: Callable[[], object]
    ) -> None:
        self.kept = kept
        self.connected = False
        self._modes, self._disarm_after_siren = settings.modes, settings.disarm_after_siren
        self._journal, self._clear_evidence = journal, clear_evidence

    @property
    def state(self) -> AlarmState:
        return self.kept.state

    @property
    def siren(self) -> bool:
        return self.state is AlarmState.TRIGGERED and bool(self.kept.alert and self.kept.alert.loud)

    @property
    def waiting_for_broker(self) -> bool:
        """Whether an outage holds up the running delay.

        Residents cannot disarm without the broker, and their last steps out may yet be delivered.
        """
        entering = self.state is AlarmState.PENDING and not self.kept.prolonged
        return not self.connected and (entering or self.state is AlarmState.ARMING)

    def watches(self, source: Source) -> bool:
        mode = None if self.state is AlarmState.ARMING else self.kept.mode
        return source.counts_in(mode) and source.id not in self.kept.bypassed

    def say(self, kind: EventType, detail: str, now: float, **fields: Any) -> None:
        self._journal.write(self.kept, kind, detail, now, **fields)

    def arm(self, mode: Mode, user: str | None, bypassed: list[str], now: float, *, at_once: bool) -> None:
        kept = self.kept
        kept.state, kept.mode, kept.user, kept.bypassed = AlarmState.ARMING, mode, user, bypassed
        delay = 0 if at_once else self._settings.exit_delay
        if not delay:
            self.end_exit_delay(now)
            return
        kept.deadline = now + delay
        self.say(EventType.ARMING, self._described("arming"), now, user=user, delay=delay, sources=bypassed)

    def end_exit_delay(self, now: float) -> None:
        kept = self.kept
        kept.state, kept.deadline = armed_in(kept.mode), None
        self._clear_evidence()
        self.say(EventType.ARMED, self._described("armed"), now, user=kept.user, sources=kept.bypassed)

    def shorten_exit_delay(self, now: float) -> None:
        if self.state is AlarmState.ARMING and self.kept.deadline is not None:
            self.kept.deadline = min(self.kept.deadline, now + SETTLE_SECONDS)

    def bypass(self, sources: list[str], user: str | None, now: float) -> None:
        self.kept.bypassed = [*self.kept.bypassed, *sources]
        self.say(EventType.BYPASSED, f"{user} bypassed {_names(sources)}", now, user=user, sources=sources)

    def disarm(self, user: str, now: float) -> None:
        self.kept = PanelState(user=user, lockout=self.kept.lockout)
        self._clear_evidence()
        self.say(EventType.DISARMED, f"disarmed by {user}", now, user=user)
        self._journal.close_incident(user, now)

    def panic(self, user: str, now: float) -> None:
        if self.siren:
            return
        cause = f"{user} set off the alarm"
        self._journal.open_incident(self.kept, cause, now)
        self.kept.alert = alert = Alert(cause=cause, confirmation=cause, loud=True)
        self._trigger(alert, now)

    def weigh(self, finding: CountedHit, now: float) -> None:
        """Start an alarm, or add to the running one."""
        if self.kept.alert:
            self._add(self.kept.alert, finding, now)
        elif not finding.hit.source.is_weak:
            self._start(finding, now)

    def tick(self, now: float) -> None:
        kept = self.kept
        if kept.deadline is None or now < kept.deadline or self.waiting_for_broker:
            return
        if kept.alert is None:
            self.end_exit_delay(now)
        elif self.state is AlarmState.PENDING:
            self._trigger(kept.alert, now)
        else:
            self._end_alarm(now)

    def connection(self, up: bool, now: float) -> None:
        kept, held_up = self.kept, self.waiting_for_broker
        self.connected = up
        if not (up and held_up) or kept.deadline is None:
            return
        if self.state is AlarmState.ARMING:
            kept.deadline = max(kept.deadline, now + SETTLE_SECONDS)
        elif kept.deadline < now + RESUMED_ENTRY_SECONDS:
            kept.deadline, kept.prolonged = now + RESUMED_ENTRY_SECONDS, True
            detail = "an outage interrupted the entry delay, which now resumes"
            self.say(EventType.DELAY_RESUMED, detail, now, delay=RESUMED_ENTRY_SECONDS)

    @property
    def _settings(self) -> ModeSettings:
        return self._modes.of(self.kept.mode or Mode.AWAY)

    def _start(self, finding: CountedHit, now: float) -> None:
        kept, hit = self.kept, finding.hit
        source = hit.source
        self._journal.open_incident(kept, (finding.support or hit).detail, now)
        alert = Alert(cause=hit.detail, source=source.id, zone=source.zone, sources=[source.id])
        if finding.support:
            self._note(alert, finding.support)
        alert.confirmation = finding.confirmation
        alert.loud = bool(alert.confirmation) or source.zone_rules.siren_unconfirmed
        kept.alert = alert
        if delay := self._entry_delay(source):
            kept.state, kept.deadline = AlarmState.PENDING, now + delay
            alert.motion_delay = delay if source.is_motion else None
            self.say(EventType.PENDING, hit.detail, now, delay=delay, **event_fields(hit))
        else:
            self._trigger(alert, now, hit)

    def _add(self, alert: Alert, finding: CountedHit, now: float) -> None:
        kept, hit, sounding = self.kept, finding.hit, self.siren
        for each in filter(None, (finding.support, hit)):
            self._note(alert, each)
        new_confirmation = None if alert.confirmation else finding.confirmation
        alert.confirmation = alert.confirmation or finding.confirmation
        alert.loud = alert.loud or bool(alert.confirmation) or hit.source.zone_rules.siren_unconfirmed
        if self.siren and not sounding:
            kept.deadline = self._siren_deadline(now)
        if new_confirmation:
            self.say(EventType.CONFIRMED, new_confirmation, now, **event_fields(hit))
        if self.state is AlarmState.PENDING and hit.source.is_opening and kept.deadline is not None:
            self._enter(alert, hit, kept.deadline, now)

    def _enter(self, alert: Alert, hit: Hit, deadline: float, now: float) -> None:
        """A door or window has opened in the entry delay."""
        delay = self._entry_delay(hit.source)
        if alert.motion_delay is not None:  # being seen first must not cost the door its longer delay
            deadline += max(delay - alert.motion_delay, 0)
        self.kept.deadline, alert.motion_delay = min(deadline, now + delay), None
        if not delay:
            alert.cause, alert.source, alert.zone = hit.detail, hit.source.id, hit.source.zone
            self._trigger(alert, now, hit)

    def _note(self, alert: Alert, hit: Hit) -> None:
        if hit.source.id not in alert.sources:
            alert.sources.append(hit.source.id)
            self.say(EventType.EVIDENCE, hit.detail, hit.time, **event_fields(hit))

    def _trigger(self, alert: Alert, now: float, hit: Hit | None = None) -> None:
        self.kept.state, self.kept.deadline = AlarmState.TRIGGERED, self._siren_deadline(now)
        detail = alert.cause
        if alert.confirmation is None:
            detail += "; not confirmed by a second source"
        elif alert.confirmation != alert.cause:
            detail += f"; confirmed: {alert.confirmation}"
        cause = event_fields(hit) if hit else {"source": alert.source, "zone": alert.zone}
        self.say(EventType.TRIGGERED, detail, now, delay=self._settings.siren_time or None, **cause)

    def _end_alarm(self, now: float) -> None:
        kept = self.kept
        if self.siren and self._disarm_after_siren:  # a lone glitch must not leave the house unwatched
            kept.mode, kept.user, kept.bypassed, kept.prolonged = None, None, [], False
        kept.state, kept.deadline, kept.alert = armed_in(kept.mode), None, None
        self.say(EventType.ALARM_ENDED, f"the alarm has ended, and the panel is {kept.state}", now)
        if kept.mode is None:
            self._journal.close_incident(None, now)

    def _entry_delay(self, source: Source) -> float:
        if source.role != "entry":
            return 0
        return self._settings.entry_delay if source.rules.entry_delay is None else source.rules.entry_delay

    def _siren_deadline(self, now: float) -> float | None:
        return now + self._settings.siren_time if self._settings.siren_time else None

    def _described(self, verb: str) -> str:
        kept = self.kept
        by = f" by {kept.user}" if kept.user else ""
        without = f", bypassing {_names(kept.bypassed)}" if kept.bypassed else ""
        return f"{verb} {kept.mode}{by}{without}"


def event_fields(hit: Hit) -> dict[str, Any]:
    """The fields of an event that name its cause."""
    return {"source": hit.source.id, "zone": hit.source.zone, "origins": sorted(hit.origins)}


def _names(sources: list[str]) -> str:
    return join_limited(source.partition(":")[2] for source in sources)

"""The core's state as the retained messages that people and their screens read."""

from typing import Literal

from wavewarden.alarm_router.core.commands import CommandHandler
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker
from wavewarden_schemas.messages.alarm import PanelDetail, Sources, SourceStatus, Trouble


def detail_of(guard: AlarmEngine, keypad: CommandHandler, now: float) -> PanelDetail:
    kept, journal, sensors = guard.panel.kept, guard.journal, guard.sensors.values()
    alert, incident, modes = kept.alert, journal.incident, guard.settings.modes.offered
    not_ready = {mode: reason for mode in modes if (reason := keypad.not_ready(mode))}
    locked_until = kept.lockout.until if kept.lockout.remaining(now) else None
    return PanelDetail(
        state=kept.state,
        mode=kept.mode,
        modes=modes,
        code_arm_required=guard.settings.code_arm_required,
        user=kept.user,
        delay_ends=None if kept.deadline is None else journal.unix(kept.deadline),
        cause=alert.cause if alert else "",
        confirmed=bool(alert and alert.confirmation),
        siren=guard.panel.siren,
        incident=incident.id if incident else None,
        zones=incident.zones if incident else [],
        ready=modes[0] not in not_ready,
        not_ready=not_ready,
        open_sensors=[watch.source.id for watch in sensors if watch.active and watch.source.is_opening],
        unknown_sensors=[watch.source.id for watch in sensors if watch.active is None],
        bypassed=kept.bypassed,
        troubles=[Trouble(subject=key, detail=detail) for key, detail in guard.supervisor.troubles.items()],
        locked_until=None if locked_until is None else journal.unix(locked_until),
        walk_test=guard.walk_test.running,
        walk_test_result=guard.walk_test.summary(),
    )


def sources_view(guard: AlarmEngine, now: float) -> Sources:
    return Sources(
        sources=[
            SourceStatus(
                source=name,
                kind=watch.source.kind,
                zone=watch.source.zone,
                state=_state(watch, now),
                watched=guard.panel.watches(watch.source),
                shadow=watch.source.rules.shadow,
                walk_test=guard.walk_test.results.get(name),
            )
            for name, watch in guard.watches.items()
        ]
    )


def _state(watch: SourceTracker, now: float) -> Literal["clear", "active", "unknown", "unavailable"]:
    if watch.is_lost(now) if isinstance(watch, SensorTracker) else watch.is_silent(now):
        return "unavailable"
    return "unknown" if watch.active is None else "active" if watch.active else "clear"

"""The core's state as the retained messages that people and their screens read."""

from typing import Literal

from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.commands import CommandHandler
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker
from wavewarden_schemas.messages.alarm import PanelDetail, Sources, SourceStatus, Trouble


def detail_view(engine: AlarmEngine, area: Area, commands: CommandHandler, now: float) -> PanelDetail:
    data, lockout, modes = area.panel.data, engine.state.lockout, engine.settings.modes.offered
    alert, incident, troubles = data.alert, area.recorder.incident, engine.faults.troubles.values()
    not_ready = {mode: reason for mode in modes if (reason := commands.not_ready(area, mode))}
    return PanelDetail(
        state=data.state,
        mode=data.mode,
        modes=modes,
        code_arm_required=engine.settings.code_arm_required,
        user=data.user,
        delay_ends=None if data.deadline is None else engine.log.unix(data.deadline),
        cause=alert.cause if alert else "",
        confirmed=bool(alert and alert.confirmation),
        siren=area.panel.siren,
        incident=incident.id if incident else None,
        zones=incident.zones if incident else [],
        ready=modes[0] not in not_ready,
        not_ready=not_ready,
        open_sensors=[it.source.id for it in area.sensors if it.active and it.source.is_opening],
        unknown_sensors=[tracker.source.id for tracker in area.sensors if tracker.active is None],
        bypassed=list(data.bypassed),
        troubles=[Trouble(subject=it.subject, detail=it.text, code=it.code, fix=it.fix) for it in troubles],
        locked_until=engine.log.unix(lockout.until) if lockout.until and lockout.remaining(now) else None,
        walk_test=engine.walk_test.running,
        walk_test_result=engine.walk_test.summary(),
    )


def sources_view(engine: AlarmEngine, now: float) -> Sources:
    return Sources(
        sources=[
            SourceStatus(
                source=name,
                kind=tracker.source.kind,
                zone=tracker.source.zone,
                state=_state(tracker, now),
                watched=any(area.panel.is_armed_for(tracker.source) for area in engine.areas_of(name)),
                shadow=tracker.source.rules.shadow,
                walk_test=engine.walk_test.results.get(name),
            )
            for name, tracker in engine.trackers.items()
        ]
    )


def _state(tracker: SourceTracker, now: float) -> Literal["clear", "active", "unknown", "unavailable"]:
    if tracker.is_lost(now) if isinstance(tracker, SensorTracker) else tracker.is_silent(now):
        return "unavailable"
    return "unknown" if tracker.active is None else "active" if tracker.active else "clear"

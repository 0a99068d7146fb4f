"""The core's state as the retained messages that people and their screens read."""

from collections.abc import Sequence
from typing import Literal

from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.commands import CommandHandler
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.hazards import describe_hazard
from wavewarden.alarm_router.core.master_panel import leading
from wavewarden.alarm_router.core.source_trackers import SensorTracker, SourceTracker
from wavewarden_schemas.messages.alarm import (
    ActiveMover,
    Hazard,
    Mode,
    PanelDetail,
    Readiness,
    Sources,
    SourceStatus,
    Trouble,
)


def detail_view(engine: AlarmEngine, area: Area | None, commands: CommandHandler, now: float) -> PanelDetail:
    """One area's panel, or with None the master."""
    areas = [area] if area else list(engine.areas.values())
    first = leading([it.panel.data for it in areas])
    lead = next(it for it in areas if it.panel.data is first)
    data, modes, unix = (
        area.panel.data if area else engine.master,
        engine.settings.modes.offered,
        engine.log.unix,
    )
    alert, sensors = data.alert, [tracker for it in areas for tracker in it.sensors]
    incident = next(filter(None, (it.recorder.incident for it in (lead, *areas))), None)
    alarms = filter(None, (it.panel.data.last_alarm for it in areas))
    not_ready = {mode: reason for mode in modes if (reason := _not_ready(areas, mode, commands))}
    troubles, locked_for = engine.faults.troubles.values(), commands.locked_for(now)
    return PanelDetail(
        state=data.state,
        mode=data.mode,
        modes=modes,
        code_arm_required=engine.settings.code_arm_required,
        user=data.user,
        delay_ends=None if data.deadline is None else unix(data.deadline),
        after_delay=lead.panel.after_delay,
        cause=alert.cause if alert else "",
        confirmed=bool(alert and alert.confirmation),
        siren=any(it.panel.siren for it in areas) and not engine.settings.trial,
        last_alarm=max(alarms, key=lambda alarm: (alarm.confirmed, alarm.time), default=None),
        incident=incident.id if incident else None,
        zones=incident.zones if incident else [],
        ready=modes[0] not in not_ready,
        not_ready=not_ready,
        readiness={mode: _readiness(areas, mode) for mode in modes},
        open_sensors=[it.source.id for it in sensors if it.active and it.source.is_opening],
        unknown_sensors=[tracker.source.id for tracker in sensors if tracker.active is None],
        bypassed=[source for it in areas for source in it.panel.data.bypassed],
        troubles=[Trouble(subject=it.subject, detail=it.text, code=it.code, fix=it.fix) for it in troubles],
        hazards=_hazards(sensors),
        movers=_movers(engine),
        suspects=[source for source in engine.state.suspects if area is None or source in area.trackers],
        locked_until=round(unix(now + locked_for), 1) if locked_for else None,
        walk_test=engine.walk_test.running,
        walk_test_result=engine.walk_test.summary(),
        area=area.name if area else None,
        areas={} if area else {it.name: it.panel.state for it in areas if it.name},
        codes_are_digits=commands.codes_are_digits,
        trial=engine.settings.trial is not None,
    )


def sources_view(engine: AlarmEngine, now: float) -> Sources:
    return Sources(sources=[_status(engine, tracker, now) for tracker in engine.trackers.values()])


def _not_ready(areas: Sequence[Area], mode: Mode, commands: CommandHandler) -> str:
    return join_limited(dict.fromkeys(filter(None, (commands.not_ready(it, mode) for it in areas))), "; ")


def _readiness(areas: Sequence[Area], mode: Mode) -> Readiness:
    blocking = dict.fromkeys(source for area in areas for source in area.blocking_sensors(mode))
    unverified = [it for area in areas for it in area.unverified_sensors(mode) if it not in blocking]
    return Readiness(blocking=list(blocking), unverified=unverified)


def _hazards(sensors: Sequence[SensorTracker]) -> list[Hazard]:
    return [
        Hazard(source=it.source.id, kind=it.source.hazard, detail=describe_hazard(it.source))
        for it in sensors
        if it.source.hazard and it.active
    ]


def _movers(engine: AlarmEngine) -> list[ActiveMover]:
    movers, unix = engine.settings.movers, engine.log.unix
    return [
        ActiveMover(name=name, entity=movers[name].entity, zones=movers[name].zones, until=unix(run.until))
        for name, run in engine.movers.active.items()
    ]


def _status(engine: AlarmEngine, tracker: SourceTracker, now: float) -> SourceStatus:
    source, suspect = tracker.source, engine.state.suspects.get(tracker.source.id)
    doubt = tracker.state.unverified if isinstance(tracker, SensorTracker) else None
    return SourceStatus(
        source=source.id,
        kind=source.kind,
        zone=source.zone,
        area=source.area,
        state=_state(tracker, now),
        verified=doubt is None,
        unverified_reason=f"{source.name} {doubt.text}" if doubt else "",
        watched=engine.is_watched(source.id),
        bypassed=any(source.id in area.panel.data.bypassed for area in engine.areas_of(source.id)),
        shadow=source.rules.shadow,
        trust="trusted" if suspect is None else "distrusted" if suspect.reported_by else "suspect",
        trust_reason=engine.trust.reason(source.id),
        walk_test=engine.walk_test.results.get(source.id),
        walk_test_seconds=engine.walk_test.seconds.get(source.id),
    )


def _state(tracker: SourceTracker, now: float) -> Literal["clear", "active", "unknown", "unavailable"]:
    if tracker.is_lost(now) if isinstance(tracker, SensorTracker) else tracker.is_silent(now):
        return "unavailable"
    return "unknown" if tracker.active is None else "active" if tracker.active else "clear"

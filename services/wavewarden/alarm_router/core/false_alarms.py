"""What "that was a false alarm" does, and how it is undone."""

from typing import TYPE_CHECKING

from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.trust import CONSEQUENCE
from wavewarden_schemas.messages.alarm import EventType, Incident
from wavewarden_schemas.names import SourceId

if TYPE_CHECKING:
    from wavewarden.alarm_router.core.engine import AlarmEngine


def mark(engine: "AlarmEngine", incident: Incident, user: str, now: float, *, undo: bool) -> str:
    """Mark an incident, or take the mark back, and say what follows. Raises ValueError to refuse."""
    recorders = (area.recorder for area in engine.areas.values())
    recorder = next((it for it in recorders if it.incident and it.incident.id == incident.id), None)
    incident = recorder.incident if recorder and recorder.incident else incident
    if incident.outcome == "entry":
        raise ValueError("that incident raised no alarm")
    incident = engine.log.incidents[incident.id] = incident.model_copy(
        update={"false_alarm": None if undo else user}
    )
    if recorder:
        recorder.incident = incident
    blamed = _to_blame(engine, incident)
    if undo:
        engine.trust.restore(blamed)
        detail = f"{user} took back the report of a false alarm"
    else:
        for source in blamed:
            engine.trust.distrust(source, user, engine.log.unix(now), armed=engine.is_armed(source))
        detail = f"{user} reported a false alarm; {_outcome(engine, blamed)}"
    fields = {"user": user, "incident": incident.id, "reason": "undone" if undo else None}
    engine.emit(EventType.FALSE_ALARM, detail, now, sources=blamed, **fields)
    return detail


def restore_trust(engine: "AlarmEngine", source: SourceId, user: str | None, now: float) -> str:
    if not engine.trust.restore([source]):
        return f"{source.name} had not lost trust"
    for area in engine.areas_of(source):
        area.panel.data.lone.pop(source, None)
    detail = f"{source.name} is trusted again"
    engine.emit(EventType.NOTICE, detail, now, reason="trust_restored", user=user, source=source)
    return detail


def _to_blame(engine: "AlarmEngine", incident: Incident) -> list[SourceId]:
    """Once a door has opened, the motion was somebody's: a resident who forgot the code, for example."""
    blamed = []
    for tracker in filter(None, (engine.trackers.get(SourceId(source)) for source in incident.sources)):
        if tracker.source.is_opening:
            break
        if tracker.source.may_misfire:
            blamed.append(tracker.source.id)
    return blamed


def _outcome(engine: "AlarmEngine", blamed: list[SourceId]) -> str:
    if not blamed:
        return "no motion source raised it, so every source counts as before"
    waiting = not all(map(engine.trust.is_suspect, blamed))
    when, names = "once you disarm" if waiting else "from now on", join_limited(it.name for it in blamed)
    return f"suspect {when}: {names}. While a source is suspect, {CONSEQUENCE}"

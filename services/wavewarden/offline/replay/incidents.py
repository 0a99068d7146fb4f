"""What other settings would have made of a stored incident."""

import itertools
from collections.abc import Iterator
from typing import Literal

from wavewarden.alarm_router.core.state import EngineState, Suspect
from wavewarden.offline.replay.history import History, LoggedState, Period
from wavewarden.offline.replay.player import Player, TimedEvidence
from wavewarden.offline.replay.summary import ReplaySummary
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident, SourceChange
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Evidence
from wavewarden_schemas.names import SourceId

Outcome = Literal["no alarm", "silent alarm", "siren"]

_LONGEST_DELAY_SECONDS = 3600.0  # as the configuration allows
_LONGEST_MOTION_SECONDS = 600.0  # for motion whose end the incident has not kept


def replay_incident(
    config: Config, incident: Incident, suspects: frozenset[str] = frozenset()
) -> Outcome | None:
    """The outcome under these settings and with these sources suspect, or None if it kept no reports."""
    if not incident.changes or incident.mode is None:
        return None
    changes = [(incident.started + change.after, change) for change in incident.changes]
    start, last = changes[0][0] - _LONGEST_DELAY_SECONDS - 1, changes[-1][0]
    end = incident.ended or last + _LONGEST_DELAY_SECONDS
    history = History.of(config, _sensor_states(changes))
    links = [_link_evidence(name, changes, end) for name in config.links]
    state = EngineState(suspects={SourceId(source): Suspect(since=end) for source in suspects})
    events = Player(config, state).play(history, [Period(start, end)], links, mode=incident.mode)
    summary = ReplaySummary.of(events)
    return "siren" if summary.sirens else "silent alarm" if summary.alarms else "no alarm"


def _sensor_states(changes: list[tuple[float, SourceChange]]) -> Iterator[LoggedState]:
    """Each `on` was an edge, although the `off` before it may have fallen between two alarms."""
    for time, change in changes:
        if (source := SourceId(change.source)).family == "sensor":
            yield time, source.name, "off"
            if change.active:
                yield time, source.name, "on"


def _link_evidence(name: str, changes: list[tuple[float, SourceChange]], end: float) -> TimedEvidence:
    own = [(time, change) for time, change in changes if change.source == SourceId.of("link", name)]
    sequence = itertools.count()
    for (time, change), until in zip(own, [*(time for time, _ in own[1:]), end], strict=False):
        verdict = Evidence(
            kind="link", source=name, run="replay", sequence=0, active=change.active, faint=change.faint
        )
        seconds = min(until - time, _LONGEST_MOTION_SECONDS) if change.active else 0
        for beat in range(int(seconds / HEARTBEAT_SECONDS) + 1):
            yield time + beat * HEARTBEAT_SECONDS, verdict.model_copy(update={"sequence": next(sequence)})

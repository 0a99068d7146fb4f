"""Verdicts on a file of events, as JSON lines or as a summary."""

import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo

from wavewarden.trajectory_identifier.identifier import Identifier, WalkVerdict
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.walks import SensorEvent, local_time

Row = tuple[SensorEvent, WalkVerdict]


def detect(events: Iterable[SensorEvent], model: WalkModel, zone: tzinfo | None) -> Iterator[Row]:
    identifier = Identifier(model, zone)
    for event in events:
        identifier.see(event.time, event.sensor)
        yield event, identifier.verdict(event.time)


def unknown_sensors(events: Sequence[SensorEvent], model: WalkModel) -> list[str]:
    identifier = Identifier(model, None)
    return sorted(name for name in {event.sensor for event in events} if identifier.number(name) is None)


def json_lines(file: str, rows: Iterable[Row]) -> Iterator[str]:
    for event, verdict in rows:
        yield json.dumps({"file": file, "time": event.time, "sensor": event.sensor, **verdict._asdict()})


def summary(file: str, rows: Iterable[Row], zone: tzinfo | None) -> Iterator[str]:
    walkers: Counter[str] = Counter()
    alerts, judged = [], False
    for stranger, group in itertools.groupby(rows, lambda row: row[1].stranger):
        spell = list(group)
        walkers.update(verdict.person or ("a stranger" if stranger else "unknown") for _, verdict in spell)
        judged |= stranger is not None
        if stranger:
            start, end = (local_time(spell[at][0].time, zone) for at in (0, -1))
            peak = max(verdict.anomaly or 0 for _, verdict in spell)
            sensors = ", ".join(
                name for name, _ in Counter(event.sensor for event, _ in spell).most_common(4)
            )
            alerts.append(
                f"  stranger {start:%Y-%m-%d %H:%M:%S} to {end:%H:%M:%S}, anomaly {peak:.1f}, at {sensors}"
            )
    yield f"{file}: {walkers.total()} events"
    yield from (f"  {name}: {count} ({count / walkers.total():.0%})" for name, count in walkers.most_common())
    if walkers:
        yield from alerts or ["  no stranger" if judged else "  this model cannot tell strangers"]

"""Verdicts on a file of events, as JSON lines or as a summary."""

import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.trajectory_identifier.identifier import Identifier, WalkVerdict
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.walks import InferredEvent, SensorEvent, local_time

Row = tuple[SensorEvent, WalkVerdict]


def detect(events: Iterable[SensorEvent], model: WalkModel, tz: tzinfo | None) -> Iterator[Row]:
    identifier = Identifier(model, tz)
    for event in events:
        identifier.update(event.time, event.sensor)
        if not isinstance(event, InferredEvent):
            yield event, identifier.verdict(event.time)


def unknown_sensors(file: str, events: Sequence[SensorEvent], model: WalkModel, path: Path) -> list[str]:
    """The sensors that the model cannot judge. A model of another home must not give an all-clear."""
    sensors, identifier = {event.sensor for event in events}, Identifier(model, None)
    unknown = sorted(name for name in sensors if identifier.number(name) is None)
    if len(unknown) == len(sensors) > 1:
        raise WavewardenError(f"{path} knows none of the sensors in {file}, such as {unknown[0]}")
    return unknown


def json_lines(file: str, rows: Iterable[Row]) -> Iterator[str]:
    for event, verdict in rows:
        yield json.dumps({"file": file, "time": event.time, "sensor": event.sensor, **verdict._asdict()})


def summary(file: str, rows: Iterable[Row], tz: tzinfo | None) -> Iterator[str]:
    walkers: Counter[str] = Counter()
    alerts, judged = [], False
    for stranger, group in itertools.groupby(rows, lambda row: row[1].stranger):
        run = list(group)
        walkers.update(verdict.person or ("a stranger" if stranger else "unknown") for _, verdict in run)
        judged |= stranger is not None
        if stranger:
            start, end = (local_time(run[at][0].time, tz) for at in (0, -1))
            peak = max(verdict.anomaly or 0 for _, verdict in run)
            sensors = ", ".join(name for name, _ in Counter(event.sensor for event, _ in run).most_common(4))
            when = f"{start:%Y-%m-%d %H:%M:%S} to {end:%H:%M:%S}"
            alerts.append(f"  stranger {when}, anomaly {peak:.1f}, at {sensors}")
    yield f"{file}: {walkers.total()} events"
    yield from (f"  {name}: {count} ({count / walkers.total():.0%})" for name, count in walkers.most_common())
    if walkers:
        yield from alerts or ["  no stranger" if judged else "  this model cannot tell strangers"]

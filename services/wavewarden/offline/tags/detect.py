"""`tag detect`: verdicts over a recording, as rows or as a summary."""

import heapq
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo

from wavewarden.mold_detector import methods
from wavewarden.mold_detector.tracks import STEP_SECONDS, TagVerdict
from wavewarden.offline.tags.learn import Models, tracks
from wavewarden.rssi_collector.rssi_file import RssiFile

_LISTED_SPELLS = 20
_FIRST_DATE = 10**8  # smaller times count from the start of a recording


def verdicts(recording: RssiFile, tag: str, models: Models) -> Iterator[TagVerdict]:
    if tag not in models:
        for track in tracks(recording, tag):
            yield from (TagVerdict(time, None, None, "there is no model of it") for time in track.moments())
        return
    judge = methods.scorer_for(models[tag])
    for track in tracks(recording, tag, models[tag].receivers):
        yield from judge.feed(track)


def json_lines(file: str, recording: RssiFile, models: Models) -> Iterator[str]:
    """In order of time."""

    def rows(tag: str) -> Iterator[tuple[int, str, str]]:
        for time, anomaly, intruder, reason, changes in verdicts(recording, tag, models):
            row: dict[str, object] = {
                "file": file,
                "time": time,
                "tag": recording.names[tag],
                "anomaly": anomaly,
            }
            row |= {"intruder": intruder, "reason": reason, "receivers": dict(changes)}
            yield time, tag, json.dumps(row)

    return (line for *_, line in heapq.merge(*map(rows, recording.names)))


def summary(file: str, recording: RssiFile, models: Models, zone: tzinfo | None) -> Iterator[str]:
    for tag, name in recording.names.items():
        steps: Counter[bool | None] = Counter()
        spells: list[str] = []
        changes: dict[str, str] = {}
        why_none = "it is never heard for long"
        for intruder, group in itertools.groupby(verdicts(recording, tag, models), lambda it: it.intruder):
            run = list(group)
            steps[intruder] += len(run)
            changes |= {receiver: change for it in run for receiver, change in it.changes.items()}
            if intruder:
                peak = max(run, key=lambda it: it.anomaly or 0)
                span = f"{_when(run[0].time, zone)} for {len(run) * STEP_SECONDS} s"
                spells.append(f"  {span}: {peak.reason} (anomaly {peak.anomaly:.2f})")
            why_none = run[-1].reason
        if not (judged := steps[True] + steps[False]):
            yield f"{file}, {name}: no verdict; {why_none}"
            continue
        minutes, share = judged * STEP_SECONDS / 60, steps[True] / judged
        yield f"{file}, {name}: unusual in {100 * share:.0f} % of {minutes:,.1f} minutes judged"
        yield from spells[:_LISTED_SPELLS]
        if len(spells) > _LISTED_SPELLS:
            yield f"  and {len(spells) - _LISTED_SPELLS} more; --json has them all"
        yield from (
            f"  receiver {receiver} seems to have been {change}" for receiver, change in changes.items()
        )


def _when(time: int, zone: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(time, zone):%Y-%m-%d %H:%M:%S}" if time > _FIRST_DATE else f"at {time} s"

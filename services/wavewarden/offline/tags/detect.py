"""`tag detect`: verdicts over a recording, as rows or as a summary."""

import heapq
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo

from wavewarden.mold_detector import methods
from wavewarden.mold_detector.tracks import VERDICT_SECONDS
from wavewarden.mold_detector.verdict import TagVerdict
from wavewarden.offline.tags.learn import Models, tracks
from wavewarden.rssi_collector.rssi_file import RssiFile

_LISTED_PERIODS = 20
_FIRST_DATE = 10**8  # smaller times count from the start of a recording


def verdicts(recording: RssiFile, tag: str, models: Models) -> Iterator[TagVerdict]:
    if tag not in models:
        for track in tracks(recording, tag):
            yield from (TagVerdict(time, "there is no model of it") for time in track.moments())
        return
    scorer = methods.scorer_for(models[tag])
    for track in tracks(recording, tag, models[tag].receivers):
        yield from scorer.feed(track)


def json_lines(file: str, recording: RssiFile, models: Models) -> Iterator[str]:
    """Every tag's verdicts as JSON lines, in order of time."""

    def rows(tag: str) -> Iterator[tuple[int, str, str]]:
        for time, reason, anomaly, intruder, changes, _ in verdicts(recording, tag, models):
            row = {"file": file, "time": time, "tag": recording.names[tag], "anomaly": anomaly}
            yield time, tag, json.dumps(row | {"intruder": intruder, "reason": reason, "receivers": changes})

    return (line for *_, line in heapq.merge(*map(rows, recording.names)))


def summary(file: str, recording: RssiFile, models: Models, tz: tzinfo | None) -> Iterator[str]:
    for tag, name in recording.names.items():
        steps: Counter[bool | None] = Counter()
        periods: list[str] = []
        changes: dict[str, str] = {}
        why_none = "it is never heard for long"
        for intruder, group in itertools.groupby(verdicts(recording, tag, models), lambda it: it.intruder):
            run = list(group)
            steps[intruder] += len(run)
            changes |= {receiver: change for it in run for receiver, change in it.changes.items()}
            if intruder:
                peak = max(run, key=lambda it: it.anomaly or 0)
                span = f"{_when(run[0].time, tz)} for {len(run) * VERDICT_SECONDS} s"
                periods.append(f"  {span}: {peak.reason} (anomaly {peak.anomaly:.2f})")
            why_none = run[-1].reason
        if not (judged := steps[True] + steps[False]):
            yield f"{file}, {name}: no verdict; {why_none}"
            continue
        minutes, share = judged * VERDICT_SECONDS / 60, steps[True] / judged
        yield f"{file}, {name}: unusual in {100 * share:.0f} % of {minutes:,.1f} minutes judged"
        yield from periods[:_LISTED_PERIODS]
        if len(periods) > _LISTED_PERIODS:
            yield f"  and {len(periods) - _LISTED_PERIODS} more; --json has them all"
        yield from (f"  receiver {it} seems to have been {change}" for it, change in changes.items())


def _when(time: int, tz: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(time, tz):%Y-%m-%d %H:%M:%S}" if time > _FIRST_DATE else f"at {time} s"

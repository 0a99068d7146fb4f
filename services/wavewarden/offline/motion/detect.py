"""`motion detect`: the collector's, feature-service's and detector's cores, chained over a file."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wavewarden.svm_detector.detector import VERDICT_EXPIRY_SECONDS, Detector, MotionVerdict, link_problem
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.messages.motion import Features

_MAX_LISTED_EVENTS = 20  # about a screenful


class TimedVerdict(NamedTuple):
    """One row of the output: a link's verdict, at a time in seconds since the file began."""

    link: str
    time: float
    verdict: MotionVerdict


def detect(windows: Iterable[Features], model: MotionModel, sensitivity: int = 0) -> Iterator[TimedVerdict]:
    """Yield a row for each window, and one more wherever a link fell silent."""
    detectors: dict[str, Detector] = {}
    lapses: dict[str, float] = {}
    for features in windows:
        for link in [link for link, time in lapses.items() if time < features.time]:
            silent = link_problem(link, "no_data", "no packets")
            yield TimedVerdict(link, lapses.pop(link), detectors[link].unknown(silent))
        if features.link not in detectors:
            detectors[features.link] = Detector(model, sensitivity)
        lapses[features.link] = features.time + VERDICT_EXPIRY_SECONDS
        yield TimedVerdict(features.link, features.time, detectors[features.link].judge(features))


def json_lines(file: str, rows: Iterable[TimedVerdict]) -> Iterator[str]:
    for link, time, verdict in rows:
        where = {"file": file, "time": round(time, 6), "link": link}
        judged = {"motion": verdict.motion, "score": verdict.score, "threshold": verdict.threshold}
        yield json.dumps(where | judged | {"reason": verdict.reason or None})


def summary(file: str, rows: Iterable[TimedVerdict]) -> Iterator[str]:
    links: defaultdict[str, _LinkSummary] = defaultdict(_LinkSummary)
    for row in rows:
        links[row.link].add(row)
    for link, tally in links.items():
        first, *others = tally.lines()
        yield f"{file}{f', {link}' if len(links) > 1 else ''}: {first}"
        yield from others


@dataclass
class _LinkSummary:
    """One link's rows in a few words."""

    seconds: dict[bool | None, float] = field(default_factory=lambda: dict.fromkeys((True, False, None), 0.0))
    events: int = 0
    listed: list[list[float]] = field(default_factory=list)
    last: TimedVerdict | None = None

    def add(self, row: TimedVerdict) -> None:
        before = self.last and self.last.verdict.motion
        if self.last:
            self.seconds[self.last.verdict.motion] += row.time - self.last.time
        if row.verdict.motion and not before:
            self.events += 1
            self.listed += [[row.time, row.time]] if self.events <= _MAX_LISTED_EVENTS else []
        if before and self.events <= _MAX_LISTED_EVENTS:
            self.listed[-1][1] = row.time
        self.last = row

    def lines(self) -> Iterator[str]:
        moving, quiet, unknown = self.seconds.values()
        if self.last and not moving + quiet:
            yield f"no verdict in {unknown:.1f} s; {self.last.verdict.reason or 'too short'}"
            return
        yield f"motion for {moving:.1f} s, quiet for {quiet:.1f} s, no verdict for {unknown:.1f} s"
        yield from (f"  motion from {start:.1f} to {end:.1f} s" for start, end in self.listed)
        if self.events > _MAX_LISTED_EVENTS:
            yield f"  and {self.events - _MAX_LISTED_EVENTS} more times; --json lists every window"

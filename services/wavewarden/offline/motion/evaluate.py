"""`motion evaluate`: error rates of each method, always on recordings that it did not learn from."""

import bisect
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from wavewarden.errors import DeclinedError
from wavewarden.offline.motion.corpus import LabelledSegment
from wavewarden.offline.motion.detect import detect
from wavewarden.offline.motion.learn import draw, examples_of, learn
from wavewarden.offline.report import Cell, text_table, track
from wavewarden.svm_detector.calibration import calibrate
from wavewarden.svm_detector.learning import train, train_paper
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.messages.motion import Features

CALIBRATION_SECONDS = 30
COLUMNS = ("Method", "False %", "Missed %", "False events per quiet hour")

DEFAULT = "Default, source left out"
CALIBRATED = "Default, source left out, then calibrated"
PAPER = "Paper, source left out"
PAPER_PER_ROOM = "Paper, per room, on the first half of each stretch"


@dataclass
class Tally:
    """The verdict and the score at each whole second of one source, by label."""

    quiet: list[tuple[bool, float]] = field(default_factory=list)
    moving: list[tuple[bool, float]] = field(default_factory=list)
    false_events: int = 0

    @property
    def false(self) -> float | None:
        return 100 * fmean(flag for flag, _ in self.quiet) if self.quiet else None

    @property
    def missed(self) -> float | None:
        return 100 * fmean(not flag for flag, _ in self.moving) if self.moving else None


class Figures(NamedTuple):
    false: float | None
    missed: float | None
    false_events_per_hour: float | None


class MotionResult:
    """One method's errors. At each whole second the newest verdict counts, and null counts as no motion."""

    def __init__(self) -> None:
        self.sources: defaultdict[str, Tally] = defaultdict(Tally)

    def add(self, model: MotionModel, takes: Sequence[LabelledSegment], sensitivity: int = 0) -> None:
        for _, together in itertools.groupby(takes, lambda take: id(take.timeline)):
            same_file = list(together)
            rows = list(detect(same_file[0].timeline, model, sensitivity))
            times = [row.time for row in rows]
            for take in same_file:
                seconds = range(math.ceil(max(0, take.stretch.start)), math.floor(take.end) + 1)
                verdicts = [
                    rows[max(0, bisect.bisect(times, second + 1e-4) - 1)].verdict for second in seconds
                ]
                seen = [(bool(v.motion), -math.inf if v.score is None else v.score) for v in verdicts]
                tally = self.sources[take.stretch.source]
                (tally.moving if take.stretch.moving else tally.quiet).extend(seen)
                if not take.stretch.moving:
                    flags = itertools.pairwise([False, *(flag for flag, _ in seen)])
                    tally.false_events += sum(now and not before for before, now in flags)

    @property
    def figures(self) -> Figures:
        """The two shares are averaged over sources, so that a long one cannot hide a short one."""
        tallies = self.sources.values()
        false = [share for tally in tallies if (share := tally.false) is not None]
        missed = [share for tally in tallies if (share := tally.missed) is not None]
        hours = sum(len(tally.quiet) for tally in tallies) / 3600
        events = sum(tally.false_events for tally in tallies) / hours if hours else None
        return Figures(fmean(false) if false else None, fmean(missed) if missed else None, events)


class Evaluation:
    def __init__(self, takes: Sequence[LabelledSegment], model: MotionModel | None = None) -> None:
        self.takes = takes
        results: defaultdict[str, MotionResult] = defaultdict(MotionResult)
        sources = grouped(takes, lambda take: take.stretch.source)
        samples, paper_samples = (
            (draw(takes, "default"), draw(takes, "paper")) if len(sources) > 1 else ([], [])
        )
        for source in track(list(sources), "Leaving out each source"):
            with suppress(DeclinedError):  # the others are too few to learn from
                default = train(examples_of([sample for sample in samples if sample.source != source]))
                paper = train_paper(
                    examples_of([sample for sample in paper_samples if sample.source != source])
                )
                results[DEFAULT].add(default, sources[source])
                _add_calibrated(results[CALIBRATED], default, sources[source])
                results[PAPER].add(paper, sources[source])
        for room in track(rooms_of(takes), "Training in each room"):
            first, second = zip(*map(_halves, room), strict=True)
            with suppress(DeclinedError):
                if paper_for_room := learn(first, "paper", None).model:
                    results[PAPER_PER_ROOM].add(paper_for_room, second)
        results["Built-in model"].add(MotionModel(), takes)
        _add_calibrated(results["Built-in model, calibrated"], MotionModel(), takes)
        if model:
            results["The given model"].add(model, takes)
        self.results = dict(results)

    def rows(self) -> list[tuple[Cell, ...]]:
        return [(method, *result.figures) for method, result in self.results.items()]

    def summary(self) -> str:
        return text_table(COLUMNS, self.rows())

    def json_lines(self) -> Iterator[str]:
        for method, result in self.results.items():
            sources = {name: {"false": it.false, "missed": it.missed} for name, it in result.sources.items()}
            yield json.dumps({"method": method, **result.figures._asdict(), "sources": sources})


def grouped(
    takes: Sequence[LabelledSegment], key: Callable[[LabelledSegment], str]
) -> dict[str, list[LabelledSegment]]:
    groups = defaultdict(list)
    for take in takes:
        groups[key(take)].append(take)
    return dict(groups)


def rooms_of(takes: Sequence[LabelledSegment]) -> list[list[LabelledSegment]]:
    return list(grouped(takes, lambda take: f"{take.stretch.source}\n{take.stretch.room}").values())


def _add_calibrated(result: MotionResult, model: MotionModel, takes: Sequence[LabelledSegment]) -> None:
    """Calibrate on the start of each room's first quiet stretch. A refusal leaves the model as it was."""
    for room in rooms_of(takes):
        calibrated = None
        if quiet := next((take for take in room if not take.stretch.moving), None):
            with suppress(DeclinedError):
                calibrated, _ = calibrate(model, [_until(quiet, quiet.stretch.start + CALIBRATION_SECONDS)])
        result.add(calibrated or model, room)


def _halves(take: LabelledSegment) -> tuple[LabelledSegment, LabelledSegment]:
    middle = (take.stretch.start + take.end) / 2
    first = replace(take, stretch=take.stretch._replace(end=middle), inside=_until(take, middle))
    return first, replace(take, stretch=take.stretch._replace(start=middle + 1))  # no window is in both


def _until(take: LabelledSegment, time: float) -> list[Features]:
    return [features for features in take.inside if features.time <= time]

"""`motion evaluate`: error rates of each method, always on recordings that it did not learn from."""

import bisect
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from wavewarden.errors import DeclinedError
from wavewarden.offline.motion.corpus import LabelledSegment, grouped
from wavewarden.offline.motion.detect import detect
from wavewarden.offline.motion.learn import draw, examples_of, learn
from wavewarden.offline.report import Cell, progress, text_table
from wavewarden.svm_detector.calibration import calibrate
from wavewarden.svm_detector.learning import train, train_paper
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.messages.motion import Features
from wavewarden_schemas.method import Method

CALIBRATION_SECONDS = 30  # as long as `motion calibrate` records by default
MOTION_COLUMNS = ("Method", "False %", "Missed %", "False events per quiet hour")

DEFAULT_LEFT_OUT = "Default, source left out"
CALIBRATED_LEFT_OUT = "Default, source left out, then calibrated"
PAPER_LEFT_OUT = "Paper, source left out"
PAPER_PER_ROOM = "Paper, per room, on the first half of each stretch"


@dataclass
class SourceTally:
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


class MotionFigures(NamedTuple):
    """Error rates over all sources, the first two in percent. None where there is nothing to count."""

    false: float | None
    missed: float | None
    false_events_per_hour: float | None


class MotionResult:
    """One method's errors. At each whole second the newest verdict counts, and null counts as no motion."""

    def __init__(self) -> None:
        self.sources: defaultdict[str, SourceTally] = defaultdict(SourceTally)

    def add(self, model: MotionModel, segments: Sequence[LabelledSegment], sensitivity: int = 0) -> None:
        for same_link in grouped(segments, lambda segment: id(segment.timeline)).values():
            timed = list(detect(same_link[0].timeline, model, sensitivity))
            times = [row.time for row in timed]
            for segment in same_link:
                seconds = range(math.ceil(max(0, segment.row.start)), math.floor(segment.end) + 1)
                newest = [
                    timed[max(0, bisect.bisect(times, second + 1e-4) - 1)].verdict for second in seconds
                ]
                seen = [(bool(it.motion), -math.inf if it.score is None else it.score) for it in newest]
                tally = self.sources[segment.row.source]
                (tally.moving if segment.row.moving else tally.quiet).extend(seen)
                if not segment.row.moving:
                    flags = itertools.pairwise([False, *(flag for flag, _ in seen)])
                    tally.false_events += sum(now and not before for before, now in flags)

    @property
    def figures(self) -> MotionFigures:
        """Average the two shares over sources, so that a long one cannot hide a short one."""
        tallies = self.sources.values()
        false = [share for tally in tallies if (share := tally.false) is not None]
        missed = [share for tally in tallies if (share := tally.missed) is not None]
        hours = sum(len(tally.quiet) for tally in tallies) / 3600
        events = sum(tally.false_events for tally in tallies) / hours if hours else None
        return MotionFigures(fmean(false) if false else None, fmean(missed) if missed else None, events)


class MotionEvaluation:
    """Scores every method on the same segments. `results` holds them by the name that users see."""

    def __init__(self, segments: Sequence[LabelledSegment], model: MotionModel | None = None) -> None:
        self.segments = segments
        results: defaultdict[str, MotionResult] = defaultdict(MotionResult)
        sources = grouped(segments, lambda segment: segment.row.source)
        learnable = segments if len(sources) > 1 else []
        samples, paper_samples = draw(learnable, Method.DEFAULT), draw(learnable, Method.PAPER)
        for source, left_out in progress(list(sources.items()), "Leaving out each source"):
            with suppress(DeclinedError):  # the others are too few to learn from
                default = train(examples_of(samples, without=source))
                paper = train_paper(examples_of(paper_samples, without=source))
                results[DEFAULT_LEFT_OUT].add(default, left_out)
                _add_calibrated(results[CALIBRATED_LEFT_OUT], default, left_out)
                results[PAPER_LEFT_OUT].add(paper, left_out)
        for room in progress(rooms_of(segments), "Training in each room"):
            first, second = zip(*map(_halves, room), strict=True)
            with suppress(DeclinedError):
                if paper_for_room := learn(first, Method.PAPER, None).model:
                    results[PAPER_PER_ROOM].add(paper_for_room, second)
        results["Built-in model"].add(MotionModel(), segments)
        _add_calibrated(results["Built-in model, calibrated"], MotionModel(), segments)
        if model:
            results["The given model"].add(model, segments)
        self.results = dict(results)

    def rows(self) -> list[tuple[Cell, ...]]:
        return [(method, *result.figures) for method, result in self.results.items()]

    def summary(self) -> str:
        return text_table(MOTION_COLUMNS, self.rows())

    def json_lines(self) -> Iterator[str]:
        for method, result in self.results.items():
            sources = {name: {"false": it.false, "missed": it.missed} for name, it in result.sources.items()}
            yield json.dumps({"method": method, **result.figures._asdict(), "sources": sources})


def rooms_of(segments: Sequence[LabelledSegment]) -> list[list[LabelledSegment]]:
    return list(grouped(segments, lambda segment: f"{segment.row.source}\n{segment.row.room}").values())


def _add_calibrated(result: MotionResult, model: MotionModel, segments: Sequence[LabelledSegment]) -> None:
    """Calibrate on the start of each room's first quiet stretch. A refusal leaves the model as it was."""
    for room in rooms_of(segments):
        calibrated = None
        if quiet := next((segment for segment in room if not segment.row.moving), None):
            with suppress(DeclinedError):
                calibrated, _ = calibrate(model, [_until(quiet, quiet.row.start + CALIBRATION_SECONDS)])
        result.add(calibrated or model, room)


def _halves(segment: LabelledSegment) -> tuple[LabelledSegment, LabelledSegment]:
    middle = (segment.row.start + segment.end) / 2
    first = replace(segment, row=segment.row._replace(end=middle), inside=_until(segment, middle))
    return first, replace(segment, row=segment.row._replace(start=middle + 1))  # no window is in both


def _until(segment: LabelledSegment, time: float) -> list[Features]:
    return [features for features in segment.inside if features.time <= time]

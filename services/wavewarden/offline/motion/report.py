"""The HTML report of `motion evaluate`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from wavewarden.offline.motion.corpus import LabelledSegment
from wavewarden.offline.motion.evaluate import MOTION_COLUMNS, MotionEvaluation, rooms_of
from wavewarden.offline.motion.studies import Errors, antennas_of, errors, roc
from wavewarden.offline.report import HtmlReport, progress

_STUDIED_SECONDS = (0.1, 0.25, 0.5, 1, 2, 3)  # these three ranges lie around the published values
_STUDIED_CS = (0.05, 0.2, 0.8, 3, 10, 50)
_STUDIED_GAMMAS = (0.5, 2, 5, 20, 50, 200)


def write_report(evaluation: MotionEvaluation, title: str, path: Path) -> None:
    report = HtmlReport(title)
    report.text(
        "At each whole second of a stretch the newest verdict counts, and no verdict counts as no motion. "
        "False is the share of quiet seconds flagged, and missed the share of moving seconds not flagged, "
        "each averaged over sources. Leaving a source out needs at least two in the manifest. "
        "The built-in model's rows mean little for the public recordings that it was trained on."
    )
    report.table(MOTION_COLUMNS, evaluation.rows())
    _roc(report, evaluation)
    report.heading("By source")
    for method, result in evaluation.results.items():
        rows = [
            (source or "all", it.false, it.missed, it.false_events, len(it.quiet), len(it.moving))
            for source, it in result.sources.items()
        ]
        report.text(method)
        report.table(("Source", "False %", "Missed %", "False events", "Quiet s", "Moving s"), rows)
    _studies(report, rooms_of(evaluation.segments))
    report.save(path)


def _roc(report: HtmlReport, evaluation: MotionEvaluation) -> None:
    report.heading("ROC")
    caption = "Each method's score as its threshold varies, before motion is held through pauses."
    with report.plot(caption, "False %", "Detected %") as axes:
        for method, result in evaluation.results.items():
            same_scores = method.endswith("calibrated")  # calibration moves only the threshold
            if not same_scores and (curve := roc(list(result.sources.values()))):
                axes.plot(*curve, label=method.replace(", ", ",\n"))


def _studies(report: HtmlReport, rooms: Sequence[Sequence[LabelledSegment]]) -> None:
    report.heading("The paper's studies")
    report.text("Wi-Alarm as published, learnt from the first half of each room and scored on the second.")
    several = [room for room in rooms if antennas_of(room) > 1] or rooms
    antennas = {str(number): number for number in range(min(map(antennas_of, several)))} | {"averaged": None}
    studies: dict[str, Mapping[str, Callable[[], Errors | None]]] = {
        "Window size in seconds": {f"{it:g}": partial(errors, rooms, seconds=it) for it in _STUDIED_SECONDS},
        "Antenna": {name: partial(errors, several, antenna=it) for name, it in antennas.items()},
        "C": {f"{it:g}": partial(errors, rooms, c=it) for it in _STUDIED_CS},
        "Gamma": {f"{it:g}": partial(errors, rooms, gamma=it) for it in _STUDIED_GAMMAS},
    }
    for name in progress(list(studies), "Repeating the paper's studies"):
        points = {setting: found for setting, trial in studies[name].items() if (found := trial())}
        if not points:
            report.text(f"{name}: no room has enough of both empty and moving recordings.")
            continue
        with report.plot(f"{name}, with the other settings as published.", name, "%") as axes:
            for label, shares in zip(("False", "Missed"), zip(*points.values(), strict=True), strict=True):
                axes.plot(list(points), shares, "o" if name == "Antenna" else "o-", label=label)
            axes.set_ylim(bottom=0)

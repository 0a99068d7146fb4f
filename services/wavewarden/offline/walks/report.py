"""Results as a table for the terminal, as JSON lines, and as a report with the paper's two figures."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from wavewarden.offline.report import Cell, HtmlReport
from wavewarden.offline.walks.scores import TRIAL_POINTS, WalkResult

_WALK_HEADINGS = ("", "Walks", "Identified %", "Days", "With a stranger alert", "Visits caught %")


def json_lines(results: Mapping[str, WalkResult]) -> Iterator[str]:
    keys = ("name", "walks", "identified", "days", "false_days", "caught")
    for name, result in results.items():
        confusion = {
            label: {answer or "unknown": count for answer, count in row.items()}
            for label, row in result.confusion.items()
        }
        figures = dict(zip(keys, _row(name, result), strict=True))
        yield json.dumps({**figures, "error_by_point": result.errors, "confusion": confusion})


def write_report(path: Path, title: str, method: str, results: Mapping[str, WalkResult]) -> None:
    report = HtmlReport(title)
    report.text(method)
    report.table(*overview(results))
    for name, result in results.items():
        report.heading(name)
        if result.trials:
            _plot_errors(report, result)
            _plot_confusion(report, result)
        else:
            report.text(f"There is no labelled walk of {TRIAL_POINTS} points to score.")
    report.save(path)


def _row(name: str, result: WalkResult) -> list[Cell]:
    return [name, len(result.trials), result.identified, result.days, result.false_days, result.caught]


def overview(results: Mapping[str, WalkResult]) -> tuple[list[str], list[list[Cell]]]:
    """The headings and rows of the table of results, without its empty columns."""
    rows = [_row(name, result) for name, result in results.items()]
    filled = [at for at in range(len(_WALK_HEADINGS)) if any(row[at] is not None for row in rows)]
    return [_WALK_HEADINGS[at] for at in filled], [[row[at] for at in filled] for row in rows]


def _plot_errors(report: HtmlReport, result: WalkResult) -> None:
    points = range(1, TRIAL_POINTS + 1)
    with report.plot("The error at each point of a walk.", "WalkPoint", "Wrong or unknown, %") as axes:
        for label, errors in result.errors.items():
            axes.plot(points, errors, marker="o", label=label, clip_on=False)
        axes.set(xticks=points, ylim=(0, 100))


def _plot_confusion(report: HtmlReport, result: WalkResult) -> None:
    confusion = result.confusion
    answers = [answer or "unknown" for answer in next(iter(confusion.values()))]
    counts = [list(row.values()) for row in confusion.values()]
    shares = [[count / sum(row) for count in row] for row in counts]
    with report.plot("The confusion matrix at the last point, in walks.", "Guess", "Truth") as axes:
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(answers)), answers, rotation=20, ha="right")
        axes.set_yticks(range(len(confusion)), list(confusion))
        axes.grid(visible=False)
        for y, row in enumerate(counts):
            for x, count in enumerate(row):
                colour = "white" if shares[y][x] > 0.5 else "black"
                axes.text(x, y, str(count), ha="center", va="center", color=colour)

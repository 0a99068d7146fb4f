"""The plots of a tag's report: its mold, and the learnt table beside the observed ones."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np

from wavewarden.mold_detector import methods
from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.tracks import Floats, heard, row_shares
from wavewarden.offline.report import HtmlReport
from wavewarden.offline.tags.evaluate import TagResult, observe
from wavewarden.offline.tags.learn import Models
from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden_schemas.messages.tags import TagMold

_MOST_VIEWS, _MOST_DOTS = 6, 1000  # plots of the mold, and samples in each; they keep the page small


def write(path: Path, models: Models, read: Callable[[str], Iterable[RssiFile]] | None = None) -> None:
    """Save a report of every model, beside the recordings that `read` gives for its tag."""
    page = HtmlReport("Tags")
    for tag, model in models.items():
        observed = observe((it for it in read(tag) if it.names), tag, model) if read else None
        draw(page, tag, model, {"the recordings": observed} if observed else {})
    page.save(path)


def draw(report: HtmlReport, tag: str, model: methods.Model, outcomes: Mapping[str, TagResult]) -> None:
    """Plot a model. `outcomes` are named for whose recordings they are."""
    mold = methods.mold_view("tag", model)
    report.heading(f"The mold of {tag}")
    report.text("Each box is a cell that the owner has been in, seen along two of the receivers.")
    if isinstance(model, DefaultModel):
        report.text(
            "Dots are single seconds. The verdict rests on 20 s means, and discounts a shift that all "
            "receivers share, so a dot outside the boxes need not be unusual."
        )
    strongest = np.max([cell.high for cell in mold.cells], axis=0)
    chosen = sorted(np.argsort(-strongest)[: 2 * _MOST_VIEWS].tolist())
    for across, up in itertools.zip_longest(chosen[::2], chosen[1::2], fillvalue=chosen[0]):
        _view(report, mold, across, up, outcomes)

    report.heading("The transition tables")
    learnt = np.array(mold.table)
    _table(report, "Learnt", mold, learnt)
    for name, outcome in outcomes.items():
        observed = row_shares(outcome.transitions)
        difference = np.abs(learnt - observed).sum()
        caption = f"Observed for {name}; the differences from the learnt one sum to {difference:.2f}"
        _table(report, caption, mold, observed)

    if outcomes:
        report.heading("Anomalies")
        with report.plot("How unusual each minute was; the threshold is 1", "anomaly", "verdicts") as axes:
            axes.hist([it.anomalies for it in outcomes.values()], 30, histtype="step", label=list(outcomes))
            axes.axvline(1, color="black", linestyle="--")


def _view(report: HtmlReport, mold: TagMold, across: int, up: int, outcomes: Mapping[str, TagResult]) -> None:
    x, y = mold.receivers[across], mold.receivers[up]
    with report.plot(f"The mold at {x} and {y}", f"{x}, dBm", f"{y}, dBm") as axes:
        low, high = np.array([cell.low for cell in mold.cells]), np.array([cell.high for cell in mold.cells])
        (left, bottom), (width, height) = low.T[[across, up]], np.maximum(high - low, 0.5).T[[across, up]]
        axes.bar(left, height, width, bottom, align="edge", color="grey", alpha=0.35, label="mold")
        axes.use_sticky_edges = False
        for name, outcome in outcomes.items():
            samples = np.concatenate(outcome.samples)
            dots = np.fmax(samples[heard(samples)], mold.floor)[:: len(samples) // _MOST_DOTS + 1]
            axes.plot(dots[:, across], dots[:, up], ".", markersize=4, label=name)


def _table(report: HtmlReport, caption: str, mold: TagMold, shares: Floats) -> None:
    with report.plot(caption, "to", "from") as axes:
        # Staying put dominates every row, so a square root keeps the moves visible.
        axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1.6, aspect="auto")
        axes.grid(visible=False)
        rows = range(len(mold.states))
        axes.set_yticks(rows, [f"{state} ({row + 1})" for row, state in enumerate(mold.states)])
        axes.set_xticks(rows, [str(row + 1) for row in rows])
        for row, column in np.argwhere(shares >= 0.005) if len(rows) <= 15 else ():
            axes.text(column, row, f"{shares[row, column]:.2f}", ha="center", va="center", fontsize=8)

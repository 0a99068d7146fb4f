"""Choosing between the default method and the paper's."""

from datetime import tzinfo

from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.default_scorer import DefaultScorer
from wavewarden.mold_detector.paper import NOT_HEARD, PaperModel, PaperScorer
from wavewarden.mold_detector.profiles import FLOOR
from wavewarden.mold_detector.stored import StoredDefault, StoredPaper
from wavewarden.mold_detector.tracks import row_shares
from wavewarden_schemas.config.tags import Method, Paper
from wavewarden_schemas.messages.tags import Cell, TagMold

Model = DefaultModel | PaperModel
Judge = DefaultScorer | PaperScorer

_DRAWN_CELLS = 200
_MARGIN = 2  # dB; the default method has no hard edge, and a cell of one sample would have no size


def blank(method: Method, parameters: Paper, zone: tzinfo | None) -> Model:
    return PaperModel(parameters) if method == "paper" else DefaultModel(zone)


def restore(stored: StoredDefault | StoredPaper, zone: tzinfo | None) -> Model:
    return PaperModel(stored.parameters, stored) if stored.method == "paper" else DefaultModel(zone, stored)


def scorer_for(model: Model, moved: str | None = None, *, starts_still: bool = False) -> Judge:
    """It judges by the model as it is now. The model must be usable."""
    if isinstance(model, PaperModel):
        return PaperScorer(model)
    return DefaultScorer(model, moved, starts_still=starts_still)


def picture(tag: str, model: Model) -> TagMold:
    """The mold and the transition table, for drawing."""
    if isinstance(model, PaperModel):
        floor = NOT_HEARD
        boxes = [(box.low, box.high, box.count) for box in model.mold()]
        states = [" ".join(f"{step * model.parameters.psi:g}" for step in key) for key in model.states()]
    else:
        floor, states = FLOOR, model.receivers
        mold = model.mold
        boxes = list(zip(mold.lows - _MARGIN, mold.highs + _MARGIN, mold.counts, strict=True))
    total = sum(count for *_, count in boxes)
    cells = [
        Cell(low=low.round(1).tolist(), high=high.round(1).tolist(), share=round(count / total, 5))
        for low, high, count in sorted(boxes, key=lambda box: -box[2])[:_DRAWN_CELLS]
    ]
    table = row_shares(model.transitions()).round(3).tolist()
    return TagMold(tag=tag, receivers=model.receivers, floor=floor, cells=cells, states=states, table=table)

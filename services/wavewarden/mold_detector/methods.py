"""Choosing between the default method and the paper's."""

from datetime import tzinfo

from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.default_scorer import DefaultScorer
from wavewarden.mold_detector.paper import Box, PaperModel, PaperScorer
from wavewarden.mold_detector.profiles import FLOOR_DBM
from wavewarden.mold_detector.stored import StoredDefault, StoredPaper
from wavewarden.mold_detector.tracks import row_shares
from wavewarden_schemas.config.tags import Paper
from wavewarden_schemas.messages.tags import Cell, TagMold
from wavewarden_schemas.method import Method

Model = DefaultModel | PaperModel
Scorer = DefaultScorer | PaperScorer

_DRAWN_CELLS = 200  # keeps the retained message small
_CELL_MARGIN_DB = 2  # the default method has no hard edge, and a cell of one sample would have no size


def blank(method: Method, parameters: Paper, tz: tzinfo | None) -> Model:
    return PaperModel(parameters) if method == Method.PAPER else DefaultModel(tz)


def restore(stored: StoredDefault | StoredPaper, tz: tzinfo | None) -> Model:
    return PaperModel(stored.parameters, stored) if stored.method == "paper" else DefaultModel(tz, stored)


def scorer_for(model: Model, moved: str | None = None, *, starts_still: bool = False) -> Scorer:
    """A scorer for the model as it is now. The model must be usable."""
    if isinstance(model, PaperModel):
        return PaperScorer(model)
    return DefaultScorer(model, moved, starts_still=starts_still)


def mold_view(tag: str, model: Model) -> TagMold:
    """The mold and the transition table, for drawing."""
    if isinstance(model, PaperModel):
        boxes = model.mold()
        states = [" ".join(f"{step * model.parameters.psi:g}" for step in key) for key in model.states()]
    else:
        mold, states = model.mold, model.receivers
        boxes = list(map(Box, mold.lows - _CELL_MARGIN_DB, mold.highs + _CELL_MARGIN_DB, mold.counts))
    total = sum(box.size for box in boxes)
    cells = [
        Cell(low=low.round(1).tolist(), high=high.round(1).tolist(), share=round(count / total, 5))
        for low, high, count in sorted(boxes, key=lambda box: -box.size)[:_DRAWN_CELLS]
    ]
    names, table = model.receivers, row_shares(model.transitions()).round(3).tolist()
    return TagMold(tag=tag, receivers=names, floor=FLOOR_DBM, cells=cells, states=states, table=table)

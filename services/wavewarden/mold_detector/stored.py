"""The files: a model from `tag learn`, and what mold-detector keeps of each tag."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from wavewarden.storage.files import StoredModel
from wavewarden_schemas.config.tags import Paper
from wavewarden_schemas.messages.tags import MAX_RECEIVERS, Rssi

MAX_CELLS = 500
MAX_KINDS = 20_000
SHIFT_BINS = 100

Receivers = Annotated[list[str], Field(max_length=MAX_RECEIVERS)]


def _require_shape(rows: list[list[int]], height: int, width: int) -> None:
    if len(rows) != height or any(len(row) != width for row in rows):
        raise ValueError("a table does not fit the receivers")


class StoredBox(StoredModel):
    low: list[Rssi]
    high: list[Rssi]
    count: PositiveFloat


class StoredCell(StoredBox):
    centre: list[Rssi]
    born: float


class StoredDefault(StoredModel):
    method: Literal["default"] = "default"
    receivers: Receivers
    seconds: NonNegativeInt
    joined: dict[str, NonNegativeInt]
    """How many seconds had been learnt when each receiver was first seen."""
    radius: PositiveFloat
    cells: Annotated[list[StoredCell], Field(max_length=MAX_CELLS)]
    shifts: Annotated[list[NonNegativeInt], Field(min_length=SHIFT_BINS, max_length=SHIFT_BINS)]
    """A histogram of how far each minute lay from the cells of earlier days."""
    transitions: list[list[NonNegativeInt]]
    """Moves from each receiver's place to each other's."""
    visits: list[list[NonNegativeInt]]
    """By hour, on how many days the tag was at each place."""
    days: Annotated[list[NonNegativeInt], Field(min_length=24, max_length=24)]
    """By hour, on how many days the tag was at any place."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        width = len(self.receivers)
        _require_shape(self.transitions, width, width)
        _require_shape(self.visits, 24, width)
        if any(len(side) != width for cell in self.cells for side in (cell.low, cell.high, cell.centre)):
            raise ValueError("a cell does not fit the receivers")
        return self


class StoredPaper(StoredModel):
    method: Literal["paper"] = "paper"
    receivers: Receivers
    seconds: NonNegativeInt
    parameters: Paper
    boxes: Annotated[list[StoredBox], Field(max_length=MAX_KINDS)]
    """The bounds of the samples that share both a rounded tuple and a cell."""
    moves: list[tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]]
    """From one box, to another, how often."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if any(len(side) != len(self.receivers) for box in self.boxes for side in (box.low, box.high)):
            raise ValueError("a box does not fit the receivers")
        if any(max(move[:2]) >= len(self.boxes) for move in self.moves):
            raise ValueError("a move names no box")
        return self


StoredTagModel = Annotated[StoredDefault | StoredPaper, Field(discriminator="method")]


class ModelFile(StoredModel):
    format: Literal["wavewarden-tag-model"]
    version: Literal[1]
    tags: Annotated[dict[str, StoredTagModel], Field(min_length=1)]


class Enrolment(StoredModel):
    began: float | None = None
    """Unix seconds. None until the tag is first heard."""
    seconds: NonNegativeFloat = 0
    """In how many seconds since then it was heard."""


class StoredTrack(StoredModel):
    start: int
    receivers: Receivers
    levels: list[list[Rssi | None]]
    """By second and receiver."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if any(len(row) != len(self.receivers) for row in self.levels):
            raise ValueError("a second does not fit the receivers")
        return self


class TagFile(StoredModel):
    format: Literal["wavewarden-tag"]
    version: Literal[1]
    model: StoredTagModel
    enrolment: Enrolment | None
    moved: str | None
    """The receiver that seems to have been moved."""
    origin: str | None
    """A digest of the configured model that this grew from."""
    spell: list[StoredTrack] = []
    """The last unusual spell, for "that was me"."""

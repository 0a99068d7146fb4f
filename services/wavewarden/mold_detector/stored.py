"""The files: a model from `tag learn`, and what mold-detector keeps of each tag."""

from collections.abc import Iterable, Sized
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from wavewarden.storage.files import StoredModel
from wavewarden_schemas.config.base import TimeZoneName
from wavewarden_schemas.config.tags import Paper
from wavewarden_schemas.messages.tags import MAX_RECEIVERS, Rssi

MAX_CELLS, MAX_KINDS = 500, 20_000  # the default's cells and the paper's boxes; they bound time and memory
SHIFT_BINS = 100  # over distances from 0 to 1

ReceiverNames = Annotated[list[str], Field(max_length=MAX_RECEIVERS)]


def _require_width(what: str, rows: Iterable[Sized], receivers: Sized) -> None:
    if any(len(row) != len(receivers) for row in rows):
        raise ValueError(f"{what} does not fit the receivers")


class StoredBox(StoredModel):
    """The bounds of some samples in dBm, by receiver, and how many they are."""

    low: list[Rssi]
    high: list[Rssi]
    count: PositiveFloat


class StoredCell(StoredBox):
    """A cell of the default mold, with the Unix times of its first and last step."""

    centre: list[Rssi]
    born: float
    last: float | None = None


class StoredDefault(StoredModel):
    """A `DefaultModel`, as it is saved."""

    method: Literal["default"] = "default"
    receivers: ReceiverNames
    seconds: NonNegativeInt
    joined: dict[str, NonNegativeInt]
    """How many seconds had been learnt when each receiver was first seen."""
    timezone: TimeZoneName | None = None
    """The zone of its hours. A model that names none follows the home's."""
    radius: PositiveFloat
    cells: Annotated[list[StoredCell], Field(max_length=MAX_CELLS)]
    shifts: Annotated[list[NonNegativeInt], Field(min_length=SHIFT_BINS, max_length=SHIFT_BINS)]
    """A histogram of how far each minute lay from the cells of earlier days."""
    transitions: list[list[NonNegativeInt]]
    """Moves from each receiver's place to each other's."""
    visits: Annotated[list[list[NonNegativeInt]], Field(min_length=24, max_length=24)]
    """By hour, on how many days the tag was at each place."""
    days: Annotated[list[NonNegativeInt], Field(min_length=24, max_length=24)]
    """By hour, on how many days the tag was at any place."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        _require_width("a table", [self.transitions, *self.transitions, *self.visits], self.receivers)
        sides = (side for cell in self.cells for side in (cell.low, cell.high, cell.centre))
        _require_width("a cell", sides, self.receivers)
        return self


class StoredPaper(StoredModel):
    """A `PaperModel`, as it is saved."""

    method: Literal["paper"] = "paper"
    receivers: ReceiverNames
    seconds: NonNegativeInt
    parameters: Paper
    boxes: Annotated[list[StoredBox], Field(max_length=MAX_KINDS)]
    """The bounds of the samples that share both a rounded tuple and a cell."""
    moves: list[tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]]
    """From one box, to another, how often."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        _require_width("a box", (side for box in self.boxes for side in (box.low, box.high)), self.receivers)
        if any(max(move[:2]) >= len(self.boxes) for move in self.moves):
            raise ValueError("a move names no box")
        return self


StoredTagModel = Annotated[StoredDefault | StoredPaper, Field(discriminator="method")]


class ModelFile(StoredModel):
    """The file that `tag learn` writes: a model for each tag."""

    format: Literal["wavewarden-tag-model"]
    version: Literal[1]
    tags: Annotated[dict[str, StoredTagModel], Field(min_length=1)]


class Enrolment(StoredModel):
    """How far a live enrolment has come."""

    began: float | None = None
    """Unix seconds. None until the tag is first heard."""
    seconds: NonNegativeFloat = 0
    """In how many seconds since then it was heard."""


class StoredTrack(StoredModel):
    """A `Track`, as it is saved: dBm by second and receiver."""

    start: int
    receivers: ReceiverNames
    levels: list[list[Rssi | None]]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        _require_width("a second", self.levels, self.receivers)
        return self


class TagFile(StoredModel):
    """The file in which mold-detector keeps one tag's learning."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    format: Literal["wavewarden-tag"]
    version: Literal[1]
    model: StoredTagModel
    enrolment: Enrolment | None
    moved: str | None
    """The receiver that seems to have been moved."""
    origin: str | None
    """A digest of the configured model that this grew from."""
    anomalies: list[StoredTrack] = Field(default=[], validation_alias="spell", serialization_alias="spell")
    """The last unusual period, for "that was me"."""

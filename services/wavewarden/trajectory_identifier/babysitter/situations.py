"""The paper's baby-sitter supervision: two tracks, classified into situations that the user has taught."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wavewarden.storage.files import StoredModel
from wavewarden.trajectory_identifier.som import LabelledMap
from wavewarden.trajectory_identifier.trace import FadingTrace

POINTS = 10
"""A live situation is judged, and taught, on this many points."""

_CELL_METRES = 1.5
_LEAST_LIKENESS = 0.5
_LAYERS = 4  # the room and the cell of each of two people


class TrackPosition(NamedTuple):
    room: str | None = None
    point: tuple[float, float] | None = None

    @property
    def cell(self) -> str | None:
        return ",".join(str(math.floor(part / _CELL_METRES)) for part in self.point) if self.point else None

    @property
    def name(self) -> str | None:
        return self.room or self.cell


Pair = tuple[TrackPosition, TrackPosition]
"""The carer and the child at one moment."""


class Example(StoredModel):
    situation: str
    pairs: list[Pair]


class Situations(StoredModel):
    format: Literal["wavewarden-situations"] = "wavewarden-situations"
    version: Literal[1] = 1
    examples: list[Example] = []
    places: list[str] = []
    map: LabelledMap | None = None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.map and len(self.map.units[0]) != _LAYERS * len(self.places):
            raise ValueError("its map does not fit its places")
        return self

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        if not examples:
            return cls()
        places = sorted(
            {mark for example in examples for pair in example.pairs for mark in _marks(pair) if mark}
        )
        traces = [trace for example in examples for trace in _traces(example.pairs, places)]
        labels = [example.situation for example in examples for _ in example.pairs]
        return cls(examples=list(examples), places=places, map=LabelledMap.learn(np.array(traces), labels))

    @property
    def names(self) -> list[str]:
        return self.map.labels if self.map else []

    def guesses(self, pairs: Sequence[Pair]) -> list[tuple[str | None, float | None]]:
        """The situation and its confidence at each point. There is none for tracks unlike all examples."""
        labelled = self.map
        return [
            labelled.guess(trace)
            if labelled and labelled.likeness(trace) >= _LEAST_LIKENESS
            else (None, None)
            for trace in _traces(pairs, self.places)
        ]


def _marks(pair: Pair) -> list[str | None]:
    """Tags give rooms and trackers give points. Marking both lets an example of one kind serve the other."""
    return [mark for place in pair for mark in (place.room, place.cell)]


def _traces(pairs: Sequence[Pair], places: Sequence[str]) -> Iterator[NDArray[np.float64]]:
    cells: dict[str | None, int] = {name: cell for cell, name in enumerate(places)}
    layers = [FadingTrace(len(places)) for _ in range(_LAYERS)]
    for pair in pairs:
        yield np.concatenate(
            [layer.step(cells.get(mark)) for layer, mark in zip(layers, _marks(pair), strict=True)]
        )

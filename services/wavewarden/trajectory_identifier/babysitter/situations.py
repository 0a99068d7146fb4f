"""The paper's baby-sitter supervision: two tracks, classified into situations that the user has taught."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from wavewarden.arrays import Floats
from wavewarden.storage.files import StoredModel
from wavewarden.trajectory_identifier.som import LabelledMap
from wavewarden.trajectory_identifier.trace import FadingTrace

SITUATION_POINTS = 10  # a live situation is judged and taught on this many points, as in the paper
_CELL_METRES = 1.5  # by judgement, the side of a grid cell
_LEAST_LIKENESS = 0.5  # by judgement, the cosine below which tracks are unlike every example
_LAYERS = 4  # the room and the cell of each of two people


class TrackPosition(NamedTuple):
    """Where one person is: a room, a point on the floor plan, both or neither."""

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


class SituationExample(StoredModel):
    """Two tracks that a user has named."""

    situation: str
    pairs: list[Pair]


class Situations(StoredModel):
    """The stored examples, and the map that was learnt from them."""

    format: Literal["wavewarden-situations"] = "wavewarden-situations"
    version: Literal[1] = 1
    examples: list[SituationExample] = []
    places: list[str] = []
    map: LabelledMap | None = None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.map and len(self.map.units[0]) != _LAYERS * len(self.places):
            raise ValueError("its map does not fit its places")
        return self

    @classmethod
    def learn(cls, examples: Sequence[SituationExample]) -> Self:
        if not examples:
            return cls()
        places = sorted({mark for it in examples for pair in it.pairs for mark in _marks(pair) if mark})
        traces = [trace for example in examples for trace in _traces(example.pairs, places)]
        labels = [example.situation for example in examples for _ in example.pairs]
        return cls(examples=list(examples), places=places, map=LabelledMap.learn(np.array(traces), labels))

    @property
    def names(self) -> list[str]:
        return self.map.labels if self.map else []

    def guesses(self, pairs: Sequence[Pair]) -> list[tuple[str | None, float | None]]:
        """The situation and its confidence at each point. There is none for tracks unlike all examples."""
        som = self.map
        return [
            som.guess(trace) if som and som.likeness(trace) >= _LEAST_LIKENESS else (None, None)
            for trace in _traces(pairs, self.places)
        ]


def _marks(pair: Pair) -> list[str | None]:
    """Each one's room and cell. Tags give rooms and trackers points, and an example must serve both."""
    return [mark for place in pair for mark in (place.room, place.cell)]


def _traces(pairs: Sequence[Pair], places: Sequence[str]) -> Iterator[Floats]:
    cells: dict[str | None, int] = {name: cell for cell, name in enumerate(places)}
    layers = [FadingTrace(len(places)) for _ in range(_LAYERS)]
    for pair in pairs:
        yield np.concatenate(
            [layer.step(cells.get(mark)) for layer, mark in zip(layers, _marks(pair), strict=True)]
        )

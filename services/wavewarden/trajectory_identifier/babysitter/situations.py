"""The paper's baby-sitter supervision: two tracks, classified into situations that the user has taught."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from wavewarden.arrays import Floats
from wavewarden.storage.files import StoredModel
from wavewarden.trajectory_identifier.som import LabelledMap
from wavewarden.trajectory_identifier.trace import FadingTrace

SITUATION_POINTS = 10  # a live situation is judged and taught on this many points, as in the paper
_CELL_METRES = 1.5  # by judgement, the side of a grid cell
_LEAST_LIKENESS = 0.6  # a cosine, which a track falls under at its second point in another room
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
        traces = [_known(trace) for example in examples for trace in _traces(example.pairs, places)]
        labels = [example.situation for example in examples for _ in example.pairs]
        return cls(examples=list(examples), places=places, map=LabelledMap.learn(np.array(traces), labels))

    @property
    def names(self) -> list[str]:
        return self.map.labels if self.map else []

    def guesses(self, pairs: Sequence[Pair]) -> list[tuple[str | None, float | None]]:
        """The situation and its confidence at each point. There is none unless both tracks fit an example."""
        return [self._guess(trace) for trace in _traces(pairs, self.places)]

    def _guess(self, trace: Floats) -> tuple[str | None, float | None]:
        """The confidence is how well the worse track fits, less the share of any situation just as like."""
        if not self.map:
            return None, None
        fits = {name: _fit(trace, examples) for name, examples in self._example_traces.items()}
        fits = {name: fit for name, fit in fits.items() if fit >= _LEAST_LIKENESS}
        if trace[1::2].any():  # positions tell apart situations in the same rooms, as the paper's map does
            name, share = self.map.guess(_known(trace))
        else:
            name = max(fits, key=fits.__getitem__, default=None)
            share = fits[name] / sum(fits.values()) if name else 0
        return (name, round(share * fits[name], 3)) if name in fits else (None, None)

    @cached_property
    def _example_traces(self) -> dict[str, Floats]:
        traces: dict[str, list[Floats]] = defaultdict(list)
        for example in self.examples:
            traces[example.situation] += _traces(example.pairs, self.places)
        return {name: np.array(found) for name, found in traces.items()}


def _fit(trace: Floats, examples: Floats) -> float:
    """The best cosine that both tracks reach with one point of an example, each by its rooms or its cells."""
    sizes = np.linalg.norm(examples, axis=2) * np.linalg.norm(trace, axis=1)
    cosines = (examples * trace).sum(axis=2) / np.maximum(sizes, 1e-9)
    return float(cosines.reshape(len(examples), 2, 2).max(axis=2).min(axis=1).max())


def _known(trace: Floats) -> Floats:
    """A trace as the map takes it: in one row, and without the places that were never taught."""
    return trace[:, :-1].ravel()


def _marks(pair: Pair) -> list[str | None]:
    """Each one's room and cell. Tags give rooms and trackers points, and an example must serve both."""
    return [mark for place in pair for mark in (place.room, place.cell)]


def _traces(pairs: Sequence[Pair], places: Sequence[str]) -> Iterator[Floats]:
    """The layers at each point. Their last column stands for every place that was never taught."""
    cells = {name: cell for cell, name in enumerate(places)}
    layers = [FadingTrace(len(places) + 1) for _ in range(_LAYERS)]
    for pair in pairs:
        marks = (cells.get(mark, len(places)) if mark else None for mark in _marks(pair))
        yield np.array([layer.step(mark) for layer, mark in zip(layers, marks, strict=True)])

"""The household's habits, and how much evidence against them makes a stranger."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from wavewarden.runtime.storage import Stored
from wavewarden.trajectory_identifier.clues import NOWHERE, PACES, Clue, ClueFinder, Kind
from wavewarden.trajectory_identifier.odds import Odds
from wavewarden.trajectory_identifier.visit import SENSOR_LIMIT, Visit
from wavewarden.trajectory_identifier.walks import Point

MIN_DAYS = 3
"""With fewer, nothing can be said about what is unusual."""

_DAYS_PER_FALSE_ALERT = 12
_LOWEST_THRESHOLD = SENSOR_LIMIT + 1
_FOLDS = 8
_STEP_SECONDS = 10.0
_LEAST_STEPS, _LEAST_SHARE = 3, 0.08

Stream = Sequence[tuple[Point, int]]
"""The points of one recording, each with its sensor's number."""


class Habits(Stored):
    neighbours: list[list[int]]
    """For each sensor, those that a walker can set off next."""
    counts: dict[Kind, list[list[int]]]
    """Each clue's key, and then how often it was seen."""
    threshold: float = Field(ge=_LOWEST_THRESHOLD)

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        sensors = range(len(self.neighbours))
        ranges = {
            "place": (range(24), sensors),
            "route": (range(NOWHERE, len(sensors)), sensors, sensors),
            "pace": (sensors, sensors, range(PACES)),
            "company": (sensors, sensors),
        }
        for kind, rows in self.counts.items():
            for row in rows:
                if not all(
                    part in legal for part, legal in zip(row, (*ranges[kind], range(2**53)), strict=True)
                ):
                    raise ValueError(f"a {kind} count is out of range")
        for sensor, others in enumerate(self.neighbours):
            if not all(other in sensors and sensor in self.neighbours[other] for other in others):
                raise ValueError("neighbours must be mutual")
        return self

    @cached_property
    def odds(self) -> Odds:
        counts = {Clue(kind, tuple(row[:-1])): row[-1] for kind, rows in self.counts.items() for row in rows}
        return Odds(counts, self.neighbours)

    @classmethod
    def learn(cls, streams: Sequence[Stream], sensors: int, places: Mapping[int, Sequence[float]]) -> Self:
        neighbours = _neighbours(streams, sensors, places)
        found = []
        for stream in streams:
            finder = ClueFinder(neighbours)
            found.append([finder.find(point, sensor) for point, sensor in stream])
        counts: dict[Kind, list[list[int]]] = defaultdict(list)
        for (kind, key), count in Counter(clue for part in found for clues in part for clue in clues).items():
            counts[kind].append([*key, count])
        threshold = _threshold(_daily_peaks(streams, found, neighbours))
        return cls(neighbours=neighbours, counts=counts, threshold=round(threshold, 3))


def _neighbours(
    streams: Sequence[Stream], sensors: int, places: Mapping[int, Sequence[float]]
) -> list[list[int]]:
    """Sensors that often fire one after the other, and on a floor plan each sensor's two nearest."""
    steps = np.zeros((sensors, sensors))
    for stream in streams:
        for (before, start), (after, end) in itertools.pairwise(stream):
            if start != end and after.time - before.time < _STEP_SECONDS:
                steps[start, end] += 1
    steps = steps + steps.T
    near = (steps >= _LEAST_STEPS) & (steps > _LEAST_SHARE * steps.sum(axis=1, keepdims=True))
    for sensor, place in places.items():
        others = sorted(
            (math.dist(place, there), other) for other, there in places.items() if other != sensor
        )
        near[sensor, [other for _, other in others[:2]]] = True
    return [np.flatnonzero(row).tolist() for row in near | near.T]


def _daily_peaks(
    streams: Sequence[Stream], found: Sequence[Sequence[list[Clue]]], neighbours: list[list[int]]
) -> list[float]:
    """The most evidence that each day gives against habits learnt without it."""
    days = sorted({point.day for stream in streams for point, _ in stream})
    fold = {day: index % _FOLDS for index, day in enumerate(days)}
    counts: list[Counter[Clue]] = [Counter() for _ in days[:_FOLDS]]
    for stream, part in zip(streams, found, strict=True):
        for (point, _), clues in zip(stream, part, strict=True):
            counts[fold[point.day]].update(clues)
    total = sum(counts, Counter[Clue]())
    odds = [Odds(total - own, neighbours) for own in counts]
    peaks = dict.fromkeys(days, 0.0)
    for stream, part in zip(streams, found, strict=True):
        visit = Visit()
        for (point, sensor), clues in zip(stream, part, strict=True):
            evidence = visit.add(point.time, sensor, clues, odds[fold[point.day]])
            peaks[point.day] = max(peaks[point.day], evidence)
    return list(peaks.values())


def _threshold(peaks: list[float]) -> float:
    """The level that the household reaches on one day in twelve."""
    if len(peaks) >= _DAYS_PER_FALSE_ALERT:
        level = float(np.quantile(peaks, 1 - 1 / _DAYS_PER_FALSE_ALERT))
    else:  # the highest of n such peaks grows as the logarithm of n
        level = max(peaks) * math.log1p(_DAYS_PER_FALSE_ALERT) / math.log1p(len(peaks))
    return max(level, _LOWEST_THRESHOLD)

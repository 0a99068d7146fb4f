"""The household's habits, and how much evidence against them makes a stranger."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from wavewarden.storage.files import StoredModel
from wavewarden.trajectory_identifier.likelihood import LikelihoodRatios
from wavewarden.trajectory_identifier.observations import NOWHERE, PACES, Kind, Observation, ObservationFinder
from wavewarden.trajectory_identifier.stranger_score import StrangerScore
from wavewarden.trajectory_identifier.walks import Point

MIN_DAYS = 3
"""With fewer, nothing can be said about what is unusual."""

_DAYS_PER_FALSE_ALERT = 12
_LOWEST_THRESHOLD, _LOWEST_SENSOR_LIMIT = 5.0, 4.0
_FOLDS = 8
_STEP_SECONDS = 10.0
_LEAST_STEPS, _LEAST_SHARE = 3, 0.08

Stream = Sequence[tuple[Point, int]]
"""The points of one recording, each with its sensor's number."""
_Clues = Sequence[list[Observation]]


class Habits(StoredModel):
    neighbours: list[list[int]]
    """For each sensor, those that a walker can set off next."""
    counts: dict[Kind, list[list[int]]]
    """Each clue's key, and then how often it was seen."""
    threshold: float = Field(ge=_LOWEST_THRESHOLD)
    sensor_limit: float = Field(ge=_LOWEST_SENSOR_LIMIT)
    """The most that one sensor can add. It is under the threshold, so a faulty sensor raises no alert."""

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
    def odds(self) -> LikelihoodRatios:
        counts = {
            Observation(kind, tuple(row[:-1])): row[-1] for kind, rows in self.counts.items() for row in rows
        }
        return LikelihoodRatios(counts, self.neighbours)

    @classmethod
    def learn(cls, streams: Sequence[Stream], sensors: int, places: Mapping[int, Sequence[float]]) -> Self:
        neighbours = _neighbours(streams, sensors, places)
        found = []
        for stream in streams:
            finder = ObservationFinder(neighbours)
            found.append([finder.find(point, sensor) for point, sensor in stream])
        counts: dict[Kind, list[list[int]]] = defaultdict(list)
        for (kind, key), count in Counter(clue for part in found for clues in part for clue in clues).items():
            counts[kind].append([*key, count])
        odds = _odds_without_each_day(streams, found, neighbours)
        rough = _threshold(streams, found, odds, _LOWEST_SENSOR_LIMIT)
        limit = max(rough / 2, _LOWEST_SENSOR_LIMIT)
        threshold = max(_threshold(streams, found, odds, limit), rough)
        return cls(neighbours=neighbours, counts=counts, threshold=threshold, sensor_limit=limit)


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


def _odds_without_each_day(
    streams: Sequence[Stream], found: Sequence[_Clues], neighbours: list[list[int]]
) -> dict[int, LikelihoodRatios]:
    days = sorted({point.day for stream in streams for point, _ in stream})
    fold = {day: index % _FOLDS for index, day in enumerate(days)}
    counts: list[Counter[Observation]] = [Counter() for _ in days[:_FOLDS]]
    for stream, part in zip(streams, found, strict=True):
        for (point, _), clues in zip(stream, part, strict=True):
            counts[fold[point.day]].update(clues)
    total = sum(counts, Counter[Observation]())
    odds = [LikelihoodRatios(total - own, neighbours) for own in counts]
    return {day: odds[fold[day]] for day in days}


def _threshold(
    streams: Sequence[Stream],
    found: Sequence[_Clues],
    odds: Mapping[int, LikelihoodRatios],
    sensor_limit: float,
) -> float:
    """The evidence that the household itself gives on one day in twelve."""
    peaks = dict.fromkeys(odds, 0.0)
    for stream, part in zip(streams, found, strict=True):
        visit = StrangerScore(sensor_limit)
        for (point, sensor), clues in zip(stream, part, strict=True):
            peaks[point.day] = max(peaks[point.day], visit.add(point.time, sensor, clues, odds[point.day]))
    if len(peaks) >= _DAYS_PER_FALSE_ALERT:
        # numpy's usual rule leans to the middle of a few peaks, so new days would pass it too often.
        level = float(np.quantile(list(peaks.values()), 1 - 1 / _DAYS_PER_FALSE_ALERT, method="hazen"))
    else:  # the highest of n such peaks grows as the logarithm of n
        level = max(peaks.values()) * math.log1p(_DAYS_PER_FALSE_ALERT) / math.log1p(len(peaks))
    return max(level, _LOWEST_THRESHOLD)

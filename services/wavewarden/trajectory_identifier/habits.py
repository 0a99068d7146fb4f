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
from wavewarden.trajectory_identifier.likelihood import LikelihoodRatios, StrangerScore
from wavewarden.trajectory_identifier.observations import NOWHERE, PACES, Kind, Observation, ObservationFinder
from wavewarden.trajectory_identifier.walks import WalkPoint

# Set by judgement, and checked on the Kyoto training days with benchmarks/walks_validation.py.
MIN_DAYS = 3  # with fewer, nothing can be said about what is unusual
_DAYS_PER_FALSE_ALERT = 12  # what the threshold aims at
_LOWEST_THRESHOLD, _LOWEST_SENSOR_LIMIT = 5.0, 4.0  # natural logarithms of a likelihood ratio
_DAY_FOLDS = 8  # each day is judged by the days of the other folds
_NEIGHBOUR_SECONDS = 10.0  # two sensors that fire this close together make a step
_LEAST_STEPS, _LEAST_SHARE = 3, 0.08  # neighbours have this many steps, and this share of either one's

Stream = Sequence[tuple[WalkPoint, int]]
"""The points of one recording, each with its sensor's number."""
_Observed = Sequence[Sequence[tuple[WalkPoint, int, list[Observation]]]]


class Habits(StoredModel):
    """Where, when and how the household walks, and the evidence that makes someone a stranger."""

    neighbours: list[list[int]]
    """For each sensor, those that a walker can set off next."""
    counts: dict[Kind, list[list[int]]]
    """Each observation's key, and then how often it was seen."""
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
            legal = (*ranges[kind], range(2**53))
            if not all(part in span for row in rows for part, span in zip(row, legal, strict=True)):
                raise ValueError(f"a {kind} count is out of range")
        for sensor, others in enumerate(self.neighbours):
            if not all(other in sensors and sensor in self.neighbours[other] for other in others):
                raise ValueError("neighbours must be mutual")
        return self

    @cached_property
    def ratios(self) -> LikelihoodRatios:
        counts = {
            Observation(kind, tuple(row[:-1])): row[-1] for kind, rows in self.counts.items() for row in rows
        }
        return LikelihoodRatios(counts, self.neighbours)

    @classmethod
    def learn(cls, streams: Sequence[Stream], sensors: int, places: Mapping[int, Sequence[float]]) -> Self:
        neighbours = _neighbours(streams, sensors, places)
        observed = []
        for stream in streams:
            finder = ObservationFinder(neighbours)
            observed.append([(point, sensor, finder.find(point, sensor)) for point, sensor in stream])
        totals = Counter(it for stream in observed for _, _, observations in stream for it in observations)
        counts: dict[Kind, list[list[int]]] = defaultdict(list)
        for (kind, key), count in totals.items():
            counts[kind].append([*key, count])
        ratios = _ratios_without_each_day(observed, neighbours)
        rough = _threshold(observed, ratios, _LOWEST_SENSOR_LIMIT)
        limit = max(rough / 2, _LOWEST_SENSOR_LIMIT)
        threshold = max(_threshold(observed, ratios, limit), rough)
        return cls(neighbours=neighbours, counts=counts, threshold=threshold, sensor_limit=limit)


def _neighbours(
    streams: Sequence[Stream], sensors: int, places: Mapping[int, Sequence[float]]
) -> list[list[int]]:
    """Sensors that often fire one after the other, and on a floor plan each sensor's two nearest."""
    steps = np.zeros((sensors, sensors))
    for stream in streams:
        for (before, start), (after, end) in itertools.pairwise(stream):
            if start != end and after.time - before.time < _NEIGHBOUR_SECONDS:
                steps[start, end] += 1
    steps = steps + steps.T
    near = (steps >= _LEAST_STEPS) & (steps > _LEAST_SHARE * steps.sum(axis=1, keepdims=True))
    for sensor, place in places.items():
        others = sorted((math.dist(place, at), other) for other, at in places.items() if other != sensor)
        near[sensor, [other for _, other in others[:2]]] = True
    return [np.flatnonzero(row).tolist() for row in near | near.T]


def _ratios_without_each_day(observed: _Observed, neighbours: list[list[int]]) -> dict[int, LikelihoodRatios]:
    days = sorted({point.day for stream in observed for point, _, _ in stream})
    fold = {day: index % _DAY_FOLDS for index, day in enumerate(days)}
    counts: list[Counter[Observation]] = [Counter() for _ in days[:_DAY_FOLDS]]
    for point, _, observations in itertools.chain(*observed):
        counts[fold[point.day]].update(observations)
    total = sum(counts, Counter[Observation]())
    ratios = [LikelihoodRatios(total - own, neighbours) for own in counts]
    return {day: ratios[fold[day]] for day in days}


def _threshold(observed: _Observed, ratios: Mapping[int, LikelihoodRatios], sensor_limit: float) -> float:
    """The evidence that the household itself gives on one day in twelve."""
    peaks = dict.fromkeys(ratios, 0.0)
    for stream in observed:
        score = StrangerScore(sensor_limit)
        for point, sensor, observations in stream:
            evidence = score.add(point.time, sensor, observations, ratios[point.day])
            peaks[point.day] = max(peaks[point.day], evidence)
    if len(peaks) >= _DAYS_PER_FALSE_ALERT:
        # numpy's usual rule leans to the middle of a few peaks, so new days would pass it too often.
        level = float(np.quantile(list(peaks.values()), 1 - 1 / _DAYS_PER_FALSE_ALERT, method="hazen"))
    else:  # the highest of n such peaks grows as the logarithm of n
        level = max(peaks.values()) * math.log1p(_DAYS_PER_FALSE_ALERT) / math.log1p(len(peaks))
    return max(level, _LOWEST_THRESHOLD)

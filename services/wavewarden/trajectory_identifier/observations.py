"""What a point tells about habits, with each walker followed separately from sensor to neighbour."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

from wavewarden.trajectory_identifier.walks import WalkPoint

NOWHERE = -1
"""Stands for the sensor before a walker's first."""
PACES = 7
"""Seconds from one sensor to the next fall in classes that double: under 0.5, under 1, and so on."""

# Set by judgement, and checked on the Kyoto training days with benchmarks/walks_validation.py.
_FOLLOW_SECONDS = 30.0  # a neighbour that fires this soon is the same walker
_COMPANY_SECONDS = 5.0  # a distant sensor that fires this soon is a second walker
_REPEAT_SECONDS = 200.0  # the same observation counts once in this time
_REMEMBERED_STEPS = 8  # how many points back a walker is looked for

Kind = Literal["place", "route", "pace", "company"]


class Observation(NamedTuple):
    """One fact about a point that can be compared with the habits."""

    kind: Kind
    key: tuple[int, ...]
    """place: hour, sensor. route: three sensors. pace: two sensors, class. company: two sensors."""


class _WalkerStep(NamedTuple):
    time: float
    sensor: int
    before: int


class ObservationFinder:
    """Turns one stream of points into observations."""

    def __init__(self, neighbours: Sequence[Sequence[int]]) -> None:
        self._near = [{sensor, *others} for sensor, others in enumerate(neighbours)]
        self._steps: deque[_WalkerStep] = deque(maxlen=_REMEMBERED_STEPS)
        self._last_seen: dict[tuple[object, ...], float] = {}

    def find(self, point: WalkPoint, sensor: int) -> list[Observation]:
        """The observations that are new: pacing up and down repeats one habit, and is not many."""
        time, near = point.time, self._near[sensor]
        recent = [step for step in reversed(self._steps) if 0 <= time - step.time < _FOLLOW_SECONDS]
        own = next((step for step in recent if step.sensor in near), None)
        observations = []
        if recent and recent[0] is not own and time - recent[0].time < _COMPANY_SECONDS:
            observations.append(Observation("company", tuple(sorted((recent[0].sensor, sensor)))))
        if own and own.sensor == sensor:
            self._steps.append(own._replace(time=time))
        else:
            self._steps.append(_WalkerStep(time, sensor, own.sensor if own else NOWHERE))
            observations.append(Observation("place", (int(point.hour), sensor)))
            if own:
                pace = min(max(math.frexp(max(time - own.time, 0.01))[1] + 1, 0), PACES - 1)
                observations.append(Observation("route", (own.before, own.sensor, sensor)))
                observations.append(Observation("pace", (own.sensor, sensor, pace)))
        return [observation for observation in observations if self._is_new(observation, time)]

    def _is_new(self, observation: Observation, time: float) -> bool:
        subject = (observation.kind, observation.key[:2]) if observation.kind == "pace" else observation
        if abs(time - self._last_seen.get(subject, -math.inf)) <= _REPEAT_SECONDS:
            return False
        self._last_seen[subject] = time
        return True

"""What a point tells about habits, with each walker followed separately from sensor to neighbour."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

from wavewarden.trajectory_identifier.walks import Point

NOWHERE = -1
"""Stands for the sensor before a walker's first."""
PACES = 7
"""Seconds from one sensor to the next fall in classes that double: under 0.5, under 1, and so on."""

_FOLLOW_SECONDS = 30.0
_TOGETHER_SECONDS = 5.0
_ECHO_SECONDS = 200.0
_REMEMBERED = 8

Kind = Literal["place", "route", "pace", "company"]


class Observation(NamedTuple):
    kind: Kind
    key: tuple[int, ...]
    """place: hour, sensor. route: three sensors. pace: two sensors, class. company: two sensors."""


class _Step(NamedTuple):
    time: float
    sensor: int
    before: int


class ObservationFinder:
    """Follows one stream of points."""

    def __init__(self, neighbours: Sequence[Sequence[int]]) -> None:
        self._near = [{sensor, *others} for sensor, others in enumerate(neighbours)]
        self._steps: deque[_Step] = deque(maxlen=_REMEMBERED)
        self._given: dict[tuple[object, ...], float] = {}

    def find(self, point: Point, sensor: int) -> list[Observation]:
        """The clues that are news: pacing up and down repeats one habit, and is not many."""
        time, near = point.time, self._near[sensor]
        recent = [step for step in reversed(self._steps) if 0 <= time - step.time < _FOLLOW_SECONDS]
        own = next((step for step in recent if step.sensor in near), None)
        clues = []
        if recent and recent[0] is not own and time - recent[0].time < _TOGETHER_SECONDS:
            clues.append(Observation("company", tuple(sorted((recent[0].sensor, sensor)))))
        if own and own.sensor == sensor:
            self._steps.append(own._replace(time=time))
        else:
            self._steps.append(_Step(time, sensor, own.sensor if own else NOWHERE))
            clues.append(Observation("place", (int(point.hour), sensor)))
            if own:
                pace = min(max(math.frexp(max(time - own.time, 0.01))[1] + 1, 0), PACES - 1)
                clues.append(Observation("route", (own.before, own.sensor, sensor)))
                clues.append(Observation("pace", (own.sensor, sensor, pace)))
        return [clue for clue in clues if self._is_news(clue, time)]

    def _is_news(self, clue: Observation, time: float) -> bool:
        subject = (clue.kind, clue.key[:2]) if clue.kind == "pace" else clue
        if abs(time - self._given.get(subject, -math.inf)) <= _ECHO_SECONDS:
            return False
        self._given[subject] = time
        return True

"""What the default method knows at a point: the paper's trace, what fired lately, the pace and the hour."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from wavewarden.trajectory_identifier.trace import FadingTrace
from wavewarden.trajectory_identifier.walks import Point

# An hour's memory tells whose bedroom or desk the walker left, and who is still at theirs.
_RECENCY_SECONDS = np.array([[60.0], [3600.0]])
_ACTIVITY_SECONDS = 600.0
_LONGEST_GAP = 300.0
_RECENT_POINTS = 10


def feature_count(sensors: int) -> int:
    return 8 * sensors + 8


class Context:
    """Follows one stream of points."""

    def __init__(self, sensors: int) -> None:
        self.trace = FadingTrace(sensors)
        self.length = 0
        """The points in this walk so far."""
        self._fired = np.full(sensors, -math.inf)
        self._activity = np.zeros(sensors)
        self._recent: deque[int] = deque(maxlen=_RECENT_POINTS)
        self._gaps: deque[float] = deque(maxlen=_RECENT_POINTS)
        self._walk = -1
        self._time = -math.inf
        self._hour = 0.0

    def add(self, point: Point, sensor: int) -> None:
        if point.walk != self._walk:
            self.trace, self.length = FadingTrace(len(self._fired)), 0
            self._recent.clear()
            self._gaps.clear()
        else:
            self._gaps.append(math.log1p(min(point.time - self._time, _LONGEST_GAP)))
        self.trace.step(sensor)
        self.length += 1
        self._recent.append(sensor)
        self._activity *= math.exp(-abs(point.time - self._time) / _ACTIVITY_SECONDS)
        self._activity[sensor] += 1
        self._fired[sensor] = point.time
        self._walk, self._time, self._hour = point.walk, point.time, point.hour

    @property
    def spread(self) -> int:
        """How many different sensors the last points hold: few for someone who sits."""
        return len(set(self._recent))

    def features(self) -> NDArray[np.float64]:
        """Each is of the order of 1, so that one penalty suits all."""
        angle = self._hour / 24 * math.tau
        gaps = self._gaps or [math.log1p(5)]
        ordered = sorted(gaps)
        pace = gaps[-1] / 3, sum(gaps) / len(gaps) / 2, ordered[len(gaps) // 2] / 2, ordered[0]
        clock = math.sin(angle), math.cos(angle), math.sin(2 * angle), math.cos(2 * angle)
        here, earlier = np.exp(-np.abs(self._time - self._fired) / _RECENCY_SECONDS)
        # One resident makes breakfast and the other dinner, so a place means more together with its hour.
        by_hour = (places * hand for places in (here, earlier / 2) for hand in clock[:2])
        activity = np.log1p(self._activity) / 3
        return np.concatenate([self.trace.values, here, earlier, *by_hour, activity, pace, clock])

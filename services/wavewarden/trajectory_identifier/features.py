"""What the default method knows at a point: the paper's trace, what fired lately, the pace and the hour."""

import math
from collections import deque

import numpy as np

from wavewarden.arrays import Floats
from wavewarden.trajectory_identifier.trace import FadingTrace
from wavewarden.trajectory_identifier.walks import WalkPoint

# Chosen by cross-validation on the Kyoto training days. An hour's memory tells whose desk the walker left.
_RECENCY_SECONDS = np.array([[60.0], [3600.0]])  # the time constants of the short and the long memory
_ACTIVITY_SECONDS = 600.0  # the time constant of each sensor's count of events
_LONGEST_GAP_SECONDS = 300.0  # a longer pause says no more about the pace
_RECENT_POINTS = 10  # the pace and the spread are taken over this many points


def feature_count(sensors: int) -> int:
    return 8 * sensors + 8


class WalkContext:
    """Remembers the recent past of one stream of points, and turns it into the classifier's features."""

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

    def add(self, point: WalkPoint, sensor: int) -> None:
        if point.walk != self._walk:
            self.trace, self.length = FadingTrace(len(self._fired)), 0
            self._recent.clear()
            self._gaps.clear()
        else:
            self._gaps.append(math.log1p(min(point.time - self._time, _LONGEST_GAP_SECONDS)))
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

    def features(self) -> Floats:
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

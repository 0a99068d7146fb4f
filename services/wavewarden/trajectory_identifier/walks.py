"""Cutting a stream of sensor events into walks."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

# Set by judgement, and checked on the Kyoto training days with benchmarks/walks_validation.py.
WALK_GAP_SECONDS = 120.0  # this much quiet ends a walk
_BOUNCE_SECONDS = 1.0  # a sensor that fires again this soon has bounced
_CHATTER_EVENTS, _CHATTER_SECONDS = 20, 60.0  # no person sets off one sensor this often
_DAY_STARTS = timedelta(hours=4)  # a late evening belongs to one day


class SensorEvent(NamedTuple):
    """A sensor going active."""

    time: float
    sensor: str
    person: str | None = None


class InferredEvent(SensorEvent):
    """Movement that a sensor shows by staying active. It has no person, since anyone may keep it so."""

    __slots__ = ()


class WalkRecording(NamedTuple):
    """Events in order of time."""

    events: Sequence[SensorEvent]
    drawn: bool = False
    """A drawing shows whose route it is, but not the household's hours or pace."""


class WalkPoint(NamedTuple):
    """An event that is a step of a walk."""

    time: float
    sensor: str
    walk: int
    hour: float
    """By the home's clock."""
    day: int


class WalkCutter:
    """Numbers the walks in one stream of events, and drops the events of faulty sensors."""

    def __init__(self, tz: tzinfo | None) -> None:
        self._tz = tz
        self._fired: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_CHATTER_EVENTS))
        self._walk = 0
        self._newest = -math.inf

    def update(self, time: float, sensor: str) -> WalkPoint | None:
        """The next point, or None if the sensor bounces or fires faster than a person makes it."""
        if time < self._newest:  # the clock was set back
            self._fired.clear()
            self._newest = -math.inf
        fired = self._fired[sensor]
        bounces = bool(fired) and time - fired[-1] < _BOUNCE_SECONDS
        chatters = len(fired) == _CHATTER_EVENTS and time - fired[0] < _CHATTER_SECONDS
        if not fired or time > fired[-1]:
            fired.append(time)
        if bounces or chatters:
            return None
        self._walk += time - self._newest > WALK_GAP_SECONDS
        self._newest = time
        return WalkPoint(time, sensor, self._walk, *hour_and_day(time, self._tz))

    def walking(self, now: float) -> bool:
        return 0 <= now - self._newest <= WALK_GAP_SECONDS


def local_time(time: float, tz: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(max(time, 0), UTC).astimezone(tz)


def hour_and_day(time: float, tz: tzinfo | None) -> tuple[float, int]:
    clock = local_time(time, tz)
    return clock.hour + clock.minute / 60, (clock - _DAY_STARTS).toordinal()

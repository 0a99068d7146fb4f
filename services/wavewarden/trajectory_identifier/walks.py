"""Cutting a stream of sensor events into walks."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

WALK_GAP_SECONDS = 120.0
"""This much quiet ends a walk."""

_BOUNCE_SECONDS = 1.0
_CHATTER_EVENTS, _CHATTER_SECONDS = 20, 60.0
_DAY_STARTS = timedelta(hours=4)  # a late evening belongs to one day


class SensorEvent(NamedTuple):
    """A sensor going active."""

    time: float
    sensor: str
    person: str | None = None


class WalkRecording(NamedTuple):
    """Events in order of time."""

    events: Sequence[SensorEvent]
    drawn: bool = False
    """A drawing shows whose route it is, but not the household's hours or pace."""


class Point(NamedTuple):
    """An event that is a step of a walk."""

    time: float
    sensor: str
    walk: int
    gap: float
    """Seconds since the point before, which may be in an earlier walk."""
    hour: float
    """By the home's clock."""
    day: int


class WalkCutter:
    def __init__(self, zone: tzinfo | None) -> None:
        self._zone = zone
        self._fired: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_CHATTER_EVENTS))
        self._walk = 0
        self._newest = -math.inf

    def take(self, time: float, sensor: str) -> Point | None:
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
        gap, self._newest = time - self._newest, time
        self._walk += gap > WALK_GAP_SECONDS
        return Point(time, sensor, self._walk, gap, *hour_and_day(time, self._zone))

    def walking(self, now: float) -> bool:
        return 0 <= now - self._newest <= WALK_GAP_SECONDS


def local_time(time: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(max(time, 0), UTC).astimezone(zone)


def hour_and_day(time: float, zone: tzinfo | None) -> tuple[float, int]:
    clock = local_time(time, zone)
    return clock.hour + clock.minute / 60, (clock - _DAY_STARTS).toordinal()

"""Reading movement from sensors that stay on while somebody moves, and for a hold time after."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from wavewarden.trajectory_identifier.walks import InferredEvent, SensorEvent

# Set by judgement, and checked on the Kyoto training days with benchmarks/walks_validation.py.
_RENEW_SECONDS = 45.0  # well inside the quiet that ends a walk
_SHORTEST_HOLD = 15.0  # seconds; a door is sometimes shut sooner, and a holding sensor never clears sooner
_FEWEST_CLEARS = 3  # with fewer, a door that stood open would pass for a sensor that holds
_STUCK_SECONDS = 3600.0  # a sensor that is on for longer has lost its "clear"


class HeldActivity:
    """Adds the events that a holding sensor cannot send: that the walker is still there, or is back.

    A sensor that is on has seen movement within its hold time, which is learnt as the shortest
    that it was ever on. Files do not say which sensors see motion, so there a long hold tells it.
    """

    def __init__(self, motion_sensors: Collection[str] | None = None) -> None:
        self._motion_sensors = motion_sensors
        self._on: dict[str, SensorEvent] = {}
        self._holds: dict[str, float] = {}
        self._clears = Counter[str]()
        self._latest = SensorEvent(-math.inf, "")

    def take_over(self, before: "HeldActivity", sensors: Collection[str]) -> None:
        """Keep what is known of these sensors, after a change of settings."""
        self._on = {name: event for name, event in before._on.items() if name in sensors}
        self._holds = {name: hold for name, hold in before._holds.items() if name in sensors}
        self._latest = before._latest

    def update(self, event: SensorEvent, *, active: bool | None) -> Iterator[SensorEvent]:
        """Take a sensor's change to active, inactive or unknown, and yield the events that it amounts to."""
        if active:
            self._on[event.sensor] = self._latest = event
            yield event
        elif (began := self._on.pop(event.sensor, None)) and active is not None:
            lasted = event.time - began.time
            self._holds[event.sensor] = min(self._holds.get(event.sensor, math.inf), lasted)
            self._clears[event.sensor] += 1
            # If the walker's room has cleared while another is still active, they have gone back there.
            if event.sensor == self._latest.sensor and lasted >= _SHORTEST_HOLD:
                yield from self._renew(event.time, moved_after=began.time)

    def until(self, time: float) -> Iterator[SensorEvent]:
        """The events that say that movement has gone on, up to this time."""
        while (due := self._latest.time + _RENEW_SECONDS) <= time:
            latest = self._latest
            yield from self._renew(due, moved_after=-math.inf)
            if self._latest is latest:
                self._latest = SensorEvent(math.inf, "")

    def _renew(self, time: float, moved_after: float) -> Iterator[SensorEvent]:
        """An event at the sensor that must have seen movement last."""
        moved = {
            sensor: max(event.time, time - self._holds.get(sensor, 0))
            for sensor, event in self._on.items()
            if self._sees_motion(sensor) and time - event.time < _STUCK_SECONDS
        }
        sensor = max(moved, key=lambda it: (moved[it], it == self._latest.sensor), default=None)
        if sensor and moved[sensor] >= moved_after:
            self._latest = InferredEvent(time, sensor)
            yield self._latest

    def _sees_motion(self, sensor: str) -> bool:
        if self._motion_sensors is None:
            return self._clears[sensor] >= _FEWEST_CLEARS and self._holds[sensor] >= _SHORTEST_HOLD
        return sensor in self._motion_sensors


def walk_events(changes: Iterable[tuple[SensorEvent, bool | None]]) -> Iterator[SensorEvent]:
    """The events of a recording, from each sensor's changes to on, off or unknown in order of time."""
    activity = HeldActivity()
    for event, active in changes:
        yield from activity.until(event.time)
        yield from activity.update(event, active=active)

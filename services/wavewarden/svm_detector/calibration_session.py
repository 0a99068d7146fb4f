"""The timed steps of one calibration, and the windows that each of them recorded."""

import math
from dataclasses import dataclass, field

from wavewarden.errors import DeclinedError
from wavewarden_schemas.messages.motion import Calibrate, Features

_PACES = ("slowly", "at a normal pace", "fast")


@dataclass
class _Step:
    instruction: str
    seconds: float
    records: bool = True
    windows: list[Features] = field(default_factory=list)


class CalibrationSession:
    """Tells users what to do, and records each step. It ends by the clock, even if no data comes."""

    def __init__(self, request: Calibrate, now: float) -> None:
        self._started = now
        self._steps = [
            _Step("leave the room", request.delay, records=False),
            _Step("keep the room empty", request.seconds),
        ]
        if request.action == "guided":
            self._steps.append(_Step("come back and start walking", request.delay, records=False))
            self._steps += [_Step(f"walk about {pace}", request.seconds) for pace in _PACES]
        self._seconds = sum(step.seconds for step in self._steps)

    def add(self, features: Features, now: float) -> None:
        step, _ = self._step_at(now)
        if step and step.records:
            step.windows.append(features)

    def progress(self, now: float) -> float:
        return min(1, (now - self._started) / self._seconds)

    def instruction(self, now: float) -> str | None:
        """What to do now. None once all is recorded."""
        step, left = self._step_at(now)
        return f"{step.instruction} ({math.ceil(left)} s)" if step else None

    def runs(self) -> list[list[Features]]:
        """The empty room's windows, and then each walk's."""
        runs = [step.windows for step in self._steps if step.records]
        if not all(runs):
            raise DeclinedError("no data arrived")
        if len({features.transmitter for run in runs for features in run}) > 1:
            raise DeclinedError("the transmitter changed on the way; try again")
        return runs

    def _step_at(self, now: float) -> tuple[_Step | None, float]:
        left = self._started - now
        for step in self._steps:
            if (left := left + step.seconds) > 0:
                return step, left
        return None, 0

"""What a link learns of its own quiet: how low its score and its strength lie while nobody moves."""

import math
from collections import deque

from wavewarden.storage.files import StoredModel

# Chosen on the recordings of docs/accuracy/motion.md; the last three, on simulated input alone.
_AVERAGING_SECONDS = 1.5  # so that one low window is no floor, but a walker's pause is
_WARM_UP_SECONDS = 3.0  # of windows, before their lowest means anything
_RECENT_SECONDS = 30.0  # longer than a burst of walking, and shorter than motion needs to sound a siren
CALM_SECONDS = 60.0  # without motion, before anything is learnt for good
_RISING_SECONDS = 1800.0  # the time constant with which the learnt level rises, which makes a link deafer
_FALLING_SECONDS = 60.0  # and the one with which it falls


class QuietFloor(StoredModel):
    """The levels of a quiet link, as they are kept across restarts."""

    score: float
    strength: float
    """The feature of that name, which is the logarithm of how much the channel changes."""


class Floor:
    """Follows the quiet level of one measure.

    The recent level is the lowest that the measure has lately been, so it needs no empty room: the
    pauses of a walker will do. The learnt level is the average of that over calm times. The higher of
    the two counts, so neither a restless spell nor an unusually calm one turns noise into motion.
    """

    def __init__(self, learnt: float | None, highest_start: float = math.inf) -> None:
        self.learnt = self.level = learnt
        self.recent: float | None = None
        self._highest_start = highest_start
        self._seconds = self._average = 0.0
        self._lows: deque[tuple[float, float]] = deque()  # times and averages, both ascending

    def update(self, value: float, step: float, calm: bool) -> None:
        """Take the measure after another `step` seconds. It is `calm` after `CALM_SECONDS` without motion."""
        seconds = self._seconds = self._seconds + step
        if step > 0:
            self._average += (value - self._average) * step / min(seconds, _AVERAGING_SECONDS)
        if seconds < _AVERAGING_SECONDS:
            return
        lows, learnt = self._lows, self.learnt
        while lows and lows[-1][1] >= self._average:
            lows.pop()
        lows.append((seconds, self._average))
        while lows[0][0] <= seconds - _RECENT_SECONDS:
            lows.popleft()
        if seconds < _WARM_UP_SECONDS:
            return
        recent = self.recent = lows[0][1]
        if learnt is None:
            learnt = min(recent, self._highest_start) if calm else None
        elif recent < learnt:
            learnt += (recent - learnt) * step / _FALLING_SECONDS
        elif calm:
            learnt += (recent - learnt) * step / _RISING_SECONDS
        self.learnt, self.level = learnt, recent if learnt is None else max(recent, learnt)

"""Telling a tag that is carried from one that lies still, so that drift around it raises nothing."""

import math

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR
from wavewarden.mold_detector.tracks import STEP_SECONDS, Floats, heard

CARRIED_SECONDS = 180
"""A tag counts as carried for this long after it last changed place."""

_SHIFT_DB = 6.0
_NOISE_MARGIN = 3.5  # standard errors
_RESTLESS_DB = 4.2


def shifts(rows: Floats) -> Floats:
    """Each receiver's change from the first third of the seconds to the last. Above 1 it is real."""
    levels = np.fmax(rows[heard(rows)], FLOOR)
    third = max(len(levels) // 3, 1)
    ends = np.stack([levels[:third], levels[-third:]])
    readings = 1 + np.count_nonzero(np.diff(ends, axis=1), axis=1)  # a held level is not a new reading
    error = np.sqrt((ends.var(axis=1) / np.maximum(readings - 1, 1)).sum(axis=0))
    before, after = ends.mean(axis=1)
    return np.asarray(np.abs(after - before) / np.maximum(_SHIFT_DB, _NOISE_MARGIN * error))


class Stillness:
    def __init__(self) -> None:
        self._first_seen: int | None = None
        self._last: tuple[int, Floats] | None = None
        self._last_moved = -math.inf

    def carried(self, time: int, rows: Floats) -> bool:
        """Call it at every step at which the tag is heard, with the last minute or so."""
        rows = span = rows[heard(rows)]
        if self._last and time - self._last[0] != STEP_SECONDS:  # is it where it was before the silence?
            span = np.concatenate([self._last[1][-len(rows) :], rows])
        self._last = time, rows
        if self._first_seen is None:
            self._first_seen = time
        # One receiver alone changes when a door shuts or it is moved itself.
        audible = int(np.count_nonzero((span > FLOOR).any(axis=0)))
        if np.count_nonzero(shifts(span) > 1) >= (2 if audible > 1 else 1):
            self._last_moved = time
        elif 0 <= time - self._first_seen < CARRIED_SECONDS and _flutters(rows):
            self._last_moved = max(self._last_moved, self._first_seen)  # how it came here is unknown
        return 0 <= time - self._last_moved <= CARRIED_SECONDS


def _flutters(rows: Floats) -> bool:
    levels = np.fmax(rows, FLOOR)
    return bool(levels[:, levels.mean(axis=0).argmax()].std() > _RESTLESS_DB)

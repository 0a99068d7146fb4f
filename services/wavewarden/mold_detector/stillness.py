"""Telling a tag that is carried from one that lies still, so that drift around it raises nothing."""

import math

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR
from wavewarden.mold_detector.tracks import STEP_SECONDS, Floats, heard

_CARRIED_SECONDS = 180  # a tag counts as carried for this long after it last changed place
_SHIFT_DB = 4.0
_NOISE_MARGINS = (3.7, 1.4)  # standard errors, for the two receivers that change most
_NOISE_READINGS = 40  # a minute of a slow scanner has too few to tell its noise by
_FLUTTER_DB = 4.2


class Stillness:
    def __init__(self, width: int) -> None:
        self._squares, self._readings = np.zeros(width), np.zeros(width)
        self._first_seen: int | None = None
        self._last: tuple[int, Floats] | None = None
        self._last_moved = -math.inf

    def carried(self, time: int, rows: Floats) -> bool:
        """Call it at every step at which the tag is heard, with the last minute or so."""
        levels = span = np.fmax(rows[heard(rows)], FLOOR)
        if self._last and time - self._last[0] != STEP_SECONDS:  # is it where it was before the silence?
            span = np.concatenate([self._last[1][-len(levels) :], levels])
        self._note_noise(levels[-STEP_SECONDS - 1 :] if self._last else levels)
        self._last = time, levels
        if self._first_seen is None:
            self._first_seen = time
        if self._changed_place(span):
            self._last_moved = time
        elif 0 <= time - self._first_seen < _CARRIED_SECONDS and _flutters(levels):
            self._last_moved = max(self._last_moved, self._first_seen)  # how it came here is unknown
        return 0 <= time - self._last_moved <= _CARRIED_SECONDS

    def _note_noise(self, levels: Floats) -> None:
        jumps = np.diff(levels, axis=0)
        kept = _NOISE_READINGS / np.maximum(self._readings, _NOISE_READINGS)
        self._squares = kept * self._squares + np.square(jumps).sum(axis=0) / 2
        self._readings = kept * self._readings + np.count_nonzero(jumps, axis=0)

    def _changed_place(self, levels: Floats) -> bool:
        """Whether the last third of the seconds differs from the first by more than noise would."""
        third = max(len(levels) // 3, 1)
        ends = np.stack([levels[:third], levels[-third:]])
        before, after = ends.mean(axis=1)
        readings = 1 + np.count_nonzero(np.diff(ends, axis=1), axis=1)  # a held level is not a new reading
        readings = np.where(ends.max(axis=1) > FLOOR, readings, readings.max(axis=0))
        error = np.sqrt(self._squares / np.maximum(self._readings, 1) * (1 / readings).sum(axis=0))
        shifts = np.abs(after - before)
        *_, second, first = np.sort(np.append((shifts > _SHIFT_DB) * shifts / np.maximum(error, 0.1), 0))
        # One receiver alone changes when a door shuts or it is moved itself.
        alone = np.count_nonzero(levels.max(axis=0) > FLOOR) == 1
        return bool(first > _NOISE_MARGINS[0] and (second > _NOISE_MARGINS[1] or alone))


def _flutters(levels: Floats) -> bool:
    return bool(levels[:, levels.mean(axis=0).argmax()].std() > _FLUTTER_DB)

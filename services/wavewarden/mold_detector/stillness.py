"""Telling a tag that is carried from one that lies still, so that drift around it raises nothing.

A carried tag changes place, or sways more than a still one's noise could. Only the loudest few
receivers have a say: among many faint ones, some always seem to change.
"""

import math
from collections import deque

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR_DBM
from wavewarden.mold_detector.tracks import VERDICT_SECONDS, Flags, Floats, heard

# Chosen on the recordings of docs/accuracy/tags.md for a carried tag, and in simulation for a still one.
_CARRIED_SECONDS = 300  # after it last changed place; wearers in the recordings sit still for that long
_HELD_SECONDS = 30  # the longest that rssi-collector lets a reading stand
_LOUDEST = 4  # receivers that have a say
_SHIFT_DB = 4.0  # the least change within a minute that counts
_NOISE_MARGINS = (3.7, 1.4)  # standard errors, for the two receivers that change most
_NOISE_READINGS = 40  # a minute of a slow scanner has too few to tell its noise by
_FIRST_NOISE_DB, _FIRST_READINGS = 4.0, 4.0  # what is assumed until it is measured
_REGULAR_READINGS = 4  # with fewer at one end of a minute, silence at the other may be chance
_SWAY_DB = 3.7  # under half of a still tag's jumps reach this, even at 5 dB of noise
_SWAY_JUMPS = 90  # the latest jumps, over which sway is counted
_FLUTTER_DB, _SLOW_FLUTTER_DB = 4.2, 2.5  # standard deviations of a carried tag's loudest level
_SLOW_RATIO = 1.25  # times the noise, from which the lower of those two is enough


class CarryDetector:
    """Tells whether a tag is being carried, from how its levels shift and sway."""

    def __init__(self, width: int, *, starts_still: bool) -> None:
        """Unless it `starts_still`, a tag that flutters when first heard is taken to be carried."""
        self._starts_still = starts_still
        self._readings = np.full(width, _FIRST_READINGS)
        self._squares = self._readings * _FIRST_NOISE_DB**2
        self._sway = _Sway(width)
        self._first_seen: int | None = None
        self._last_time: int | None = None
        self._last_levels = np.empty((0, width))
        self._last_moved = -math.inf
        self._still_from = -math.inf

    def assume_still(self, time: int) -> None:
        """Forget how it moved up to this time. Only readings that are all later can show it carried."""
        self._still_from, self._last_moved, self._starts_still = time, -math.inf, True
        self._forget_levels()

    def carried(self, time: int, rows: Floats) -> bool:
        """Call it at every step at which the tag is heard, with the last minute or so."""
        levels = span = np.maximum(rows[heard(rows)], FLOOR_DBM)
        if self._last_time not in (None, time - VERDICT_SECONDS):  # is it where it was before the silence?
            span = np.concatenate([self._last_levels[-len(levels) :], levels])
            self._sway = _Sway(rows.shape[1])
        self._note_noise(levels[-VERDICT_SECONDS - 1 :] if self._last_time is not None else levels)
        self._sway.note(rows, _loudest(_means(levels)))
        self._last_time, self._last_levels = time, levels
        if 0 <= time - self._still_from <= len(rows) + _HELD_SECONDS:
            self._forget_levels()
            return False
        if self._first_seen is None:
            self._first_seen = time
        just_met = not self._starts_still and 0 <= time - self._first_seen < _CARRIED_SECONDS
        if self._changed_place(span):
            self._last_moved = time
        elif just_met and _flutters(levels):
            self._last_moved = max(self._last_moved, self._first_seen)
        return 0 <= time - self._last_moved <= _CARRIED_SECONDS or self._sway.is_marked()

    def _forget_levels(self) -> None:
        self._last_levels, self._sway = self._last_levels[:0], _Sway(len(self._readings))

    def _note_noise(self, levels: Floats) -> None:
        jumps = np.nan_to_num(np.diff(levels, axis=0))
        kept = _NOISE_READINGS / np.maximum(self._readings, _NOISE_READINGS)
        self._squares = kept * self._squares + np.square(jumps).sum(axis=0) / 2
        self._readings = kept * self._readings + np.count_nonzero(jumps, axis=0)

    def _changed_place(self, levels: Floats) -> bool:
        """Whether the last third of the seconds differs from the first by more than noise would."""
        third = max(len(levels) // 3, 1)
        ends = levels[:third], levels[-third:]
        before, after = (_means(end) for end in ends)
        readings = np.array([_fresh(end).sum(axis=0) for end in ends])
        telling = readings.all(axis=0) | (readings.max(axis=0) >= _REGULAR_READINGS)
        readings = np.maximum(np.where(readings, readings, readings.max(axis=0)), 1)
        error = np.sqrt(self._squares / self._readings * (1 / readings).sum(axis=0))
        shifts = np.abs(after - before) * (telling & _loudest(np.maximum(before, after)))
        changes = (shifts > _SHIFT_DB) * shifts / np.maximum(error, 0.1)
        # Receivers that only fall silent, or only come back, may have lost their power or their network.
        lost, gained = ((changes > 0) & np.isnan(end).all(axis=0) for end in reversed(ends))
        first = (changes if lost.any() and gained.any() else changes[~(lost | gained)]).max(initial=0)
        second = np.sort(np.append(changes, 0))[-2]
        # One receiver alone changes when a door shuts or it is moved itself.
        alone = np.count_nonzero((levels > FLOOR_DBM).any(axis=0)) == 1
        return bool(first > _NOISE_MARGINS[0] and (second > _NOISE_MARGINS[1] or alone))


class _Sway:
    """How often the loudest receivers' levels have jumped from one step to the next, of late."""

    def __init__(self, width: int) -> None:
        self._levels, self._readings = np.zeros(width), np.zeros(width)
        self._large: deque[bool] = deque(maxlen=_SWAY_JUMPS)

    def note(self, rows: Floats, loudest: Flags) -> None:
        fresh = _fresh(rows[-VERDICT_SECONDS - 1 :])[1:]
        readings = fresh.sum(axis=0)
        levels = np.where(fresh, rows[-VERDICT_SECONDS:], 0).sum(axis=0) / np.maximum(readings, 1)
        both = loudest & (readings > 0) & (self._readings > 0)
        # Averaging shrinks noise but not sway, so each jump is scaled to the noise of a single reading.
        jumps = np.abs(levels - self._levels)[both] / np.sqrt(1 / readings[both] + 1 / self._readings[both])
        self._large.extend((jumps > _SWAY_DB).tolist())
        self._levels = np.where(readings, levels, self._levels)
        self._readings = np.where(readings, readings, self._readings)

    def is_marked(self) -> bool:
        """Whether over half were large, by two standard errors."""
        return sum(self._large) > len(self._large) / 2 + math.sqrt(len(self._large))


def _fresh(levels: Floats) -> Flags:
    """The new readings. A level that is merely held is none."""
    return np.asarray(~np.isnan(levels) & (np.diff(levels, axis=0, prepend=np.nan) != 0))


def _means(levels: Floats) -> Floats:
    """Over the seconds in which each receiver hears the tag, so that a lost reading is no change."""
    seconds = np.count_nonzero(~np.isnan(levels), axis=0)
    return np.asarray(FLOOR_DBM + np.nansum(levels - FLOOR_DBM, axis=0) / np.maximum(seconds, 1))


def _loudest(levels: Floats) -> Flags:
    return np.asarray(levels >= np.sort(levels)[-_LOUDEST:][0])


def _flutters(levels: Floats) -> bool:
    """Whether the loudest receiver varies much, or less but too slowly for noise."""
    loudest = levels[:, np.fmax(levels, FLOOR_DBM).mean(axis=0).argmax()]
    readings = loudest[_fresh(loudest)]
    if len(readings) < _NOISE_READINGS:
        return len(readings) > 1 and bool(readings.std() > _FLUTTER_DB)
    noise = np.diff(readings).std() / math.sqrt(2)
    return bool(readings.std() > np.clip(_SLOW_RATIO * noise, _SLOW_FLUTTER_DB, _FLUTTER_DB))

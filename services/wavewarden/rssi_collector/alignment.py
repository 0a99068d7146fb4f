"""From one tag's scattered readings to a tuple for each second, at any mix of reading rates."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

PACE_SECONDS = 60  # how far back a receiver's pace is measured

# A level stands until the receiver has missed this many of its usual turns, within these bounds,
# which cover scanners from several readings a second to one in ten seconds.
_MISSED_TURNS = 3
_LEVEL_HOLD = (6, 30)  # seconds


class Readings(NamedTuple):
    """Some readings of one tag: the second, the receiver's column and the dBm of each."""

    seconds: NDArray[Any]
    columns: NDArray[Any]
    rssi: NDArray[Any]

    def select(self, which: NDArray[Any]) -> "Readings":
        return Readings(*(part[which] for part in self))


class AlignedLevels(NamedTuple):
    """One tag's level at every receiver, for consecutive seconds."""

    start: int
    """The end of the first second."""
    levels: NDArray[np.float64]
    """dBm by second and receiver. NaN where the receiver does not hear the tag."""


class Aligner:
    """Turns one tag's readings into tuples, the same whether it is fed by the second or by the hour."""

    def __init__(self) -> None:
        self._recent = np.empty((0, 0))
        self._end = self._due = 0

    def advance(self, first: int, last: int, width: int, readings: Readings) -> AlignedLevels:
        """The tuples of seconds `first` to `last`, for `width` receivers, from readings in any order."""
        count = last - first + 1
        slots = (readings.seconds.astype(np.intp) - first) * width + readings.columns
        heard = np.bincount(slots, minlength=count * width)
        means = np.bincount(slots, readings.rssi, count * width) / np.where(heard, heard, np.nan)

        rows = np.full((PACE_SECONDS + count, width), np.nan)
        rows[PACE_SECONDS:] = means.reshape(count, width)
        if 0 <= (skipped := first - self._end - 1) < PACE_SECONDS:
            kept = self._recent[skipped:]
            rows[: len(kept), : kept.shape[1]] = kept
        self._recent, self._end = rows[-PACE_SECONDS:].copy(), last
        return AlignedLevels(first, _held(rows))

    def replay(self, last: int, width: int, readings: Readings) -> Iterator[AlignedLevels]:
        """The next recorded readings, none later than second `last`. Long silences are passed over."""
        seconds, order = readings.seconds, np.argsort(readings.seconds, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(seconds[order]) > PACE_SECONDS) + 1)
        if self._end < self._due and (not len(order) or seconds[order[0]] > self._due):
            runs.insert(0, order[:0])  # the levels of the call before have yet to fade
        for run in runs:
            fading = self._end < self._due
            first = self._end + 1 if fading or not len(run) else int(seconds[run[0]])
            if len(run):
                self._due = int(seconds[run[-1]]) + PACE_SECONDS
            if first <= (until := min(last, self._due)):
                yield self.advance(first, until, width, readings.select(run))


def _held(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Past the leading minute of history, each gap is filled with the last reading while that is fresh."""
    heard = ~np.isnan(rows)
    index = np.arange(len(rows))[:, None]
    newest = np.maximum.accumulate(np.where(heard, index, 0))[PACE_SECONDS:]
    totals = heard.cumsum(axis=0)
    turns = np.maximum(totals[PACE_SECONDS:] - totals[:-PACE_SECONDS], 1)
    hold = np.minimum(np.maximum(_MISSED_TURNS * PACE_SECONDS / turns, _LEVEL_HOLD[0]), _LEVEL_HOLD[1])
    # Once the quickest receiver that heard the tag at the end has missed it, the tag has gone. A slow
    # one's level, left standing alone, would put it somewhere that it never was.
    last = newest.max(axis=1, keepdims=True, initial=0)
    patience = hold.min(axis=1, keepdims=True, where=last - newest <= hold, initial=_LEVEL_HOLD[1])
    fresh = (index[PACE_SECONDS:] - newest <= hold) & (index[PACE_SECONDS:] - last <= patience)
    return np.where(fresh, rows[newest, np.arange(rows.shape[1])], np.nan)

"""From one tag's scattered readings to a tuple for each second, at any mix of reading rates."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MEMORY_SECONDS = 60
"""How far back a receiver's pace is measured."""

# A level stands until the receiver has missed this many of its usual turns, within these bounds.
_MISSED_TURNS = 3
_HOLD_SECONDS = (6, 30)


class Tuples(NamedTuple):
    """Consecutive seconds."""

    start: int
    """The end of the first second."""
    levels: NDArray[np.float64]
    """dBm by second and receiver. NaN where the receiver does not hear the tag."""


class Aligner:
    """Gives the same tuples whether it is fed by the second or by the hour."""

    def __init__(self) -> None:
        self._recent = np.empty((0, 0))
        self._end = self._due = 0

    def advance(
        self,
        first: int,
        last: int,
        width: int,
        seconds: NDArray[Any],
        receivers: NDArray[Any],
        rssi: NDArray[Any],
    ) -> Tuples:
        """The tuples of seconds `first` to `last`, for `width` receivers, from readings in any order."""
        count = last - first + 1
        slots = (seconds.astype(np.intp) - first) * width + receivers
        heard = np.bincount(slots, minlength=count * width)
        means = np.bincount(slots, rssi, count * width) / np.where(heard, heard, np.nan)

        rows = np.full((MEMORY_SECONDS + count, width), np.nan)
        rows[MEMORY_SECONDS:] = means.reshape(count, width)
        if 0 <= (skipped := first - self._end - 1) < MEMORY_SECONDS:
            kept = self._recent[skipped:]
            rows[: len(kept), : kept.shape[1]] = kept
        self._recent, self._end = rows[-MEMORY_SECONDS:].copy(), last
        return Tuples(first, _held(rows))

    def replay(
        self, last: int, width: int, seconds: NDArray[Any], receivers: NDArray[Any], rssi: NDArray[Any]
    ) -> Iterator[Tuples]:
        """The next recorded readings, none later than second `last`. Long silences are passed over."""
        order = np.argsort(seconds, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(seconds[order]) > MEMORY_SECONDS) + 1)
        if self._end < self._due and (not len(order) or seconds[order[0]] > self._due):
            runs.insert(0, order[:0])  # the levels of the call before have yet to fade
        for run in runs:
            fading = self._end < self._due
            first = self._end + 1 if fading or not len(run) else int(seconds[run[0]])
            if len(run):
                self._due = int(seconds[run[-1]]) + MEMORY_SECONDS
            if first <= (until := min(last, self._due)):
                yield self.advance(first, until, width, seconds[run], receivers[run], rssi[run])


def _held(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Past the leading minute of history, each gap is filled with the last reading while that is fresh."""
    heard = ~np.isnan(rows)
    index = np.arange(len(rows))[:, None]
    newest = np.maximum.accumulate(np.where(heard, index, 0))[MEMORY_SECONDS:]
    totals = heard.cumsum(axis=0)
    turns = np.maximum(totals[MEMORY_SECONDS:] - totals[:-MEMORY_SECONDS], 1)
    hold = np.minimum(np.maximum(_MISSED_TURNS * MEMORY_SECONDS / turns, _HOLD_SECONDS[0]), _HOLD_SECONDS[1])
    return np.where(index[MEMORY_SECONDS:] - newest <= hold, rows[newest, np.arange(rows.shape[1])], np.nan)

"""Runs of a tag's signal strengths, which both methods take in."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavewarden.arrays import Floats as Floats

Flags = NDArray[np.bool_]

VERDICT_SECONDS = 5
"""The length of a step. A verdict is given whenever the time is a multiple of it."""

SHORTEST_ENROLMENT_SECONDS = 165
"""Seconds in which the tag is heard: three minutes, less the first wait for a slow scanner."""


class Track(NamedTuple):
    """One tag's tuples for some consecutive seconds."""

    start: int
    receivers: Sequence[str]
    levels: Floats
    """dBm by second and receiver. NaN where the receiver does not hear the tag."""

    @property
    def end(self) -> int:
        return self.start + len(self.levels) - 1

    @property
    def heard_seconds(self) -> int:
        return int(heard(self.levels).sum())

    def moments(self) -> range:
        """The times within it at which a verdict is due."""
        return range(self.start + -self.start % VERDICT_SECONDS, self.end + 1, VERDICT_SECONDS)

    def among(self, receivers: Sequence[str]) -> Floats:
        """The levels at `receivers`, in their order."""
        if receivers == self.receivers:
            return self.levels
        columns = {name: column for column, name in enumerate(self.receivers)}
        padded = np.column_stack([self.levels, np.full(len(self.levels), np.nan)])
        return padded[:, [columns.get(name, -1) for name in receivers]]

    def covers(self, receivers: Sequence[str]) -> Flags:
        """Which of `receivers` were working. A track leaves out those that are offline."""
        return np.array([name in self.receivers for name in receivers], bool)


def heard(levels: Floats) -> Flags:
    """The seconds in which any receiver hears the tag."""
    return np.asarray(~np.isnan(levels).all(axis=1))


def joined(seconds: Iterable[Track]) -> Iterator[Track]:
    """Single seconds as runs that are consecutive and have the same receivers."""
    runs = itertools.groupby(enumerate(seconds), lambda it: (it[1].start - it[0], it[1].receivers))
    for _, run in runs:
        tracks = [track for _, track in run]
        yield tracks[0]._replace(levels=np.concatenate([track.levels for track in tracks]))


class LevelBuffer:
    """Puts each track's columns in a model's order, and the seconds before it in front."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._rows = np.empty((0, 0))
        self._end = 0

    def extend(self, track: Track, receivers: Sequence[str]) -> Floats:
        """`receivers` may grow at its end between calls. A gap or a step back in time reads as unheard."""
        rows = np.full((self._seconds + len(track.levels), len(receivers)), np.nan)
        if (skipped := track.start - self._end - 1) >= 0:
            kept = self._rows[skipped:]
            rows[: len(kept), : kept.shape[1]] = kept
        rows[self._seconds :] = track.among(receivers)
        self._rows, self._end = rows[-self._seconds :].copy(), track.end
        return rows

    def windows(self, track: Track, receivers: Sequence[str]) -> Iterator[tuple[int, Floats]]:
        """Each time at which a verdict is due, with the seconds that end there."""
        rows = self.extend(track, receivers)
        for time in track.moments():
            first = time - track.start + 1
            yield time, rows[first : first + self._seconds]


def row_shares(counts: Floats) -> Floats:
    """A transition table from its counts. A row never visited stays all zeros."""
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))

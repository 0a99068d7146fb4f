"""When one receiver alone makes a minute look unusual, the receiver may have changed, not the carrier."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR, profiles
from wavewarden.mold_detector.tracks import Change, Flags, Floats, heard

SURE_FIT = 0.4
"""An anomaly that leaves no doubt that this is one of the owner's places."""

_SUSPECTS = 12
_SILENT_SECONDS = 15
_LOST_HANDICAP = 1.15
_GOOD_FIT = 0.75
_MANY_WITNESSES = 5
_OUTVOTED_HANDICAP = 1.8
_STEADY_DB, _JUMP_DB = 4.0, 10.0
_ANOTHER_PLACE = 0.6
_REPLUGGED_SECONDS = 86_400
_ALIBI_SECONDS = 3600


class Minute(NamedTuple):
    time: int
    rows: Floats
    """Its seconds, and the few before them that its first steps are smoothed with."""
    levels: Floats
    """Its steps."""
    trusted: Flags
    """The receivers that have a say."""


class Excuse(NamedTuple):
    anomaly: float
    receiver: int
    change: Change | None
    """None if the receiver is merely outvoted."""


class Excuses:
    """Excuses one receiver at most: with more, any place could be made to fit."""

    def __init__(self, width: int) -> None:
        self._unplugged: tuple[int, int] | None = None
        self._seen = np.zeros(width, bool)
        self._outage = False
        self._alibis: dict[int, tuple[int, Floats]] = {}

    def note_working(self, time: int, working: Flags) -> None:
        """One receiver offline may be on its way elsewhere. Several at once is the network."""
        gone = np.flatnonzero(self._seen & ~working).tolist()
        self._seen |= working
        self._outage = len(gone) > 1 or (self._outage and bool(gone))
        if gone:
            self._unplugged = None if self._outage else (gone[0], time)

    def acquit(self, receiver: int) -> None:
        """It has been seen to be where it was."""
        self._alibis.pop(receiver, None)
        if self._unplugged and self._unplugged[0] == receiver:
            self._unplugged = None

    def best(self, minute: Minute, errors: Floats, score: Callable[[Flags], float]) -> Excuse | None:
        """`errors` is each receiver's misfit in dB, and `score` the anomaly by some receivers alone."""
        found = []
        for receiver in np.argsort(-errors * minute.trusted, kind="stable")[:_SUSPECTS].tolist():
            others = minute.trusted & (np.arange(len(errors)) != receiver)
            if minute.trusted[receiver] and others.any():
                found.append(self._excuse(minute, receiver, others, score(others)))
        return min(filter(None, found), key=lambda excuse: excuse.anomaly, default=None)

    def _excuse(self, minute: Minute, receiver: int, others: Flags, anomaly: float) -> Excuse | None:
        if _quiet_end(minute.rows, receiver):
            return Excuse(anomaly * _LOST_HANDICAP, receiver, "lost")
        unplugged, when = self._unplugged or (None, 0)
        if anomaly < _GOOD_FIT and receiver == unplugged and minute.time - when < _REPLUGGED_SECONDS:
            return Excuse(anomaly, receiver, "moved")
        witnesses = np.count_nonzero(minute.levels[:, others].mean(axis=0) > FLOOR + 3)
        if anomaly < _GOOD_FIT and witnesses >= 2:
            ranges = np.ptp(minute.levels, axis=0)
            steady = anomaly < SURE_FIT and ranges[others].max() < _STEADY_DB
            alone = steady and ranges[receiver] > _JUMP_DB
            if self._misfits_elsewhere(minute, receiver, others) or alone:
                return Excuse(anomaly, receiver, "moved")
        return Excuse(anomaly * _OUTVOTED_HANDICAP, receiver, None) if witnesses >= _MANY_WITNESSES else None

    def _misfits_elsewhere(self, minute: Minute, receiver: int, others: Flags) -> bool:
        """Whether the same receiver was lately the odd one out at another of the owner's places."""
        here = profiles(np.where(others, np.median(minute.levels, axis=0, keepdims=True), FLOOR))
        time, there = self._alibis.get(receiver, (-math.inf, here))
        if not 0 <= minute.time - time < _ALIBI_SECONDS:
            self._alibis[receiver] = (minute.time, here)
            return False
        return bool(np.linalg.norm(here - there) > _ANOTHER_PLACE)


def _quiet_end(rows: Floats, receiver: int) -> bool:
    """Silent at either end, as a receiver is that has just died or just come back."""
    silent = np.isnan(rows[heard(rows), receiver])
    return bool(silent[-_SILENT_SECONDS:].all() or silent[:_SILENT_SECONDS].all())

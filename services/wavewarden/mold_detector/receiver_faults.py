"""When one receiver alone makes a minute look unusual, the receiver may have changed, not the carrier."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR, profiles, smooth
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


Misfits = Callable[[Floats, Flags], Floats]
"""The anomaly of each step, by some receivers alone."""


class Minute(NamedTuple):
    time: int
    rows: Floats
    """Its seconds, and the few before them that its first steps are smoothed with."""
    levels: Floats
    """Its steps in which the tag is heard enough."""
    kept: Flags
    """Which of all its steps those are."""
    trusted: Flags
    """The receivers that have a say."""


class ReceiverFault(NamedTuple):
    anomaly: float
    receiver: int
    change: Change | None
    """None if the receiver is merely outvoted."""


class OutlierSighting(NamedTuple):
    """A place of the owner's at which one receiver was the odd one out."""

    time: int
    profile: Floats
    """By the other receivers."""
    loudest: int


class ReceiverFaultFinder:
    """Excuses one receiver at most: with more, any place could be made to fit."""

    def __init__(self, width: int) -> None:
        self._unplugged: tuple[int, int] | None = None
        self._seen = np.zeros(width, bool)
        self._outage = False
        self._alibis: dict[int, OutlierSighting] = {}
        self._excused: tuple[Flags, Floats] | None = None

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

    def best(self, minute: Minute, errors: Floats, misfits: Misfits) -> ReceiverFault | None:
        """`errors` is each receiver's misfit in dB."""
        found = []
        for receiver in np.argsort(-errors * minute.trusted, kind="stable")[:_SUSPECTS].tolist():
            others = _others(minute, receiver)
            if minute.trusted[receiver] and others.any():
                found.append(self._excuse(minute, receiver, others, misfits))
        return min(filter(None, found), key=lambda excuse: excuse.anomaly, default=None)

    def note_moved(self, minute: Minute, receiver: int) -> None:
        """This is the place at which it was taken to have been moved."""
        others = _others(minute, receiver)
        self._excused = others, np.median(_path(minute, others), axis=0)

    def is_back_there(self, minute: Minute) -> bool:
        """Whether the other receivers have had the tag at that place all this minute."""
        if not self._excused:
            return False
        others, there = self._excused
        return bool(np.linalg.norm(_path(minute, others) - there, axis=1).max() < _ANOTHER_PLACE)

    def _excuse(self, minute: Minute, receiver: int, others: Flags, misfits: Misfits) -> ReceiverFault | None:
        without = misfits(minute.levels, others)
        if _quiet_end(minute.rows, receiver):
            return ReceiverFault(
                _if_lost(minute, receiver, without, misfits) * _LOST_HANDICAP, receiver, "lost"
            )
        anomaly = float(without.mean())
        unplugged, when = self._unplugged or (None, 0)
        if anomaly < _GOOD_FIT and receiver == unplugged and minute.time - when < _REPLUGGED_SECONDS:
            return ReceiverFault(anomaly, receiver, "moved")
        witnesses = np.count_nonzero(minute.levels[:, others].mean(axis=0) > FLOOR + 3)
        if anomaly < _GOOD_FIT and witnesses >= 2:
            ranges = np.ptp(minute.levels, axis=0)
            steady = anomaly < SURE_FIT and ranges[others].max() < _STEADY_DB
            alone = steady and ranges[receiver] > _JUMP_DB
            if self._misfits_elsewhere(minute, receiver, others) or alone:
                return ReceiverFault(anomaly, receiver, "moved")
        return (
            ReceiverFault(anomaly * _OUTVOTED_HANDICAP, receiver, None)
            if witnesses >= _MANY_WITNESSES
            else None
        )

    def _misfits_elsewhere(self, minute: Minute, receiver: int, others: Flags) -> bool:
        """Whether the same receiver was lately the odd one out at another of the owner's places."""
        path = _path(minute, others)
        if np.linalg.norm(path[-1] - path[0]) > _ANOTHER_PLACE:  # on the way, it is at neither end
            return False
        here = OutlierSighting(minute.time, np.median(path, axis=0), int(minute.levels.mean(axis=0).argmax()))
        there = self._alibis.get(receiver)
        if not there or not 0 <= here.time - there.time < _ALIBI_SECONDS:
            self._alibis[receiver] = here
            return False
        # With the same loudest receiver it may be one unusual room, seen from two of its corners.
        apart = np.linalg.norm(here.profile - there.profile) > _ANOTHER_PLACE
        return bool(apart and here.loudest != there.loudest)


def _others(minute: Minute, receiver: int) -> Flags:
    return np.asarray(minute.trusted & (np.arange(len(minute.trusted)) != receiver))


def _path(minute: Minute, among: Flags) -> Floats:
    return profiles(np.where(among, minute.levels, FLOOR))


def _if_lost(minute: Minute, receiver: int, without: Floats, misfits: Misfits) -> float:
    """Only its silence is excused. Where it did hear the tag, what it heard must fit."""
    own, spoke = (part[minute.kept] for part in smooth(minute.rows[:, [receiver]]))
    levels = minute.levels.copy()
    levels[:, receiver] = own[:, 0]
    return float(np.where(spoke, misfits(levels, minute.trusted), without).mean())


def _quiet_end(rows: Floats, receiver: int) -> bool:
    """Silent at either end, as a receiver is that has just died or just come back."""
    silent = np.isnan(rows[heard(rows), receiver])
    return bool(silent[-_SILENT_SECONDS:].all() or silent[:_SILENT_SECONDS].all())

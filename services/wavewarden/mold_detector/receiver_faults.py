"""When one receiver alone makes a minute look unusual, the receiver may have changed, not the carrier."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR_DBM, profiles, smooth
from wavewarden.mold_detector.tracks import Flags, Floats, heard
from wavewarden.mold_detector.verdict import ReceiverChange

# Chosen on the recordings of docs/accuracy/tags.md, with a receiver lost or shifted, and in simulation.
SURE_FIT = 0.4  # an anomaly that leaves no doubt that this is one of the owner's places
_GOOD_FIT = 0.75  # the highest anomaly of the other receivers at which one may count as moved
_SUSPECTS = 12  # receivers that are tried, the worst fitting first
_UNHEARD_END_SECONDS = 15  # of silence at either end of a minute, for a receiver to count as lost
_LOST_HANDICAP, _OUTVOTED_HANDICAP = 1.15, 1.8  # factors on the anomaly without that receiver
_OUTVOTING_RECEIVERS = 5  # others that must hear the tag to outvote one
_STEADY_DB, _JUMP_DB = 4.0, 10.0  # a receiver has moved if it jumps while all others are steady
_ANOTHER_PLACE = 0.6  # the distance between profiles from which they are two places
_REPLUGGED_SECONDS = 86_400  # after it was offline, a receiver that misfits counts as moved
_OUTLIER_SECONDS = 3600  # within which misfitting at two places means that it has moved

Misfits = Callable[[Floats, Flags], Floats]
"""The anomaly of each step, by some receivers alone."""


class Minute(NamedTuple):
    """The readings behind one verdict."""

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
    """A receiver that may explain an unusual minute, and the anomaly that is left without it."""

    anomaly: float
    receiver: int
    change: ReceiverChange | None
    """None if the receiver is merely outvoted."""


class OutlierSighting(NamedTuple):
    """A place of the owner's at which one receiver was the odd one out."""

    time: int
    profile: Floats
    """By the other receivers."""
    loudest: int


class _Place(NamedTuple):
    receivers: Flags
    profile: Floats


class ReceiverFaultFinder:
    """Finds the one receiver that explains an unusual minute. With more, any place could be made to fit."""

    def __init__(self, width: int) -> None:
        self._unplugged_at: dict[int, int] = {}  # by receiver; one at most
        self._seen = np.zeros(width, bool)
        self._outage = False
        self._outliers: dict[int, OutlierSighting] = {}
        self._moved_place: _Place | None = None

    def note_working(self, time: int, working: Flags) -> None:
        """Note who is offline. One receiver may be on its way elsewhere. Several at once is the network."""
        gone = np.flatnonzero(self._seen & ~working).tolist()
        self._seen |= working
        self._outage = len(gone) > 1 or (self._outage and bool(gone))
        if gone:
            self._unplugged_at = {} if self._outage else {gone[0]: time}

    def clear(self, receiver: int) -> None:
        """Drop the suspicion of a receiver, which has been seen to be where it was."""
        self._outliers.pop(receiver, None)
        self._unplugged_at.pop(receiver, None)

    def best(self, minute: Minute, errors: Floats, misfits: Misfits) -> ReceiverFault | None:
        """The fault that leaves the least anomaly, if any. `errors` is each receiver's misfit in dB."""
        found = []
        for receiver in np.argsort(-errors * minute.trusted, kind="stable")[:_SUSPECTS].tolist():
            others = _others(minute, receiver)
            if minute.trusted[receiver] and others.any():
                found.append(self._fault_of(minute, receiver, others, misfits))
        return min(filter(None, found), key=lambda fault: fault.anomaly, default=None)

    def note_moved(self, minute: Minute, receiver: int) -> None:
        """Remember the place at which a receiver was taken to have been moved."""
        others = _others(minute, receiver)
        self._moved_place = _Place(others, np.median(_path(minute, others), axis=0))

    def is_back_there(self, minute: Minute) -> bool:
        """Whether the other receivers have had the tag at that place all this minute."""
        if not self._moved_place:
            return False
        others, there = self._moved_place
        return bool(np.linalg.norm(_path(minute, others) - there, axis=1).max() < _ANOTHER_PLACE)

    def _fault_of(
        self, minute: Minute, receiver: int, others: Flags, misfits: Misfits
    ) -> ReceiverFault | None:
        without = misfits(minute.levels, others)
        if _quiet_end(minute.rows, receiver):
            anomaly = _if_lost(minute, receiver, without, misfits)
            return ReceiverFault(anomaly * _LOST_HANDICAP, receiver, "lost")
        anomaly = float(without.mean())
        replugged = minute.time - self._unplugged_at.get(receiver, -np.inf) < _REPLUGGED_SECONDS
        if anomaly < _GOOD_FIT and replugged:
            return ReceiverFault(anomaly, receiver, "moved")
        other_receivers = np.count_nonzero(minute.levels[:, others].mean(axis=0) > FLOOR_DBM + 3)
        if anomaly < _GOOD_FIT and other_receivers >= 2:
            ranges = np.ptp(minute.levels, axis=0)
            steady = anomaly < SURE_FIT and ranges[others].max() < _STEADY_DB
            alone = steady and ranges[receiver] > _JUMP_DB
            if self._misfits_elsewhere(minute, receiver, others) or alone:
                return ReceiverFault(anomaly, receiver, "moved")
        outvoted = other_receivers >= _OUTVOTING_RECEIVERS
        return ReceiverFault(anomaly * _OUTVOTED_HANDICAP, receiver, None) if outvoted else None

    def _misfits_elsewhere(self, minute: Minute, receiver: int, others: Flags) -> bool:
        """Whether the same receiver was lately the odd one out at another of the owner's places."""
        path = _path(minute, others)
        if np.linalg.norm(path[-1] - path[0]) > _ANOTHER_PLACE:  # on the way, it is at neither end
            return False
        here = OutlierSighting(minute.time, np.median(path, axis=0), int(minute.levels.mean(axis=0).argmax()))
        there = self._outliers.get(receiver)
        if not there or not 0 <= here.time - there.time < _OUTLIER_SECONDS:
            self._outliers[receiver] = here
            return False
        # With the same loudest receiver it may be one unusual room, seen from two of its corners.
        apart = np.linalg.norm(here.profile - there.profile) > _ANOTHER_PLACE
        return bool(apart and here.loudest != there.loudest)


def _others(minute: Minute, receiver: int) -> Flags:
    return np.asarray(minute.trusted & (np.arange(len(minute.trusted)) != receiver))


def _path(minute: Minute, among: Flags) -> Floats:
    return profiles(np.where(among, minute.levels, FLOOR_DBM))


def _if_lost(minute: Minute, receiver: int, without: Floats, misfits: Misfits) -> float:
    """The anomaly with a receiver's silence left out. What it did hear must still fit."""
    own, spoke = (part[minute.kept] for part in smooth(minute.rows[:, [receiver]]))
    levels = minute.levels.copy()
    levels[:, receiver] = own[:, 0]
    return float(np.where(spoke, misfits(levels, minute.trusted), without).mean())


def _quiet_end(rows: Floats, receiver: int) -> bool:
    """Silent at either end, as a receiver is that has just died or just come back."""
    silent = np.isnan(rows[heard(rows), receiver])
    return bool(silent[-_UNHEARD_END_SECONDS:].all() or silent[:_UNHEARD_END_SECONDS].all())

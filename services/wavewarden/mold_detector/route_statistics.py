"""The owner's routes and hours, between places named after the receiver that hears the tag best.

Something never seen weighs more the less often the owner did something new during the enrolment
(the Good-Turing estimate), so a short or irregular enrolment makes no claims.
"""

import itertools
import math
from datetime import UTC, datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

from wavewarden.mold_detector.profiles import FLOOR_DBM
from wavewarden.mold_detector.stored import StoredDefault
from wavewarden.mold_detector.tracks import Floats

Counts = NDArray[np.int64]

# Chosen on simulated readings, since no recording lasts for days.
_CLEAR_LEAD = 4.0  # dB over the runner-up; with less, the tag is between places
_ENOUGH_DAYS = 3  # days on which an hour was seen, before a place can be unusual at that hour
# The odds against, in powers of ten, at which one new move or one new hour alone reaches the threshold.
_ROUTE_DECADES, _HOUR_DECADES = 3.5, 2.2


def places(levels: Floats) -> tuple[Counts, Counts]:
    """The steps at which the tag is clearly at one place, and those places."""
    ranked = np.sort(np.column_stack([levels, np.full(len(levels), FLOOR_DBM)]), axis=1)
    clear = np.flatnonzero(ranked[:, -1] - ranked[:, -2] >= _CLEAR_LEAD)
    return clear, levels[clear].argmax(axis=1)


def utc_offset(time: int, tz: tzinfo | None) -> int:
    """What to add to Unix seconds for the home's clock."""
    offset = datetime.fromtimestamp(max(time, 86_400), UTC).astimezone(tz).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _weight(singles: float, total: float, decades: float) -> float:
    return -math.log10((singles + 1) / (total + 2)) / decades


class RouteStatistics:
    """Counts the owner's moves between places, and the hours spent at each. See `StoredDefault`."""

    def __init__(self, stored: StoredDefault | None) -> None:
        width = len(stored.receivers) if stored else 0
        self.transitions = np.array(stored.transitions if stored else [], np.int64).reshape(width, width)
        self.visits = np.array(stored.visits if stored else [], np.int64).reshape(24, width)
        self.days = np.array(stored.days if stored else [0] * 24, np.int64)
        self._counted: dict[int, set[int]] = {}
        self._last_time, self._last_place = np.empty((2, 0), np.int64)

    def widen(self, width: int) -> None:
        more = width - len(self.transitions)
        self.transitions = np.pad(self.transitions, (0, more))
        self.visits = np.pad(self.visits, ((0, 0), (0, more)))

    def absorb(self, times: Counts, levels: Floats) -> None:
        """Count steps, at times on the home's clock."""
        clear, path = places(levels)
        if not len(path):
            return
        times = times[clear]
        for hour, place in set(zip((times // 3600).tolist(), path.tolist(), strict=True)):
            counted = self._counted.setdefault(hour, set())
            self.days[hour % 24] += not counted
            self.visits[hour % 24, place] += place not in counted
            counted.add(place)
        times, path = np.append(self._last_time, times), np.append(self._last_place, path)
        self._last_time, self._last_place = times[-1:], path[-1:]
        joined = np.abs(np.diff(times)) <= 60  # a verdict never sees two steps further apart
        np.add.at(self.transitions, (path[:-1][joined], path[1:][joined]), 1)


class RouteScorer:
    """Weighs a minute's path against the learnt routes and hours, on the anomaly's scale."""

    def __init__(self, routes: RouteStatistics) -> None:
        moves = routes.transitions * ~np.eye(len(routes.transitions), dtype=bool)
        self._new_move = moves == 0
        self._move_weight = _weight((moves == 1).sum(), moves.sum(), _ROUTE_DECADES)
        around = np.max([np.roll(routes.visits, shift, axis=0) for shift in (-1, 0, 1)], axis=0)
        self._new_hour = (around == 0) & (routes.days >= _ENOUGH_DAYS)[:, None]
        self._hour_weight = _weight(routes.visits[around == 1].sum(), routes.visits.sum(), _HOUR_DECADES)

    def route(self, path: list[int]) -> tuple[float, list[tuple[int, int]]]:
        """The weight of the moves never seen, and those moves."""
        moves = dict.fromkeys(itertools.pairwise(path))
        new = [move for move in moves if move[0] != move[1] and self._new_move[move]]
        return len(new) * self._move_weight, new

    def hour(self, path: list[int], hour: int, steps: int) -> tuple[float, list[int]]:
        """The weight of the steps spent where the owner never is around this hour, and their places."""
        new = [place for place in path if self._new_hour[hour, place]]
        return len(new) / steps * self._hour_weight, new

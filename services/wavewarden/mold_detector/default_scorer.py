"""The default method's verdicts: how far the last minute was from the owner's places, routes and hours."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.profiles import AVERAGING_SECONDS, profiles, smooth, squared_distances
from wavewarden.mold_detector.route_statistics import RouteScorer, places, utc_offset
from wavewarden.mold_detector.stillness import CarryDetector
from wavewarden.mold_detector.tracks import VERDICT_SECONDS, Flags, Floats, LevelBuffer, Track, heard
from wavewarden.mold_detector.unplugged import UnpluggedReceiver
from wavewarden.mold_detector.verdict import LYING_STILL, TOO_LITTLE_HEARD, ReceiverChange, TagVerdict

# Chosen on the recordings of docs/accuracy/tags.md.
_SPAN_SECONDS = 60 + AVERAGING_SECONDS - VERDICT_SECONDS  # a minute, and what its first step is smoothed with
_FEWEST_STEPS = 6  # steps of a minute's twelve in which the tag must be heard
_RELEASE_ANOMALY = 0.9  # an unusual verdict lasts until the anomaly falls under this
_SURE_FIT = 0.5  # an anomaly that leaves no doubt that this is one of the owner's places
_GOOD_FIT = 0.75  # the highest anomaly of the other receivers at which an unplugged one counts as moved


class _Minute(NamedTuple):
    """The steps behind one verdict in which the tag is heard enough, and the receivers that have a say."""

    time: int
    levels: Floats
    trusted: Flags


class DefaultScorer:
    """Turns a tag's tracks into verdicts, by a `DefaultModel` as it was when the scorer was made."""

    def __init__(self, model: DefaultModel, moved: str | None = None, *, starts_still: bool = False) -> None:
        self.moved = moved
        """The receiver that seems to have been moved. It is heeded only where it speaks for the owner."""
        self._receivers, self._tz = list(model.receivers), model.tz
        self._latecomers = model.latecomers
        self._centres = model.mold.centres  # learning makes a new array, and leaves this one as it is
        self._rarity, self._threshold = model.mold.rarity(), model.mold.threshold()
        self._route_scorer = RouteScorer(model.routes)
        self._cells_by = lru_cache(4)(lambda among: profiles(self._centres[:, np.frombuffer(among, bool)]))
        self._levels = LevelBuffer(_SPAN_SECONDS)
        self._unplugged = UnpluggedReceiver(len(self._receivers))
        self._carry = CarryDetector(len(self._receivers) + 1, starts_still=starts_still)
        self._offline_at = np.full(len(self._receivers), -math.inf)
        self._added: dict[str, int] = {}
        self._unusual = self._assumes_still = False

    def assume_still(self) -> None:
        """Take the tag to lie still from the next track on, until it is seen to move anew."""
        self._assumes_still = True

    def feed(self, track: Track) -> Iterator[TagVerdict]:
        if self._assumes_still:
            self._carry.assume_still(track.start)
            self._assumes_still = False
        working = track.covers(self._receivers)
        self._offline_at[~working] = track.end
        self._unplugged.note_working(track.end, working)
        self._note_added(track)
        for time, rows in self._levels.windows(track, [*self._receivers, *self._added]):
            back_for = np.abs(time - self._offline_at)
            trusted = working & (back_for > _SPAN_SECONDS)
            if (
                np.count_nonzero(trusted) < 2 and working.any()
            ):  # as at a start: use what all have heard since
                trusted, stale = working, np.arange(len(rows))[::-1] >= back_for[working].min()
                rows = np.where(stale[:, None], np.nan, rows)  # noqa: PLW2901
            enrolled, others = np.hsplit(rows, [len(trusted)])
            verdict = self._verdict(time, np.where(trusted, enrolled, np.nan), trusted, others)
            changes: dict[str, ReceiverChange] = {
                it: "added" for it, since in self._added.items() if since <= time
            }
            if self.moved:
                changes[self.moved] = "moved"
            yield verdict._replace(changes=changes)

    def _note_added(self, track: Track) -> None:
        for name, levels in zip(track.receivers, track.levels.T, strict=True):
            if name not in self._receivers and not (silent := np.isnan(levels)).all():
                self._added.setdefault(name, track.start + int(silent.argmin()))

    def _verdict(self, time: int, rows: Floats, trusted: Flags, others: Floats) -> TagVerdict:
        """`others` are the levels at added receivers, which can only show that the tag is carried."""
        if np.count_nonzero(trusted) < min(2, len(trusted)):
            return TagVerdict(time, "too few of the enrolled receivers are working")
        levels, enough = smooth(rows)
        if np.count_nonzero(enough) < _FEWEST_STEPS or not heard(rows[-25:]).any():
            return TagVerdict(time, TOO_LITTLE_HEARD)
        minute = _Minute(time, levels[enough], trusted)
        place = self._place(minute)
        parts = {f"in an unusual place, nearest to {self._nearest(minute)}": place}
        if trusted.all() and not self.moved and not self._latecomers:  # else places go by other names
            parts |= self._route_anomalies(minute)
        anomaly = math.hypot(*parts.values())
        loudest_other = np.fmax.reduce(others, axis=1, initial=np.nan)
        carried = self._carry.carried(time, np.column_stack([rows, loudest_other]))
        unusual = self._unusual = anomaly >= (_RELEASE_ANOMALY if self._unusual else 1)
        if not unusual:
            reason = "where its owner usually is"
        elif carried:
            reason = f"carried {max(parts, key=parts.__getitem__)}"
        else:
            reason = LYING_STILL
        return TagVerdict(time, reason, round(anomaly, 3), unusual and carried, still=unusual and not carried)

    def _place(self, minute: _Minute) -> float:
        """The distance from the mold. A doubtful receiver is heeded only where it speaks for the owner."""
        anomaly = self._misfit(minute, without=[])
        if anomaly < _SURE_FIT:  # all fit well where this one is loudest, so it has not been moved
            self._unplugged.clear(self._receivers.index(nearest := self._nearest(minute)))
            self.moved = None if nearest == self.moved else self.moved
        suspect = self._unplugged.suspect(minute.time)
        if anomaly >= _RELEASE_ANOMALY and suspect is not None and not self.moved:
            name = self._receivers[suspect]
            self.moved = name if self._misfit(minute, without=[name]) < _GOOD_FIT else None
        doubted = [*self._latecomers, *filter(None, [self.moved])]
        return min(anomaly, self._misfit(minute, without=doubted)) if doubted else anomaly

    def _misfit(self, minute: _Minute, without: list[str]) -> float:
        """The steps' mean distance from the mold, on the anomaly's scale."""
        among = minute.trusted & ~np.isin(self._receivers, without) if without else minute.trusted
        if not among.any():
            return math.inf
        table = squared_distances(profiles(minute.levels[:, among]), self._cells_by(among.tobytes()))
        return float(np.sqrt((table + self._rarity).min(axis=1)).mean() / self._threshold)

    def _nearest(self, minute: _Minute) -> str:
        return self._receivers[int(minute.levels[-_FEWEST_STEPS:].sum(axis=0).argmax())]

    def _route_anomalies(self, minute: _Minute) -> dict[str, float]:
        names, path = self._receivers, places(minute.levels)[1].tolist()
        hour = (minute.time + utc_offset(minute.time, self._tz)) // 3600 % 24
        route_weight, moves = self._route_scorer.route(path)
        hour_weight, spots = self._route_scorer.hour(path, hour, len(minute.levels))
        parts = {}
        if moves:
            parts[f"on an unusual route, from {names[moves[-1][0]]} to {names[moves[-1][1]]}"] = route_weight
        if spots:
            parts[f"near {names[spots[-1]]} at an unusual hour"] = hour_weight
        return parts

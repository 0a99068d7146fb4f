"""The default method's verdicts: how far the last minute was from the owner's places, routes and hours."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.profiles import SMOOTHING_SECONDS, profiles, smooth, squared_distances
from wavewarden.mold_detector.receiver_faults import SURE_FIT, Minute, ReceiverFaultFinder
from wavewarden.mold_detector.route_statistics import Surprises, places, utc_offset
from wavewarden.mold_detector.stillness import Stillness
from wavewarden.mold_detector.tracks import (
    STEP_SECONDS,
    UNHEARD,
    Change,
    Flags,
    Floats,
    LevelBuffer,
    TagVerdict,
    Track,
    heard,
)

_SPAN_SECONDS = 60 + SMOOTHING_SECONDS - STEP_SECONDS
_FEWEST_STEPS = 6
_RELEASE = 0.9
_LOST_SECONDS = 60  # a briefer silence is excused too, but is no news


class DefaultScorer:
    def __init__(self, model: DefaultModel, moved: str | None = None, *, starts_still: bool = False) -> None:
        self.moved = moved
        """The receiver that seems to have been moved. It is heeded only where it speaks for the owner."""
        self._receivers, self._zone = list(model.receivers), model.zone
        self._latecomers = model.latecomers
        self._centres = model.mold.centres  # learning makes a new array, and leaves this one as it is
        self._rarity, self._threshold = model.mold.rarity(), model.mold.threshold()
        self._surprises = Surprises(model.habits)
        self._cells_by = lru_cache(4)(lambda among: profiles(self._centres[:, np.frombuffer(among, bool)]))
        self._history = LevelBuffer(_SPAN_SECONDS)
        self._excuses = ReceiverFaultFinder(len(self._receivers))
        self._stillness = Stillness(len(self._receivers) + 1, starts_still=starts_still)
        self._untrusted_at = np.full(len(self._receivers), -math.inf)
        self._added: dict[str, int] = {}
        self._lost: dict[str, int] = {}
        self._unusual = False

    def feed(self, track: Track) -> Iterator[TagVerdict]:
        working = track.covers(self._receivers)
        self._untrusted_at[~working] = track.end
        self._excuses.note_working(track.end, working)
        self._note_added(track)
        for time, rows in self._history.windows(track, [*self._receivers, *self._added]):
            trusted = working & (np.abs(time - self._untrusted_at) > _SPAN_SECONDS)
            enrolled, others = np.hsplit(rows, [len(trusted)])
            verdict = self._verdict(time, np.where(trusted, enrolled, np.nan), trusted, others)
            yield verdict._replace(changes=self._news(time, verdict.changes))

    def _news(self, time: int, changes: Mapping[str, Change]) -> dict[str, Change]:
        self._lost = {name: self._lost.get(name, time) for name in changes if changes[name] == "lost"}
        brief = [name for name, since in self._lost.items() if time - since < _LOST_SECONDS]
        added: dict[str, Change] = {name: "added" for name, since in self._added.items() if since <= time}
        return added | {name: change for name, change in changes.items() if name not in brief}

    def _note_added(self, track: Track) -> None:
        for name, levels in zip(track.receivers, track.levels.T, strict=True):
            if name not in self._receivers and not (silent := np.isnan(levels)).all():
                self._added.setdefault(name, track.start + int(silent.argmin()))

    def _verdict(self, time: int, rows: Floats, trusted: Flags, others: Floats) -> TagVerdict:
        """`others` are the levels at added receivers, which can only show that the tag is carried."""
        if np.count_nonzero(trusted) < min(2, len(trusted)):
            return TagVerdict(time, None, None, "too few of the enrolled receivers are working")
        levels, enough = smooth(rows)
        if np.count_nonzero(enough) < _FEWEST_STEPS or not heard(rows[-25:]).any():
            return TagVerdict(time, None, None, UNHEARD)
        minute = Minute(time, rows, levels[enough], enough, trusted)
        place, changes = self._place(minute)
        parts = {f"in an unusual place, nearest to {self._nearest(minute)}": place}
        if trusted.all() and not changes and not self._latecomers:  # else places go by other names
            parts |= self._habits(minute)
        anomaly = math.hypot(*parts.values())
        loudest_other = np.fmax.reduce(others, axis=1, initial=np.nan)
        carried = self._stillness.carried(time, np.column_stack([rows, loudest_other]))
        unusual = self._unusual = anomaly >= (_RELEASE if self._unusual else 1)
        if not unusual:
            reason = "where its owner usually is"
        elif carried:
            reason = f"carried {max(parts, key=parts.__getitem__)}"
        else:
            reason = "lying still"
        return TagVerdict(time, round(anomaly, 3), unusual and carried, reason, changes)

    def _place(self, minute: Minute) -> tuple[float, dict[str, Change]]:
        anomaly = float(self._misfits(minute.levels, minute.trusted).mean())
        if anomaly < SURE_FIT:
            self._acquit(self._nearest(minute))
            if self.moved and self._excuses.is_back_there(minute):
                self._acquit(self.moved)
        changes: dict[str, Change] = {self.moved: "moved"} if self.moved else {}
        if doubted := [*self._latecomers, *changes]:
            others = minute.trusted & ~np.isin(self._receivers, doubted)
            if others.any():
                anomaly = min(anomaly, float(self._misfits(minute.levels, others).mean()))
                minute = minute._replace(trusted=others)
        if anomaly < _RELEASE:
            return anomaly, changes
        nearest = self._centres[self._table(minute.levels, minute.trusted).argmin(axis=1)]
        excuse = self._excuses.best(minute, np.abs(minute.levels - nearest).mean(axis=0), self._misfits)
        if not excuse or excuse.anomaly >= _RELEASE or (self.moved and excuse.change != "lost"):
            return anomaly, changes
        name = self._receivers[excuse.receiver]
        if excuse.change == "moved":
            self.moved = name
            self._excuses.note_moved(minute, excuse.receiver)
        return excuse.anomaly, changes | ({name: excuse.change} if excuse.change else {})

    def _acquit(self, name: str) -> None:
        """A receiver stands where it stood if all fit well where it is loudest, or where it once misfit."""
        self._excuses.acquit(self._receivers.index(name))
        if name == self.moved:
            self.moved = None

    def _misfits(self, levels: Floats, among: Flags) -> Floats:
        """Each step's distance from the mold by some receivers alone, on the anomaly's scale."""
        return np.asarray(np.sqrt(self._table(levels, among).min(axis=1)) / self._threshold)

    def _table(self, levels: Floats, among: Flags) -> Floats:
        cells = self._cells_by(among.tobytes())
        return squared_distances(profiles(levels[:, among]), cells) + self._rarity

    def _nearest(self, minute: Minute) -> str:
        return self._receivers[int(minute.levels[-_FEWEST_STEPS:].sum(axis=0).argmax())]

    def _habits(self, minute: Minute) -> dict[str, float]:
        names, path = self._receivers, places(minute.levels)[1].tolist()
        hour = (minute.time + utc_offset(minute.time, self._zone)) // 3600 % 24
        route_weight, moves = self._surprises.route(path)
        hour_weight, spots = self._surprises.hour(path, hour, len(minute.levels))
        parts = {}
        if moves:
            parts[f"on an unusual route, from {names[moves[-1][0]]} to {names[moves[-1][1]]}"] = route_weight
        if spots:
            parts[f"near {names[spots[-1]]} at an unusual hour"] = hour_weight
        return parts

"""The default method's verdicts: how far the last minute was from the owner's places, routes and hours."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.profiles import AVERAGING_SECONDS, profiles, smooth, squared_distances
from wavewarden.mold_detector.receiver_faults import SURE_FIT, Minute, ReceiverFaultFinder
from wavewarden.mold_detector.route_statistics import RouteScorer, places, utc_offset
from wavewarden.mold_detector.stillness import CarryDetector
from wavewarden.mold_detector.tracks import VERDICT_SECONDS, Flags, Floats, LevelBuffer, Track, heard
from wavewarden.mold_detector.verdict import TOO_LITTLE_HEARD, ReceiverChange, TagVerdict

# Chosen on the recordings of docs/accuracy/tags.md.
_SPAN_SECONDS = 60 + AVERAGING_SECONDS - VERDICT_SECONDS  # a minute, and what its first step is smoothed with
_FEWEST_STEPS = 6  # steps of a minute's twelve in which the tag must be heard
_RELEASE_ANOMALY = 0.9  # an unusual verdict lasts until the anomaly falls under this
_REPORT_LOST_SECONDS = 60  # a receiver that is silent for less is left out too, but not reported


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
        self._faults = ReceiverFaultFinder(len(self._receivers))
        self._carry = CarryDetector(len(self._receivers) + 1, starts_still=starts_still)
        self._untrusted_at = np.full(len(self._receivers), -math.inf)
        self._added: dict[str, int] = {}
        self._lost: dict[str, int] = {}
        self._unusual = False

    def feed(self, track: Track) -> Iterator[TagVerdict]:
        working = track.covers(self._receivers)
        self._untrusted_at[~working] = track.end
        self._faults.note_working(track.end, working)
        self._note_added(track)
        for time, rows in self._levels.windows(track, [*self._receivers, *self._added]):
            trusted = working & (np.abs(time - self._untrusted_at) > _SPAN_SECONDS)
            enrolled, others = np.hsplit(rows, [len(trusted)])
            verdict = self._verdict(time, np.where(trusted, enrolled, np.nan), trusted, others)
            yield verdict._replace(changes=self._reportable(time, verdict.changes))

    def _reportable(self, time: int, changes: Mapping[str, ReceiverChange]) -> dict[str, ReceiverChange]:
        self._lost = {name: self._lost.get(name, time) for name in changes if changes[name] == "lost"}
        brief = [name for name, since in self._lost.items() if time - since < _REPORT_LOST_SECONDS]
        added: dict[str, ReceiverChange] = {
            name: "added" for name, since in self._added.items() if since <= time
        }
        return added | {name: change for name, change in changes.items() if name not in brief}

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
        minute = Minute(time, rows, levels[enough], enough, trusted)
        place, changes = self._place(minute)
        parts = {f"in an unusual place, nearest to {self._nearest(minute)}": place}
        if trusted.all() and not changes and not self._latecomers:  # else places go by other names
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
            reason = "lying still"
        return TagVerdict(time, reason, round(anomaly, 3), unusual and carried, changes)

    def _place(self, minute: Minute) -> tuple[float, dict[str, ReceiverChange]]:
        anomaly = float(self._misfits(minute.levels, minute.trusted).mean())
        if anomaly < SURE_FIT:
            self._clear(self._nearest(minute))
            if self.moved and self._faults.is_back_there(minute):
                self._clear(self.moved)
        changes: dict[str, ReceiverChange] = {self.moved: "moved"} if self.moved else {}
        if doubted := [*self._latecomers, *changes]:
            others = minute.trusted & ~np.isin(self._receivers, doubted)
            if others.any():
                anomaly = min(anomaly, float(self._misfits(minute.levels, others).mean()))
                minute = minute._replace(trusted=others)
        if anomaly < _RELEASE_ANOMALY:
            return anomaly, changes
        nearest = self._centres[self._table(minute.levels, minute.trusted).argmin(axis=1)]
        fault = self._faults.best(minute, np.abs(minute.levels - nearest).mean(axis=0), self._misfits)
        if not fault or fault.anomaly >= _RELEASE_ANOMALY or (self.moved and fault.change != "lost"):
            return anomaly, changes
        name = self._receivers[fault.receiver]
        if fault.change == "moved":
            self.moved = name
            self._faults.note_moved(minute, fault.receiver)
        return fault.anomaly, changes | ({name: fault.change} if fault.change else {})

    def _clear(self, name: str) -> None:
        """Take a receiver as unmoved, because all fit well where it is loudest or where it once misfit."""
        self._faults.clear(self._receivers.index(name))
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

    def _route_anomalies(self, minute: Minute) -> dict[str, float]:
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

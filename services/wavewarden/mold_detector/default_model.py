"""Learning the default model: a mold, and the habits that go with it."""

from collections.abc import Iterable
from datetime import tzinfo

import numpy as np

from wavewarden.mold_detector.mold import Mold
from wavewarden.mold_detector.profiles import SMOOTHING_SECONDS, smooth
from wavewarden.mold_detector.route_statistics import RouteStatistics, utc_offset
from wavewarden.mold_detector.stored import StoredDefault
from wavewarden.mold_detector.tracks import STEP_SECONDS, Floats, LevelBuffer, Track
from wavewarden_schemas.messages.tags import MAX_RECEIVERS


class DefaultModel:
    """Learns in one pass and bounded memory, and can always learn more."""

    def __init__(self, zone: tzinfo | None, stored: StoredDefault | None = None) -> None:
        self.zone = zone
        self.receivers = list(stored.receivers) if stored else []
        self.seconds = stored.seconds if stored else 0
        self._joined = dict(stored.joined) if stored else {}
        self.mold = Mold.restore(stored) if stored else Mold.empty()
        self.habits = RouteStatistics()
        if stored and stored.receivers:
            self.habits = RouteStatistics(
                np.array(stored.transitions), np.array(stored.visits), np.array(stored.days)
            )
        self._history = LevelBuffer(SMOOTHING_SECONDS)

    @property
    def usable(self) -> bool:
        return len(self.mold.counts) > 0

    @property
    def latecomers(self) -> list[str]:
        """The receivers that missed so much of the enrolment that many cells know nothing of them."""
        return [name for name, seconds in self._joined.items() if seconds > max(self.seconds / 2, 600)]

    def admit(self, receivers: list[str]) -> None:
        """Learn these receivers too from now on."""
        if new := [name for name in receivers if name not in self.receivers]:
            self.receivers = (self.receivers + new)[:MAX_RECEIVERS]
            self._joined = dict.fromkeys(self.receivers, self.seconds) | self._joined
            self.mold.widen(len(self.receivers))
            self.habits.widen(len(self.receivers))

    def learn(self, track: Track, *, vouched: bool = False) -> None:
        """What the owner has `vouched` for counts as usual, however brief it was."""
        rows = self._history.extend(track, self.receivers)
        self.seconds += track.heard_seconds
        if not (moments := track.moments()):
            return
        levels, enough = smooth(
            rows[moments[0] - track.start + 1 : moments[-1] - track.start + 1 + SMOOTHING_SECONDS]
        )
        if not enough.any():
            return
        levels = self.mold.complete(levels[enough], track.covers(self.receivers))
        if not vouched:
            self.mold.note_shifts(levels, track.start)
        times = np.arange(moments.start, moments.stop, STEP_SECONDS)[enough]
        self.mold.absorb(levels, times.astype(np.float64), self.mold.usual_count if vouched else 1)
        self.habits.absorb(times + utc_offset(track.start, self.zone), levels)

    def transitions(self) -> Floats:
        return self.habits.transitions.astype(np.float64)

    def transitions_of(self, tracks: Iterable[Track]) -> Floats:
        """The same counts for other tracks."""
        other = DefaultModel(self.zone)
        other.admit(self.receivers)
        for track in tracks:
            other.learn(track)
        return other.transitions()

    def stored(self) -> StoredDefault:
        return StoredDefault(
            receivers=self.receivers,
            seconds=self.seconds,
            joined=self._joined,
            radius=self.mold.radius,
            cells=self.mold.cells(),
            shifts=self.mold.shifts.astype(int).tolist(),
            transitions=self.habits.transitions.tolist(),
            visits=self.habits.visits.tolist(),
            days=self.habits.days.tolist(),
        )

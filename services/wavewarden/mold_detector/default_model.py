"""Learning the default model: a mold, and the owner's routes and hours."""

from collections.abc import Iterable
from datetime import tzinfo

import numpy as np

from wavewarden.home_clock import learnt_zone, zone_name
from wavewarden.mold_detector.mold import Mold
from wavewarden.mold_detector.profiles import AVERAGING_SECONDS, smooth
from wavewarden.mold_detector.route_statistics import RouteStatistics, utc_offset
from wavewarden.mold_detector.stored import StoredDefault
from wavewarden.mold_detector.tracks import VERDICT_SECONDS, Floats, LevelBuffer, Track
from wavewarden_schemas.messages.tags import MAX_RECEIVERS


class DefaultModel:
    """What the default method has learnt of a tag, in one pass and bounded memory. It can learn more."""

    def __init__(self, tz: tzinfo | None, stored: StoredDefault | None = None) -> None:
        self.tz = learnt_zone(stored.timezone if stored else None, tz)
        self.receivers = list(stored.receivers) if stored else []
        self.seconds = stored.seconds if stored else 0
        self._joined = dict(stored.joined) if stored else {}
        self.mold = Mold(stored)
        self.routes = RouteStatistics(stored)
        self._levels = LevelBuffer(AVERAGING_SECONDS)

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
            self.routes.widen(len(self.receivers))

    def learn(self, track: Track, *, confirmed: bool = False) -> None:
        """Add a track. One that the owner has `confirmed` counts as usual, however brief it was."""
        rows = self._levels.extend(track, self.receivers)
        self.seconds += track.heard_seconds
        if not (moments := track.moments()):
            return
        first, last = moments[0] - track.start + 1, moments[-1] - track.start + 1
        levels, enough = smooth(rows[first : last + AVERAGING_SECONDS])
        if not enough.any():
            return
        levels = self.mold.complete(levels[enough], track.covers(self.receivers))
        if not confirmed:
            self.mold.note_shifts(levels, track.start)
        times = np.arange(moments.start, moments.stop, VERDICT_SECONDS)[enough]
        self.mold.absorb(levels, times.astype(np.float64), self.mold.usual_count if confirmed else 1)
        self.routes.absorb(times + utc_offset(track.start, self.tz), levels)

    def transitions(self) -> Floats:
        return self.routes.transitions.astype(np.float64)

    def transitions_of(self, tracks: Iterable[Track]) -> Floats:
        """The same counts for other tracks."""
        other = DefaultModel(self.tz)
        other.admit(self.receivers)
        for track in tracks:
            other.learn(track)
        return other.transitions()

    def stored(self) -> StoredDefault:
        return StoredDefault(
            receivers=self.receivers,
            seconds=self.seconds,
            joined=self._joined,
            timezone=zone_name(self.tz),
            radius=self.mold.radius,
            cells=self.mold.cells(),
            shifts=self.mold.shifts.astype(int).tolist(),
            transitions=self.routes.transitions.tolist(),
            visits=self.routes.visits.tolist(),
            days=self.routes.days.tolist(),
        )

"""A tag's last unusual spell, kept for "that was me"."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from wavewarden.mold_detector.stored import StoredTrack
from wavewarden.mold_detector.tracks import Track, joined

_LEAD_UP_SECONDS = 90
_LONGEST_SECONDS = 1800
_SAME_SPELL_SECONDS = 600


class AnomalyBuffer:
    def __init__(self, stored: Iterable[StoredTrack]) -> None:
        self.recent: deque[Track] = deque(maxlen=_LEAD_UP_SECONDS)
        """The latest single seconds, unusual or not."""
        self.seconds: deque[Track] = deque(maxlen=_LONGEST_SECONDS)
        for run in stored:
            for time, row in enumerate(run.levels, run.start):
                self.seconds.append(Track(time, run.receivers, np.array([row], float)))

    def extend(self) -> None:
        """The recent seconds were unusual. After a long enough calm, they begin a new spell."""
        if self.seconds and not 0 <= self.recent[-1].start - self.seconds[-1].start <= _SAME_SPELL_SECONDS:
            self.seconds.clear()
        last = self.seconds[-1].start if self.seconds else -math.inf
        self.seconds.extend(track for track in self.recent if track.start > last)

    def stored(self) -> list[StoredTrack]:
        return [
            StoredTrack(
                start=start,
                receivers=list(receivers),
                levels=[[None if math.isnan(level) else level for level in row] for row in levels.tolist()],
            )
            for start, receivers, levels in joined(self.seconds)
        ]

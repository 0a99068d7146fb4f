"""The readings behind a tag's last unusual verdicts."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from wavewarden.mold_detector.stored import StoredTrack
from wavewarden.mold_detector.tracks import Track, joined

# Chosen by judgement, not measured.
_LEAD_UP_SECONDS = 90  # kept from before an unusual verdict, which itself rests on 75 s
_MAX_BUFFERED_SECONDS = 1800
_CALM_GAP_SECONDS = 600  # after a longer calm, the buffer starts anew


class AnomalyBuffer:
    """Keeps the last unusual period, so that "that was me" can add it to the model."""

    def __init__(self, stored: Iterable[StoredTrack]) -> None:
        self.recent: deque[Track] = deque(maxlen=_LEAD_UP_SECONDS)
        """The latest single seconds, unusual or not."""
        self.seconds: deque[Track] = deque(maxlen=_MAX_BUFFERED_SECONDS)
        for run in stored:
            for time, row in enumerate(run.levels, run.start):
                self.seconds.append(Track(time, run.receivers, np.array([row], float)))

    def extend(self) -> None:
        """Add the recent seconds, because they were unusual."""
        if self.seconds and not 0 <= self.recent[-1].start - self.seconds[-1].start <= _CALM_GAP_SECONDS:
            self.seconds.clear()
        last = self.seconds[-1].start if self.seconds else -math.inf
        self.seconds.extend(track for track in self.recent if track.start > last)

    def stored(self) -> list[StoredTrack]:
        return [
            StoredTrack(start=start, receivers=[*names], levels=np.ma.masked_invalid(rows).tolist())
            for start, names, rows in joined(self.seconds)
        ]

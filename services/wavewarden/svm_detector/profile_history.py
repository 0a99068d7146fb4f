"""How new a link's profile is, which is the shape of its amplitudes across the tones."""

import math
from collections import deque

import numpy as np

from wavewarden_schemas.messages.motion import Features

_KEPT_WINDOWS = 60  # 20 s, which holds both profiles of a transmitter that switches antennas
_MIN_WINDOWS = 3  # with fewer, even noise is new
_DELAY_PACKETS, _DELAY_SECONDS = 25, (0.5, 2.0)  # half a window, so that none is compared with itself


class ProfileHistory:
    """The profiles of one stream's last 20 s.

    A person who has moved leaves the echoes of the room in a new pattern. Noise, interference and a
    transmitter that switches antennas return to patterns that the link has just had.
    """

    def __init__(self, shapes: int) -> None:
        self.shapes = shapes
        self._kept, self._count = np.empty((_KEPT_WINDOWS, shapes)), 0
        self._waiting: deque[Features] = deque(maxlen=_KEPT_WINDOWS)

    def novelty(self, features: Features) -> float:
        """Add a window, and return the logarithm of its squared distance to the nearest kept profile.

        The distance is in units of the noise between two packets. It is -inf while too little is kept.
        """
        waiting, (shortest, longest) = self._waiting, _DELAY_SECONDS
        until = features.time - min(max(_DELAY_PACKETS / (features.rate or 1), shortest), longest)
        while waiting and waiting[0].time < until:
            self._kept[self._count % _KEPT_WINDOWS] = waiting.popleft().profile
            self._count += 1
        waiting.append(features)
        if self._count < _MIN_WINDOWS:
            return -math.inf
        offsets = self._kept[: self._count] - features.profile
        offsets *= offsets
        distances = offsets.dot([1 / noise for noise in features.noise])
        nearest = distances.item(distances.argmin()) / self.shapes
        return math.log10(nearest) if nearest > 0 else -math.inf

"""Turning the raw tones of many packets into amplitudes at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Amplitudes = NDArray[np.float32]


class ToneLayout(ABC):
    """Where the live tones lie in a packet's bytes. Each is built once, so identity is equality."""

    name: str
    tones: int
    antennas: tuple[int, ...] = (0,)

    @abstractmethod
    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        """Packets x antennas x tones, in order of frequency. A garbled packet holds NaN."""


def stack(raws: Sequence[bytes], dtype: str) -> NDArray[np.generic]:
    """Packets of one length as the rows of an array."""
    return np.frombuffer(b"".join(raws), dtype).reshape(len(raws), -1)


def magnitudes(pairs: NDArray[np.generic]) -> Amplitudes:
    """The size of each complex number, whose two parts are neighbours along the last axis."""
    sizes: Amplitudes = np.abs(pairs.astype(np.float32, order="C").view(np.complex64))
    return sizes


def live_bins(lowest: int, highest: int, *, centre: int, size: int, junk: int = 0) -> tuple[int, ...]:
    """The bins of tones ±lowest..highest in order of frequency, but for the first `junk` bins."""
    tones = (*range(-highest, -lowest + 1), *range(lowest, highest + 1))
    return tuple(place for tone in tones if (place := (tone + centre) % size) >= junk)

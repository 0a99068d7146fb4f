"""The ESP32's CSI buffer, which serial lines, RuView and micro-espectre all carry.

A buffer grows with the kind of frame, but starts with the same training field whatever follows.
Only that field is used, so frames of alternating lengths share one grid of tones.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wavewarden.csi_collector.packet import BadPacketError
from wavewarden.csi_collector.tones import Amplitudes, ToneLayout, live_bins, magnitudes, stack

MIN_BINS, MAX_BINS = 16, 1024


class Grid(NamedTuple):
    """The bins of a buffer that hold live tones, in order of frequency."""

    name: str
    live: tuple[int, ...]


# The first two bins may be junk, and not every format says when.
WRAPPED = Grid("20 MHz", live_bins(1, 26, centre=0, size=64, junk=2))
CENTRED = Grid("20 MHz, centred", live_bins(1, 26, centre=32, size=64))
_HE20_WRAPPED = Grid("Wi-Fi 6", live_bins(2, 122, centre=0, size=256))
_HE20_CENTRED = Grid("Wi-Fi 6, centred", live_bins(2, 122, centre=128, size=256))

_C5_HT20 = Grid("20 MHz HT", live_bins(1, 28, centre=28, size=57, junk=2))
_C5_HT40 = Grid("40 MHz", live_bins(2, 58, centre=58, size=117, junk=2))
_C5_GRIDS = {
    53: Grid("20 MHz legacy", live_bins(1, 26, centre=26, size=53, junk=2)),
    57: _C5_HT20,
    114: _C5_HT20,  # STBC doubles the field
    117: _C5_HT40,
    234: _C5_HT40,
    245: Grid("Wi-Fi 6, 245 bins", live_bins(2, 122, centre=122, size=245, junk=2)),
}


@cache
def whole_grid(bins: int) -> Grid:
    """The grid of a buffer that has no null tones, or none that are known."""
    return Grid(f"{bins} tones", tuple(range(bins)))


def grid_of(bins: int, *, centred: bool) -> Grid:
    if not MIN_BINS <= bins <= MAX_BINS:
        raise BadPacketError("wrong length")
    if bins in _C5_GRIDS:
        return _C5_GRIDS[bins]
    if bins == 256:
        return _HE20_CENTRED if centred else _HE20_WRAPPED
    if bins < 64:
        return whole_grid(bins)
    return CENTRED if centred else WRAPPED


def looks_centred(buffer: bytes) -> bool:
    """Whether the guard tones are at the end, not in the middle. Some formats do not name the order."""
    size = 512 if len(buffer) == 512 else 128
    return buffer[size - 6 : size] == b"\0\0\0\0\0\0" and any(buffer[size // 2 - 4 : size // 2])


class BufferLayout(ToneLayout):
    """Pairs of numbers: signed bytes as they were sent, or wider ones read from text."""

    def __init__(self, grid: Grid, dtype: str) -> None:
        self.name, self.tones = grid.name, len(grid.live)
        self._live = np.array(grid.live)
        self._dtype, self._size = dtype, 2 * (max(grid.live) + 1) * np.dtype(dtype).itemsize

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        fields = [raw[: self._size] for raw in raws]
        return magnitudes(stack(fields, self._dtype)).take(self._live, axis=1)[:, np.newaxis]


layout_of = cache(BufferLayout)


@cache
def binary_layout(bins: int, centred: bool) -> ToneLayout:
    return layout_of(grid_of(bins, centred=centred), "i1")

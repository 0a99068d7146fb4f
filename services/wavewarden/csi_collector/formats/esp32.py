"""The ESP32's CSI buffer, which serial lines, RuView and micro-espectre all carry.

A buffer grows with the kind of frame, but starts with the same training field whatever follows.
Only that field is used, so frames of alternating lengths share one grid of tones.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from wavewarden.csi_collector.packet import BadPacketError, Origin
from wavewarden.csi_collector.tones import Amplitudes, ToneLayout, live_bins, magnitudes

MIN_BINS, MAX_BINS = 16, 1024
_NULL_TONES = bytes(6)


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

TWELVE_BIT_BYTES = 106
TWELVE_BIT = Grid("20 MHz legacy, 12-bit", tuple(range(1, 26)))  # every second tone; the first may be junk
_SIGNS = {0x00, 0x0F, 0xFF}  # the top byte of a small value, whether or not its sign is extended
_TOPS = {*range(0x10), *range(0xF8, 0x100)}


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


def variant(buffer: bytes) -> int:
    """Which of `origins` a buffer has, for the formats that name neither its order nor its width.

    A centred buffer has its guard tones at the end, not in the middle.
    """
    if (size := len(buffer)) == TWELVE_BIT_BYTES:
        return 2 * looks_twelve_bit(buffer)
    if size == 512:
        return buffer[506:] == _NULL_TONES and any(buffer[252:256])
    return buffer[122:128] == _NULL_TONES and buffer[60:64] != b"\0\0\0\0"


def looks_twelve_bit(buffer: bytes) -> bool:
    """Whether a C5's legacy field holds 12-bit values, its default. Only our own format says which.

    Every second byte is then the top of a value and holds a few bits, while the others range widely.
    """
    if len(buffer) != TWELVE_BIT_BYTES:
        return False
    lows, highs = buffer[4:-2:2], set(buffer[5:-2:2])
    return highs <= _SIGNS or (highs <= _TOPS and any(64 <= low < 192 for low in lows))


@cache
def _byte_magnitudes() -> Amplitudes:
    """The size of every pair of signed bytes. Looking it up takes a third of the time of computing it."""
    return magnitudes(np.arange(1 << 16, dtype="<u2").view(np.int8))


class BufferLayout(ToneLayout):
    """Pairs of numbers: signed bytes (`i1`) or 12-bit values (`i12`) as sent, or `u2` as read from text."""

    def __init__(self, grid: Grid, numbers: Literal["i1", "i12", "u2"]) -> None:
        self.name, self.tones = grid.name, len(grid.live)
        self.size = (max(grid.live) + 1) * (2 if numbers == "i1" else 4)
        """The bytes up to the last live tone."""
        self._live, self._numbers = np.array(grid.live), numbers

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        if len(set(map(len, raws))) > 1:
            raws = [raw[: self.size] for raw in raws]
        words = np.frombuffer(b"".join(raws), "<u2").reshape(len(raws), 1, -1)
        if self._numbers == "i1":
            return _byte_magnitudes().take(words.take(self._live, axis=2))
        parts = words[..., : self.size // 2]
        if self._numbers == "i12":  # the shifts extend the sign
            return magnitudes((parts << 4).view(np.int16) >> 4).take(self._live, axis=2)
        return magnitudes(parts).take(self._live, axis=2)


layout_of = cache(BufferLayout)


@lru_cache(maxsize=4096)
def origins(
    bins: int, channel: int | None, node: int | str | None, centred: bool = False
) -> tuple[Origin, ...]:
    """The origins that a binary buffer may have, by its `variant`. `centred` is set if the chip tells."""
    grids = grid_of(bins, centred=centred), grid_of(bins, centred=True)
    layouts = *(layout_of(grid, "i1") for grid in grids), layout_of(TWELVE_BIT, "i12")
    return tuple(Origin(layout, channel=channel, node=node) for layout in layouts)

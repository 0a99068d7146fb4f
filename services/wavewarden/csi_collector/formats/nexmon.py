"""Nexmon's datagrams, from Broadcom's 4339, 43455c0, 4358 and 4366c0."""

import struct
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from wavewarden.csi_collector.packet import (
    Amplitudes,
    BadPacketError,
    Layout,
    Origin,
    Packet,
    live_bins,
    magnitudes,
    stack,
)

MAGIC = b"\x11\x11"

_HEADER = struct.Struct("<2xBB6sHBBHH")
_OLD_HEADER = (0x11, 0x11)  # in place of RSSI and frame control
_TRAILERS = (0, 4)  # the Raspberry Pi's firmware adds a word to some datagrams
_FRAME_TYPES = ("management", "control", "data", "extension")


class _Floats(NamedTuple):
    """Bits in a packed tone: two signed parts above an exponent that they share."""

    part: int
    exponent: int


_CHIPS: dict[int, _Floats | None] = {
    **dict.fromkeys((0x0001, 0x4339, 0x0065, 0xA6DC, 0x4345)),  # 4339 and 43455c0: plain 16-bit pairs
    **dict.fromkeys((0x0003, 0xDEAD, 0x4358), _Floats(part=9, exponent=5)),
    **dict.fromkeys((0x006A, 0xE834, 0x4366), _Floats(part=12, exponent=6)),
}

# By the chanspec's width. Firmware overwrites three bins with status words: at 20 MHz null ones, else 0-2.
_LIVE = {
    2: (64, live_bins(1, 26, centre=0, size=64)),
    3: (128, live_bins(2, 58, centre=0, size=128, junk=3)),
    4: (256, live_bins(2, 122, centre=0, size=256, junk=3)),
}


class NexmonLayout(Layout):
    def __init__(self, width: int, floats: _Floats | None, core: int, stream: int, frames: str) -> None:
        self.bins, live = _LIVE[width]
        self.name = f"{self.bins * 20 // 64} MHz, antenna {core}, spatial stream {stream}{frames}"
        self.tones, self.antennas = len(live), (core,)
        self._live, self._floats = np.array(live), floats

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        words = np.asarray(stack(raws, "<i4"), np.int32).take(self._live, axis=1)[:, np.newaxis]
        if self._floats is None:
            return magnitudes(words.view(np.int16))
        part, exponent = self._floats
        unsigned = (1 << (part - 1)) - 1
        sizes = np.hypot((words >> (exponent + part)) & unsigned, (words >> exponent) & unsigned)
        powers = (words << (32 - exponent)) >> (32 - exponent)  # extends the sign
        return np.asarray(np.ldexp(sizes, powers), np.float32)


_layout = cache(NexmonLayout)


def parse(datagram: bytes, time: float) -> Packet:
    if len(datagram) < _HEADER.size:
        raise BadPacketError("wrong length")
    rssi, control, mac, sequence, low, high, chanspec, chip = _HEADER.unpack_from(datagram)
    frame_type = None if (rssi, control) == _OLD_HEADER else control >> 2 & 3
    origin, size = _origin(mac, low | high, chanspec, chip, frame_type)  # builds differ in byte order
    if len(datagram) - size not in _TRAILERS:
        raise BadPacketError("wrong length")
    return Packet(time, origin, datagram[_HEADER.size : size], sequence)


@lru_cache(maxsize=1024)
def _origin(mac: bytes, chain: int, chanspec: int, chip: int, frame_type: int | None) -> tuple[Origin, int]:
    if chip not in _CHIPS:
        raise BadPacketError("unknown chip")
    if (width := chanspec >> 11 & 7) not in _LIVE:
        raise BadPacketError("unknown bandwidth")
    # Beacons fill only 20 MHz of a wider channel, so they must not mix with data frames.
    frames = f", {_FRAME_TYPES[frame_type]} frames" if width > 2 and frame_type is not None else ""
    layout = _layout(width, _CHIPS[chip], chain & 7, chain >> 3 & 7, frames)
    return Origin(layout, mac.hex(":"), chanspec & 0xFF), _HEADER.size + 4 * layout.bins

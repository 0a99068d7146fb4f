"""Nexmon's datagrams, from Broadcom's 4339, 43455c0, 4358 and 4366c0."""

import struct
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wavewarden.csi_collector.packet import BadPacketError, Origin, Packet
from wavewarden.csi_collector.tones import Amplitudes, ToneLayout, live_bins, magnitudes, stack

_HEADER = struct.Struct("<4x6sHBBHH")
_TRAILERS = (0, 4)  # the Raspberry Pi's firmware adds a word to some datagrams


class _Packing(NamedTuple):
    """Bits in a packed tone: two signed parts above an exponent that they share."""

    part: int
    exponent: int


_CHIPS: dict[int, _Packing | None] = {
    **dict.fromkeys((0x0001, 0x4339, 0x0065, 0xA6DC, 0x4345)),  # 4339 and 43455c0: plain 16-bit pairs
    **dict.fromkeys((0x0003, 0xDEAD, 0x4358), _Packing(part=9, exponent=5)),
    **dict.fromkeys((0x006A, 0xE834, 0x4366), _Packing(part=12, exponent=6)),
}

_BANDS = {2: 1, 3: 2, 4: 4}
"""How many bands of 20 MHz a channel has, by the chanspec's width."""

_BAND_BINS = 64
_WIDE_PILOTS = {tone % 256 for size in (11, 39, 75, 103) for tone in (size, -size)}  # erratic at 80 MHz
_EMPTY_BAND = 0.1  # of the strongest band's amplitude


class NexmonLayout(ToneLayout):
    """The tones that every kind of frame uses in the filled bands. The firmware's status words miss them."""

    def __init__(self, bands: int, filled: range, packing: _Packing | None, chain: int) -> None:
        core, stream, bins = chain & 7, chain >> 3 & 7, bands * _BAND_BINS
        centres = ((2 * band + 1 - bands) * _BAND_BINS // 2 for band in filled)
        live = [place for centre in centres for place in live_bins(1, 26, centre=centre, size=bins)]
        if len(filled) == 4:
            live = [place for place in live if place not in _WIDE_PILOTS]
        part = f" from {20 * filled.start} of {20 * bands}" if len(filled) < bands else ""
        self.name = f"{20 * len(filled)} MHz{part}, antenna {core}, spatial stream {stream}"
        self.tones, self.antennas = len(live), (core,)
        self._live, self._packing = np.array(live), packing

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        words = np.asarray(stack(raws, "<i4"), np.int32).take(self._live, axis=1)[:, np.newaxis]
        if self._packing is None:
            return magnitudes(words.view(np.int16))
        part, exponent = self._packing
        unsigned = (1 << (part - 1)) - 1
        sizes = np.hypot((words >> (exponent + part)) & unsigned, (words >> exponent) & unsigned)
        powers = (words << (32 - exponent)) >> (32 - exponent)  # extends the sign
        return np.asarray(np.ldexp(sizes, powers), np.float32)


_layout = cache(NexmonLayout)


def parse(datagram: bytes, time: float, _sender: str) -> Packet:
    if len(datagram) < _HEADER.size:
        raise BadPacketError("wrong length")
    mac, sequence, low, high, chanspec, chip = _HEADER.unpack_from(datagram)
    if chip not in _CHIPS:
        raise BadPacketError("unknown chip")
    if (bands := _BANDS.get(chanspec >> 11 & 7)) is None:
        raise BadPacketError("unknown bandwidth")
    end = _HEADER.size + 4 * bands * _BAND_BINS
    if len(datagram) - end not in _TRAILERS:
        raise BadPacketError("wrong length")
    raw, packing = datagram[_HEADER.size : end], _CHIPS[chip]
    chain = (low | high) & 0o77  # builds differ in byte order
    layout = _layout(bands, _filled_bands(raw, bands, packing), packing, chain)
    return Packet(time, Origin(layout, mac.hex(":"), chanspec & 0xFF), raw, sequence)


def _filled_bands(raw: bytes, bands: int, packing: _Packing | None) -> range:
    """A narrow frame, such as a beacon, leaves only noise in the rest of a wide channel."""
    if bands == 1:
        return range(1)
    levels = _layout(bands, range(bands), packing, 0).decode([raw]).reshape(bands, -1).mean(axis=1)
    strong = np.flatnonzero(levels >= _EMPTY_BAND * levels.max()).tolist()
    width = next(width for width in (1, 2, 4) if strong[0] // width == strong[-1] // width)
    first = strong[0] // width * width
    return range(first, first + width)

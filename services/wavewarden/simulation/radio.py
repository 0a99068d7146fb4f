"""Simulated radio: Wi-Fi CSI from a multipath model, and BLE strength from path loss."""

import math
import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wavewarden.simulation.plan import room_at
from wavewarden_schemas.config.walks import Point

_MHZ = 2437  # Wi-Fi channel 6
_BINS = np.fft.fftfreq(64, 1 / 64)  # an ESP32's order: 0..31, then -32..-1
_LIVE = (_BINS != 0) & (np.abs(_BINS) <= 26)
_WAVENUMBERS = 2 * np.pi * (_MHZ * 1e6 + _BINS * 312_500) / 299_792_458
_RUVIEW_HEADER = struct.Struct("<IBBHIIbbBB")

# A body is a torso and four limbs, which swing this far, in metres, once a stride.
_SWINGS = np.array([0.02, 0.25, -0.25, 0.15, -0.15])
_ECHOES = np.array([0.45, 0.2, 0.2, 0.12, 0.12])  # invented strengths, as shares of the direct path
_STRIDE = 1.3  # metres, as an adult walks

BodyTrack = NDArray[np.float64]
"""One row per packet: x, y and the distance walked so far."""


class WifiLink:
    """A direct path, fixed echoes off the walls, and moving echoes off whoever is in the room."""

    def __init__(self, ends: tuple[Point, Point], node: int, seed: int = 0) -> None:
        self._ends = np.array(ends, dtype=float)
        self._node, self._sequence = node, 0
        self._random = np.random.default_rng([seed, node])
        self._span = math.dist(*ends)
        lengths = self._span + np.r_[0, self._random.uniform(1, 25, size=8)]
        self._static = _paths(lengths, np.r_[1, 0.6 * self._span / lengths[1:]])
        self._bounces = self._random.uniform(0, 20, size=len(_SWINGS))  # some echoes come by way of a wall

    def datagrams(self, count: int, tracks: Sequence[BodyTrack] = ()) -> list[bytes]:
        """The next packets, as a RuView node sends them."""
        csi = self._static + sum(map(self._echoes, tracks), np.zeros((count, 1)))
        gain = 24 * self._random.uniform(0.97, 1.03, (count, 1))
        carrier = np.exp(2j * np.pi * self._random.random((count, 1)))
        noise = self._random.normal(0, 0.6, (count, len(_BINS), 2))
        heard = csi * gain * carrier
        parts = np.stack([heard.imag, heard.real], axis=-1) + noise
        buffers = (parts * _LIVE[:, None]).round().clip(-127, 127).astype(np.int8)
        first, self._sequence = self._sequence, self._sequence + count
        return [
            _RUVIEW_HEADER.pack(0xC5110001, self._node, 1, len(_BINS), _MHZ, sequence, -52, -92, 0, 0)
            + buffer.tobytes()
            for sequence, buffer in enumerate(buffers, first)
        ]

    def _echoes(self, track: BodyTrack) -> NDArray[np.complex128]:
        legs = np.linalg.norm(track[:, None, :2] - self._ends, axis=-1) + 0.3
        swing = np.sin(2 * np.pi * track[:, 2:] / _STRIDE) * _SWINGS
        lengths = legs.sum(axis=1, keepdims=True) + self._bounces + swing + 0.1 * track[:, 2:]
        return _paths(lengths, _ECHOES * np.minimum(1, self._span / legs.prod(axis=1, keepdims=True)))


def _paths(lengths: NDArray[np.float64], strengths: NDArray[np.float64]) -> NDArray[np.complex128]:
    """The sum, on each tone, of the paths along the last axis."""
    waves = strengths[..., None] * np.exp(-1j * lengths[..., None] * _WAVENUMBERS)
    return np.asarray(waves.sum(axis=-2), dtype=np.complex128)


def ble_strength(tag: Point, scanner: Point, random: np.random.Generator) -> int:
    """In dBm: log-distance loss, a wall between rooms, and fading."""
    wall = 0 if room_at(tag) == room_at(scanner) else 8
    return round(-55 - 22 * math.log10(math.dist(tag, scanner) + 0.5) - wall + random.normal(0, 2.5))

"""Simulated radio: Wi-Fi CSI from a multipath model, and BLE strength from path loss."""

import math
import secrets
import socket
import struct
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wavewarden.csi_collector.formats import signed
from wavewarden.simulation.plan import room_at
from wavewarden_schemas.config.walks import Point

_MHZ = 2437  # Wi-Fi channel 6
_BINS = np.fft.fftfreq(64, 1 / 64)  # an ESP32's order: 0..31, then -32..-1
_LIVE = (_BINS != 0) & (np.abs(_BINS) <= 26)
_WAVENUMBERS = 2 * np.pi * (_MHZ * 1e6 + _BINS * 312_500) / 299_792_458
_RUVIEW_HEADER = struct.Struct("<IBBHIIbbBB")
PACKETS_PER_DATAGRAM = 4  # as the ESPHome component batches them at 100 a second
_ACCESS_POINT = bytes.fromhex("020000000001")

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

    def buffers(self, count: int, tracks: Sequence[BodyTrack] = ()) -> list[bytes]:
        """The next packets, as an ESP32's radio reports them."""
        csi = self._static + sum(map(self._echoes, tracks), np.zeros((count, 1)))
        gain = 24 * self._random.uniform(0.97, 1.03, (count, 1))
        carrier = np.exp(2j * np.pi * self._random.random((count, 1)))
        noise = self._random.normal(0, 0.6, (count, len(_BINS), 2))
        heard = csi * gain * carrier
        parts = np.stack([heard.imag, heard.real], axis=-1) + noise
        buffers = (parts * _LIVE[:, None]).round().clip(-127, 127).astype(np.int8)
        return [buffer.tobytes() for buffer in buffers]

    def datagrams(self, count: int, tracks: Sequence[BodyTrack] = ()) -> list[bytes]:
        """The next packets, as a RuView node sends them."""
        first, self._sequence = self._sequence, self._sequence + count
        return [
            _RUVIEW_HEADER.pack(0xC5110001, self._node, 1, len(_BINS), _MHZ, sequence, -52, -92, 0, 0)
            + buffer
            for sequence, buffer in enumerate(self.buffers(count, tracks), first)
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


class SensorFirmware:
    """A Wi-Fi sensor's side of the signed format, from one start of the board. It does no I/O."""

    def __init__(self, key: str, now: float = 0.0) -> None:
        self.transmitter = _ACCESS_POINT
        self.status = {
            "overflows": 0,
            "radio_error": 0,
            "chip": 9,
            "firmware": 1,
            "reset_reason": 1,
            "signal": -52,
        }
        self._key, self._boot = bytes.fromhex(key), secrets.token_bytes(8)
        self._key_id = signed.key_id(self._key)
        self._counter = self._answered = 0
        self._ticket = signed.NO_TICKET
        self._started = self._ticket_at = now

    def report(self, packets: Iterable[tuple[float, bytes]], now: float) -> bytes:
        """The datagram for these buffers, each with the seconds on the radio's clock."""
        self._counter += 1
        ages = int(1000 * (now - self._ticket_at)), int(now - self._started)
        head = signed.REPORT_START, self._key_id, self._boot, self._counter, self._ticket
        parts = [signed.REPORT.pack(*head, *ages, *self.status.values())]
        for seconds, buffer in packets if self._ticket != signed.NO_TICKET else ():
            frame = signed.FRAME.pack(self.transmitter, 6, 0, 1, 0, len(buffer))
            parts += signed.RECORD.pack(round(seconds * 1e6) % (1 << 32), -52, -92, frame), buffer
        return signed.sign(self._key, b"".join(parts))

    def hear(self, answer: bytes, now: float) -> None:
        """Take the ticket from the collector's answer, unless that is forged or old."""
        if answer.startswith(signed.ANSWER_START) and signed.is_signed(self._key, answer):
            _, _, boot, counter, ticket = signed.ANSWER.unpack_from(answer)
            if boot == self._boot and counter > self._answered:
                self._answered, self._ticket, self._ticket_at = counter, ticket, now


class SimulatedSensor:
    """A Wi-Fi sensor on a real socket. Its radio's clock is the caller's, so a story may be hurried."""

    def __init__(self, key: str, collector: tuple[str, int]) -> None:
        self.firmware = SensorFirmware(key, time.monotonic())
        self._collector = collector
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._waiting: list[tuple[float, bytes]] = []

    def send(self, buffers: Iterable[bytes], times: Iterable[float]) -> None:
        """Send these packets, with their times in seconds, once they fill a datagram."""
        self._waiting += zip(map(float, times), buffers, strict=True)
        while len(self._waiting) >= PACKETS_PER_DATAGRAM:
            self.report(self._waiting[:PACKETS_PER_DATAGRAM])
            del self._waiting[:PACKETS_PER_DATAGRAM]

    def report(self, packets: Iterable[tuple[float, bytes]] = ()) -> None:
        """Send one datagram now."""
        with suppress(BlockingIOError):
            while True:
                self.firmware.hear(self._socket.recv(256), time.monotonic())
        with suppress(BlockingIOError):
            self._socket.sendto(self.firmware.report(packets, time.monotonic()), self._collector)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()


def ble_strength(tag: Point, scanner: Point, random: np.random.Generator) -> int:
    """In dBm: log-distance loss, a wall between rooms, and fading."""
    wall = 0 if room_at(tag) == room_at(scanner) else 8
    return round(-55 - 22 * math.log10(math.dist(tag, scanner) + 0.5) - wall + random.normal(0, 2.5))

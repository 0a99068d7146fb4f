"""What every format is read into. Tones stay raw until a window needs them, and are then decoded in bulk."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Amplitudes = NDArray[np.float32]

# Causes for which packets are dropped, and which a link's problem explains.
OTHER_FORMAT = "other format"
OTHER_SENDER = "other sender"
OTHER_NODE = "other node"
OTHER_TRANSMITTER = "other transmitter"
OTHER_LAYOUT = "other channel or layout"
NO_ANTENNA = "antenna missing"
TOO_FAST = "too fast"


class BadPacketError(ValueError):
    """Its message is the cause, from a small fixed set, under which the packet is counted."""


class BadFileError(Exception):
    """Nothing further can be read. The message says why, and leaves naming the file to the caller."""


class CutOffError(BadFileError):
    """The file ends inside a packet. What came before it is good."""


class ToneLayout(ABC):
    """Where the live tones lie in a packet's bytes. Each is built once, so identity is equality."""

    name: str
    tones: int
    antennas: tuple[int, ...] = (0,)

    @abstractmethod
    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        """Packets x antennas x tones, in order of frequency. A garbled packet holds NaN."""


class Origin(NamedTuple):
    """What must stay the same for the amplitudes of two packets to be comparable."""

    layout: ToneLayout
    transmitter: str | None = None
    channel: int | None = None
    node: int | str | None = None
    """The receiver, where several share a port or a file."""

    def __str__(self) -> str:
        node = None if self.node is None else f"node {self.node}"
        transmitter = self.transmitter and f"transmitter {self.transmitter}"
        channel = f"channel {self.channel}" if self.channel else None
        return ", ".join(filter(None, (node, transmitter, channel, self.layout.name)))


@dataclass(slots=True)
class Packet:
    time: float
    """Seconds, on any clock that does not run backwards."""
    origin: Origin
    raw: bytes
    stamp: int = 0
    """The device's sequence number or microsecond count. A copy repeats both this and `raw`."""
    after_break: bool = False
    """Whether the device restarted just before it."""

    @property
    def amplitudes(self) -> Amplitudes:
        """Antennas x tones."""
        amplitudes: Amplitudes = self.origin.layout.decode([self.raw])[0]
        return amplitudes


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

"""What every format is read into. Tones stay raw until a window needs them, and are then decoded in bulk."""

from dataclasses import dataclass
from typing import NamedTuple

from wavewarden.csi_collector.tones import Amplitudes, ToneLayout


class Drop:
    """The causes for dropping a packet that a link's problem explains."""

    OTHER_FORMAT = "other format"
    OTHER_SENDER = "other sender"
    OTHER_NODE = "other node"
    OTHER_TRANSMITTER = "other transmitter"
    OTHER_LAYOUT = "other channel or layout"
    NO_ANTENNA = "antenna missing"
    TOO_FAST = "too fast"
    OTHER_KEY = "unknown key"
    OTHER_VERSION = "other version"
    OTHER_SESSION = "old ticket"  # a recording, or the one datagram that a sensor sends after our restart
    FORGED = "forged"
    REPLAYED = "replayed"
    DELAYED = "delayed"
    SHARED_KEY = "shared key"


class BadPacketError(ValueError):
    """A packet cannot be used. The message is the cause, from a small fixed set, that counts it."""


class BadFileError(Exception):
    """Nothing further can be read. The message says why, and leaves naming the file to the caller."""


class CutOffError(BadFileError):
    """The file ends inside a packet. What came before it is good."""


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
    """One measurement of the channel, as any format reports it."""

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

"""From csi-collector: windows of CSI, and the health of each link."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from wavewarden_schemas.messages.base import Id, Message
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import Name, Text

_FLOAT32 = 4


class Window(Message):
    """The latest stretch of one link's CSI. It needs no other window to be understood."""

    link: Name
    """The link's name."""
    stream: Id
    """New whenever the collector, transmitter, channel or tone layout changes."""
    sequence: NonNegativeInt
    """Rises within a stream."""
    time: float
    """When its last packet arrived, in Unix seconds."""
    elapsed: NonNegativeFloat = 0
    """Seconds from the stream's first packet to the last here. Unlike `time`, bursts do not bend it."""
    transmitter: Id | None = None
    """The MAC address that sent the packets, where the format names it."""
    channel: int | None = None
    """The Wi-Fi channel, where the format names it."""
    antennas: Annotated[int, Field(ge=1, le=16)] = 1
    """Receiving antennas."""
    tones: Annotated[int, Field(ge=1, le=1024)]
    """Live tones per antenna, in order of frequency."""
    offsets: bytes
    """Little-endian float32, one per packet, ascending: its time less `time`, so the last is 0."""
    amplitudes: bytes
    """Little-endian float32, packets x antennas x tones, not normalised."""
    unfit: Text = ""
    """Why these packets must get no verdict, such as two senders under one address. Usually empty."""

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        whole = self.offsets and len(self.offsets) % _FLOAT32 == 0
        if not whole or len(self.amplitudes) != len(self.offsets) * self.antennas * self.tones:
            raise ValueError("amplitudes must hold antennas x tones values for each offset")
        return self


class Chip(StrEnum):
    """The chips that the ESPHome component runs on, by ESPHome's names."""

    ESP32 = "esp32"
    S2 = "esp32s2"
    S3 = "esp32s3"
    C3 = "esp32c3"
    C5 = "esp32c5"
    C6 = "esp32c6"


class WifiSensorStatus(Message):
    """What a Wi-Fi sensor last said of itself, in a signed and fresh datagram."""

    key_id: Id
    """Names the sensor's key without giving it away."""
    heard: float
    """When, in Unix seconds."""
    address: Id
    """The IP address that it came from. A port mapping may put its own in that place."""
    chip: Chip | None
    """Null for a chip that this release does not know."""
    firmware: NonNegativeInt
    """The revision of the ESPHome component."""
    signal: int
    """How well it hears the access point, in dBm."""
    uptime: NonNegativeInt
    """Seconds since it started."""
    started_by: Literal["power_on", "software", "crash", "brownout", "other"]
    """The cause of that start. `brownout` means that its supply voltage dropped."""
    restarts: NonNegativeInt
    """How often it has restarted while this collector listened."""
    overflows: NonNegativeInt
    """Packets since its start that it had no time to send."""
    radio_error: int
    """ESP-IDF's error code if it could not start measuring, and otherwise 0."""


class LinkHealth(Message):
    """How well packets arrive on one link."""

    link: Name
    """The link's name."""
    rate: NonNegativeFloat
    """Good packets per second."""
    packets: NonNegativeInt
    """Good packets since the start."""
    rejected: dict[str, NonNegativeInt] = {}
    """Packets dropped since the start, by cause."""
    transmitter: str | None = None
    """The MAC address that the link follows, where the format names it."""
    channel: int | None = None
    """The Wi-Fi channel, where the format names it."""
    layout: Text | None = None
    """The kind of frame and the order of tones that the link follows, in words."""
    sensor: WifiSensorStatus | None = None
    """What is last known of the board, for a link with a key. It outlasts a silence."""
    problem: Text | None = None
    """What is wrong and how to fix it. Null when all is well."""
    problem_detail: Problem | None = None
    """The same problem as data."""

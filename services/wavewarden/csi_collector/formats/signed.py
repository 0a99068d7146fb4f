"""The signed datagrams of the ESPHome component. docs/sensor-protocol.md describes them byte by byte.

The board sends its radio's buffers untouched. What their tones mean is decided here, so that a wrong guess
about a chip is mended by an update of Wavewarden and not by flashing every board.
"""

import hmac
import struct
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from wavewarden.csi_collector.formats import esp32
from wavewarden.csi_collector.packet import BadPacketError, Origin, Packet
from wavewarden_schemas.messages.csi import Chip

MAGIC, VERSION = b"WW", 1
REPORT_START = MAGIC + bytes((VERSION, 1))
ANSWER_START = MAGIC + bytes((VERSION, 2))
KEY_ID = slice(4, 12)
"""Where a datagram of any version names its key."""

SIGNATURE_BYTES = 16
NO_TICKET = bytes(16)
REPORT = struct.Struct("<4s8s8sQ16sIIIiBBBb")
ANSWER = struct.Struct("<4s8s8sQ16s")
RECORD = struct.Struct("<Ibb12s")
"""The radio's microseconds, the signal, the noise, and then a `FRAME`. The buffer follows."""

FRAME = struct.Struct("<6sBBBBH")
"""The transmitter, the channel, the secondary channel, the kind of frame, flags, and the buffer's length."""

CHIPS = {0: Chip.ESP32, 2: Chip.S2, 9: Chip.S3, 5: Chip.C3, 23: Chip.C5, 13: Chip.C6}
"""By ESP-IDF's `CONFIG_IDF_FIRMWARE_CHIP_ID`."""

_RECORD_BYTES = RECORD.size
_WIFI_6_CHIPS = (Chip.C5, Chip.C6)
_KINDS = {0: "802.11g", 1: "802.11n", 3: "802.11ac"}  # by `sig_mode`
_WIFI_6_KINDS = {0: "802.11b", 1: "802.11g", 2: "802.11n", 3: "802.11ac"}  # by `cur_bb_format`
_FLAGS = {0x02: " wide", 0x04: " STBC", 0x08: " broadcast"}  # those that change how a frame is sent
_LEGACY_BINS = 64  # the field with which each buffer begins, on the chips without Wi-Fi 6


class ReportHead(NamedTuple):
    """The head of a datagram from a sensor, field by field as `REPORT` packs it."""

    start: bytes
    key_id: bytes
    boot: bytes
    """Random, and new at each start of the board."""
    counter: int
    ticket: bytes
    """The latest that the collector gave it."""
    ticket_age: int
    """Milliseconds since it got that ticket."""
    uptime: int
    overflows: int
    radio_error: int
    chip: int
    firmware: int
    reset_reason: int
    signal: int


def key_id(key: bytes) -> bytes:
    """The public name of a key."""
    return hmac.digest(key, b"wavewarden key id", "sha256")[: KEY_ID.stop - KEY_ID.start]


def sign(key: bytes, body: bytes) -> bytes:
    """The body with its signature after it."""
    return body + hmac.digest(key, body, "sha256")[:SIGNATURE_BYTES]


def is_signed(key: bytes, datagram: bytes) -> bool:
    signature = hmac.digest(key, datagram[:-SIGNATURE_BYTES], "sha256")[:SIGNATURE_BYTES]
    return hmac.compare_digest(signature, datagram[-SIGNATURE_BYTES:])


def read_report(datagram: bytes) -> ReportHead:
    if len(datagram) < REPORT.size + SIGNATURE_BYTES:
        raise BadPacketError("wrong length")
    return ReportHead._make(REPORT.unpack_from(datagram))


def read_packets(datagram: bytes, chip: int, rejected: Counter[str]) -> list[Packet]:
    """The packets of a report, stamped by the radio and not yet timed. A useless record spoils no other."""
    packets, place, end = [], REPORT.size, len(datagram) - SIGNATURE_BYTES
    described = None
    while (start := place + _RECORD_BYTES) <= end:
        stamp, _, _, frame = RECORD.unpack_from(datagram, place)
        if frame != described:
            described, (origin, length, used) = frame, _describe(chip, frame)
        if origin:
            packets.append(Packet(0.0, origin, datagram[start : start + used], stamp))
        else:
            rejected["wrong length"] += 1
        place = start + length
    if place != end:
        raise BadPacketError("wrong length")
    return packets


@lru_cache(maxsize=4096)
def _describe(chip: int, frame: bytes) -> tuple[Origin | None, int, int]:
    """A frame's origin, the length of its buffer, and how much of that is used. A useless one has no origin.

    An access point sends each kind of frame, and broadcasts, from its antennas in another way. They would
    read as motion where they alternate, so each gets a layout of its own, and a link follows one.
    """
    transmitter, channel, secondary, kind, flags, length = FRAME.unpack(frame)
    wifi_6 = CHIPS.get(chip) in _WIFI_6_CHIPS
    bins = length // 2 if wifi_6 else min(length // 2, _LEGACY_BINS)
    try:
        grid = esp32.grid_of(bins, centred=wifi_6 or secondary != 0)
    except BadPacketError:
        return None, length, 0
    name = (_WIFI_6_KINDS if wifi_6 else _KINDS).get(kind, "802.11ax")
    name += "".join(word for flag, word in _FLAGS.items() if flags & flag)
    layout = esp32.layout_of(grid._replace(name=f"{name}, {grid.name}"), "i1")
    return Origin(layout, transmitter.hex(":"), channel), length, layout.size

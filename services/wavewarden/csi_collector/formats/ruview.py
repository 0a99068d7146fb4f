"""The datagrams of RuView's ESP32 node, and the JSON lines that its own recorder makes of them."""

import json
import struct
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import IO

from wavewarden.csi_collector.formats import esp32
from wavewarden.csi_collector.formats.lines import MAX_LINE_BYTES
from wavewarden.csi_collector.packet import BadPacketError, CutOffError, Drop, Origin, Packet

START = b"\x01\x00"
FAMILY = b"\x11\xc5"
"""The next two bytes. Its other datagrams share them: derived data, health, and the time of a mesh."""

_MAGIC = int.from_bytes(START + FAMILY, "little")
_HEADER = struct.Struct("<IQI4x")  # the middle field holds the node, its antennas, the bins and the megahertz
_SHAPE = struct.Struct("<BBHI")
_HEADER_BYTES = _HEADER.size


def parse(datagram: bytes, time: float, _sender: str) -> Packet:
    try:
        magic, shape, sequence = _HEADER.unpack_from(datagram)
    except struct.error:
        raise BadPacketError("wrong length") from None
    if magic != _MAGIC:
        raise BadPacketError(Drop.OTHER_FORMAT)
    end, origins = _describe(shape, len(datagram))
    buffer = datagram[_HEADER_BYTES:end]
    return Packet(time, origins[esp32.variant(buffer)], buffer, sequence)


@lru_cache(maxsize=4096)
def _describe(shape: int, length: int) -> tuple[int, tuple[Origin, ...]]:
    """Where the first antenna's buffer ends, and its origins."""
    node, antennas, bins, megahertz = _SHAPE.unpack(shape.to_bytes(_SHAPE.size, "little"))
    if not antennas or length != _HEADER_BYTES + 2 * antennas * bins:
        raise BadPacketError("wrong length")
    return _HEADER_BYTES + 2 * bins, esp32.origins(bins, _channel(megahertz), node)


def read_json_lines(file: IO[bytes], rejected: Counter[str]) -> Iterator[Packet]:
    while line := file.readline(MAX_LINE_BYTES):
        try:
            if line.strip() and (packet := _parse_json(line)):
                yield packet
        except BadPacketError as error:
            if not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES:
                raise CutOffError(f"its last line is cut off after {len(line)} bytes") from None
            rejected[str(error)] += 1


def _parse_json(line: bytes) -> Packet | None:
    try:
        row = json.loads(line)
        if "iq_hex" not in row:
            return None
        buffer, time, node = bytes.fromhex(row["iq_hex"]), float(row["timestamp"]), int(row["node_id"])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise BadPacketError("garbled") from None
    if len(buffer) % 2 or not abs(time) < 1e11 or not 0 <= node <= 255:
        raise BadPacketError("garbled")
    return Packet(time, esp32.origins(len(buffer) // 2, None, node)[esp32.variant(buffer)], buffer)


def _channel(megahertz: int) -> int | None:
    if megahertz == 2484:
        return 14
    if 2412 <= megahertz < 2484:
        return (megahertz - 2407) // 5
    return (megahertz - 5000) // 5 if 5000 < megahertz < 6000 else None

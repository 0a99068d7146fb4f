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

STARTS = [bytes((kind, 0)) for kind in range(1, 16)]
"""How its magics begin. The first marks CSI, and the others what the node derives from it."""

_HEADER = struct.Struct("<4xBBHII4x")


def parse(datagram: bytes, time: float, _sender: str) -> Packet | None:
    """The datagram's packet, or None for derived data, which is neither CSI nor a fault."""
    if datagram[2:4] != b"\x11\xc5":
        raise BadPacketError(Drop.OTHER_FORMAT)
    if datagram[0] != 1:
        return None
    if len(datagram) < _HEADER.size:
        raise BadPacketError("wrong length")
    node, antennas, bins, megahertz, sequence = _HEADER.unpack_from(datagram)
    if not antennas or len(datagram) != _HEADER.size + 2 * antennas * bins:
        raise BadPacketError("wrong length")
    buffer = datagram[_HEADER.size : _HEADER.size + 2 * bins]
    return Packet(time, _origin(node, megahertz, bins, esp32.looks_centred(buffer)), buffer, sequence)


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
    return Packet(time, _origin(node, 0, len(buffer) // 2, esp32.looks_centred(buffer)), buffer)


@lru_cache(maxsize=4096)
def _origin(node: int, megahertz: int, bins: int, centred: bool) -> Origin:
    return Origin(esp32.binary_layout(bins, centred), channel=_channel(megahertz), node=node)


def _channel(megahertz: int) -> int | None:
    if megahertz == 2484:
        return 14
    if 2412 <= megahertz < 2484:
        return (megahertz - 2407) // 5
    return (megahertz - 5000) // 5 if 5000 < megahertz < 6000 else None

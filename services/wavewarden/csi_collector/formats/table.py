"""The table of CSI formats: how each is recognised and read.

Which transports carry a format is in `wavewarden_schemas.config.links`, since the configuration checks it.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from typing import IO, NamedTuple, Protocol

from wavewarden.csi_collector.formats import amplitudes, espectre, intel, lines, nexmon, pcap, ruview
from wavewarden.csi_collector.packet import BadFileError, BadPacketError, Drop, Packet
from wavewarden_schemas.config.links import Format


class StreamParser(Protocol):
    """Finds the packets in a stream of bytes. A `DeviceClock` then times them by their stamps."""

    def parse(self, chunk: bytes) -> list[Packet]: ...
    def finish(self) -> list[Packet]: ...


class DatagramFormat(NamedTuple):
    """A format that is known by its first two bytes. `parse` takes a datagram, its time and its sender."""

    name: Format
    start: bytes
    parse: Callable[[bytes, float, str], Packet]


class StreamFormat(NamedTuple):
    """A format that is the same on a wire and in a file, where `sniff` knows it by the first chunk."""

    name: Format
    title: str
    sniff: Callable[[bytes], bool]
    parser: Callable[[Counter[str]], StreamParser]


class FileFormat(NamedTuple):
    """A format of files only. `read` counts the packets that it drops, by cause."""

    title: str
    sniff: Callable[[bytes], bool]
    read: Callable[[IO[bytes], Counter[str]], Iterator[Packet]]


def _read_capture(file: IO[bytes], rejected: Counter[str]) -> Iterator[Packet]:
    for datagram, time, sender in pcap.read_datagrams(file):
        try:
            if datagram[:2] in _BY_START and (packet := parse_datagram(datagram, time, sender)):
                yield packet
        except BadPacketError as error:
            rejected[str(error)] += 1


FORMATS = (  # a file is of the first format that knows it
    DatagramFormat(Format.RUVIEW, ruview.START, ruview.parse),
    DatagramFormat(Format.NEXMON, b"\x11\x11", nexmon.parse),
    DatagramFormat(Format.ESPECTRE, b"SC", espectre.parse),
    FileFormat("pcap", lambda head: head.startswith(pcap.MAGICS), _read_capture),
    FileFormat("micro-espectre npz", lambda head: head.startswith(b"PK\3\4"), espectre.read_npz),
    StreamFormat(Format.INTEL, "Intel 5300 .dat", intel.holds_record, intel.RecordReader),
    StreamFormat(Format.ESP_CSI, "ESP32 CSI_DATA lines", lambda it: lines.LINE_MARK in it, lines.LineReader),
    FileFormat("RuView JSON", lambda head: b'"iq_hex"' in head, ruview.read_json_lines),
    FileFormat("amplitude CSV", amplitudes.is_text, amplitudes.read_amplitudes),
)
_BY_START = {row.start: row for row in FORMATS if isinstance(row, DatagramFormat)}


def parse_datagram(
    datagram: bytes, time: float, sender: str, allowed: Container[Format] = frozenset(Format)
) -> Packet | None:
    """The packet in a datagram, or None if the datagram is in order but holds no CSI."""
    found = _BY_START.get(datagram[:2])
    if found and found.name in allowed:
        return found.parse(datagram, time, sender)
    if datagram[2:4] == ruview.FAMILY and Format.RUVIEW in allowed:
        return None
    raise BadPacketError(Drop.OTHER_FORMAT)


def stream_format(carried: Container[Format]) -> StreamFormat:
    """The format to expect on a transport that carries these."""
    return next(row for row in FORMATS if isinstance(row, StreamFormat) and row.name in carried)


def file_format(head: bytes) -> StreamFormat | FileFormat:
    """The format of a file that begins with these bytes."""
    rows = [row for row in FORMATS if not isinstance(row, DatagramFormat)]
    if found := next((row for row in rows if row.sniff(head)), None):
        return found
    raise BadFileError(f"it holds no CSI; expected one of {', '.join(row.title for row in rows)}")

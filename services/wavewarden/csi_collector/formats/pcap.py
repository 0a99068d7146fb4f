"""Captures of any of the UDP formats, as tcpdump and Wireshark save them."""

import socket
import struct
from collections.abc import Iterator
from typing import IO

from wavewarden.csi_collector.packet import BadFileError, CutOffError

MAGICS = (b"\xd4\xc3\xb2\xa1", b"\xa1\xb2\xc3\xd4", b"\x4d\x3c\xb2\xa1", b"\xa1\xb2\x3c\x4d", b"\n\r\r\n")

_MAX_FRAME_BYTES = 1_000_000  # far above any network's frames
_UDP = 17
_LINK_HEADER_BYTES = {0: 4, 1: 14, 12: 0, 101: 0, 113: 16, 228: 0, 276: 20}
"""By link type: loopback, Ethernet, bare IP and Linux's "any" interface."""


class _CheckedFile:
    """A file that refuses huge and short reads. dpkt trusts a record's size, and takes a part for whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek = file, file.seek

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_FRAME_BYTES:
            raise CutOffError(f"it is damaged from byte {self._file.tell()} on")
        data = self._file.read(size)
        if 0 < len(data) < size:
            raise CutOffError(f"its last record is cut off {size - len(data)} bytes short")
        return data


def read_datagrams(file: IO[bytes]) -> Iterator[tuple[bytes, float, str]]:
    """Each UDP datagram, with its time and its sender."""
    import dpkt

    try:
        reader = dpkt.pcap.UniversalReader(_CheckedFile(file))
        if (start := _LINK_HEADER_BYTES.get(reader.datalink())) is None:
            raise BadFileError("it holds no IP traffic; capture with `tcpdump -i wlan0 udp -w FILE`")
        for time, frame in reader:
            if not frame:
                raise CutOffError("its last record is cut off after the header")
            ip = frame[start:]
            if len(ip) > 28 and ip[0] >> 4 == 4 and ip[9] == _UDP:
                udp = ip[(ip[0] & 15) * 4 :]
                yield udp[8 : int.from_bytes(udp[4:6], "big")], float(time), socket.inet_ntoa(ip[12:16])
    except (dpkt.Error, struct.error, ValueError):
        raise CutOffError(f"it is damaged from byte {file.tell()} on") from None

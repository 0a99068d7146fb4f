"""The records of the Linux 802.11n CSI Tool for the Intel 5300, in a `.dat` file or a TCP stream."""

import struct
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from wavewarden.csi_collector.packet import BadPacketError, CutOffError, Origin, Packet
from wavewarden.csi_collector.tones import Amplitudes, ToneLayout, magnitudes, stack

_CSI = 0xBB
_TONES = 30
_PREFIX = 3  # length and code
_HEADER = struct.Struct("<I4xBB5xBHH")
_ORDER_AT = 15
_WIDE = 0x800
_MAX_RECORD_BYTES = 4096  # several times the largest CSI record


class IntelLayout(ToneLayout):
    """Each receiving antenna's view of the first transmit stream."""

    tones = _TONES

    def __init__(self, antennas: tuple[int, ...], streams: int, wide: bool) -> None:
        self.name = f"{40 if wide else 20} MHz, antennas {'+'.join(map(str, antennas))}, {streams} streams"
        self.antennas = antennas
        chains, tones, parts = np.ix_(range(len(antennas)), range(_TONES), range(2))
        bits = tones * (3 + 16 * len(antennas) * streams) + 3 + 16 * streams * chains + 8 * parts
        self._bytes = _HEADER.size + bits.reshape(len(antennas), -1) // 8
        self._shifts = (bits.reshape(len(antennas), -1) % 8).astype(np.uint16)

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        records = stack(raws, "u1").astype(np.uint16)
        low, high = records.take(self._bytes, axis=1), records.take(self._bytes + 1, axis=1, mode="clip")
        by_chain = magnitudes(((low | high << 8) >> self._shifts).astype(np.int8))
        # The card sorts its chains by signal strength, so their order changes from packet to packet.
        antenna_of = records[:, _ORDER_AT, np.newaxis] >> 2 * np.arange(len(self.antennas)) & 3
        return np.take_along_axis(by_chain, antenna_of.argsort(kind="stable")[..., np.newaxis], axis=1)


_layout = cache(IntelLayout)


def parse_record(body: bytes) -> Packet:
    """Parse one record. The packet's time is left to a clock, which reads its stamp."""
    if len(body) < _HEADER.size:
        raise BadPacketError("wrong length")
    ticks, chains, streams, order, size, rate = _HEADER.unpack_from(body)
    expected = (_TONES * (16 * chains * streams + 3) + 7) // 8
    if not (1 <= chains <= 3 and 1 <= streams <= 3 and size == expected == len(body) - _HEADER.size):
        raise BadPacketError("wrong length")
    return Packet(0.0, _origin(chains, streams, order, bool(rate & _WIDE)), body, ticks)


@lru_cache(maxsize=1024)
def _origin(chains: int, streams: int, order: int, wide: bool) -> Origin:
    antennas = sorted({order >> 2 * chain & 3 for chain in range(chains)})
    return Origin(_layout(tuple(antennas if len(antennas) == chains else range(chains)), streams, wide))


def holds_record(head: bytes) -> bool:
    """Whether the bytes hold a good packet. The format has no magic to go by."""
    return any(RecordReader(Counter()).parse(head))


class RecordReader:
    """Finds the packets in a stream of bytes. After damage it picks up again at the next good one."""

    def __init__(self, rejected: Counter[str]) -> None:
        self._rejected = rejected
        self._rest = b""
        self._lost = False

    def parse(self, chunk: bytes) -> list[Packet]:
        data, at = self._rest + chunk, 0
        packets = []
        while at + _PREFIX <= len(data):
            size, code = int.from_bytes(data[at : at + 2], "big"), data[at + 2]
            if not 0 < size <= _MAX_RECORD_BYTES or (self._lost and code != _CSI):
                at = self._skip(data, at)
            elif (end := at + 2 + size) > len(data):
                break
            else:
                try:
                    if code == _CSI:
                        packets.append(parse_record(data[at + _PREFIX : end]))
                    at, self._lost = end, False
                except BadPacketError:
                    at = self._skip(data, at)
        self._rest = data[at:]
        return packets

    def finish(self) -> list[Packet]:
        """Check that a file ended with a whole record."""
        if self._rest:
            raise CutOffError(f"its last record is cut off after {len(self._rest)} bytes")
        return []

    def _skip(self, data: bytes, at: int) -> int:
        """The next place where a CSI record could start."""
        if not self._lost:
            self._rejected["garbled"] += 1
        self._lost = True
        code = data.find(_CSI, at + _PREFIX)
        return (len(data) if code < 0 else code) - 2

"""The `CSI_DATA` lines of esp-csi and ESP32-CSI-Tool."""

import binascii
import re
from collections import Counter
from functools import cache, lru_cache
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from wavewarden.csi_collector.formats import esp32
from wavewarden.csi_collector.formats.integers import read_lists
from wavewarden.csi_collector.packet import BadPacketError, CutOffError, Origin, Packet

LINE_MARK = b"CSI_DATA"
MAX_LINE_BYTES = 16_384  # over twice the longest line, of 1,024 values

_MAC = re.compile(rb"[0-9a-f]{2}(:[0-9a-f]{2}){5}")
_ENDS_A_HEAD = (b"[", b"\n", LINE_MARK)
_RADAR_BINS = 52  # console_test removes the null tones itself
_C5_LEGACY = esp32.grid_of(esp32.TWELVE_BIT_BYTES // 2, centred=True)
_MAYBE_TWELVE_BIT = (esp32.layout_of(_C5_LEGACY, "i1"), esp32.layout_of(_C5_LEGACY, "u2"))  # base64, decimal


class _Columns(NamedTuple):
    """Places in the line, whose `type` column is 0."""

    mac: int
    channel: int
    secondary: int | None
    ticks: int
    length: int


_C5 = _Columns(mac=2, channel=8, secondary=None, ticks=9, length=12)
_ESP_CSI = _Columns(mac=2, channel=16, secondary=17, ticks=18, length=22)
_CSI_TOOL = _Columns(mac=2, channel=16, secondary=17, ticks=18, length=24)
_RADAR = _Columns(mac=5, channel=19, secondary=20, ticks=21, length=27)
_DIALECTS = {15: _C5, 25: _ESP_CSI, 26: _CSI_TOOL, 30: _RADAR}
_PICKERS = {
    count: (itemgetter(at.mac, at.channel, at.secondary or 0, at.length), at.ticks)
    for count, at in _DIALECTS.items()
}

_Cells = tuple[bytes, bytes, bytes, bytes]
_Line = tuple[int, _Cells, bytes, bytes | None, bytes]
"""A line's number of columns, the cells that give its origin, its time, and its data as base64 or a list."""


class LineReader:
    """Finds the packets in a stream of bytes, among log lines and whatever else a serial port carries."""

    def __init__(self, rejected: Counter[str]) -> None:
        self._rejected = rejected
        self._rest = b""

    def parse(self, chunk: bytes) -> list[Packet]:
        text = self._rest + chunk
        end = max(text.rfind(b"\n"), text.rfind(b"\r", -MAX_LINE_BYTES)) + 1
        text, self._rest = text[:end], text[end:]
        if len(self._rest) > MAX_LINE_BYTES:
            self._rejected["line too long"] += 1
            self._rest = b""
        return _parse(text, self._rejected)

    def finish(self) -> list[Packet]:
        """Parse a file's last line, which may lack its line end and still be whole."""
        faults: Counter[str] = Counter()
        packets = _parse(self._rest, faults)
        if faults:
            raise CutOffError(f"its last line is cut off after {len(self._rest)} bytes")
        return packets


def _parse(text: bytes, rejected: Counter[str]) -> list[Packet]:
    if uniform := _parse_uniform(text):
        return uniform
    if not (lines := _split(text, rejected)):
        return []
    packets = []
    for (columns, cells, ticks, encoded, written), listed in zip(
        lines, read_lists([line[-1] for line in lines]), strict=True
    ):
        try:
            raw = listed if encoded is None else binascii.a2b_base64(encoded, strict_mode=True)
            if raw is None:
                raise BadPacketError("garbled")
            origin = _origin(columns, cells, len(raw), encoded is None)
            if origin.layout is _MAYBE_TWELVE_BIT[encoded is None]:
                origin, raw = _by_width(origin, raw, written)
            packets.append(Packet(0.0, origin, raw, int(ticks) & 0xFFFFFFFF))
        except ValueError as error:
            rejected[str(error) if isinstance(error, BadPacketError) else "garbled"] += 1
    return packets


def _parse_uniform(text: bytes) -> list[Packet]:
    """The packets of a text that is nothing but sound lines of one origin, as most are, or else none.

    It works column by column, which spares a third of the time. `_parse` names what is wrong with the rest.
    """
    columns = text.count(b",", 0, text.find(b"[")) + 1
    if columns not in _DIALECTS:
        return []
    parts = _line_pattern(columns).split(text)
    between, heads, macs, channels, secondaries, ticks, lengths, lists = (parts[at::8] for at in range(8))
    if any(between) or any(map(b"".join(heads).__contains__, _ENDS_A_HEAD)):
        return []
    if not all(map(_all_alike, (macs, channels, secondaries, lengths))):
        return []
    raws = list(filter(None, read_lists(lists)))
    if len(raws) < len(lists) or not _all_alike(list(map(len, raws))):
        return []
    try:
        origin = _origin(columns, (macs[0], channels[0], secondaries[0], lengths[0]), len(raws[0]), True)
        stamps = [stamp & 0xFFFFFFFF for stamp in map(int, ticks)]
    except ValueError:
        return []
    return (
        []
        if origin.layout in _MAYBE_TWELVE_BIT
        else list(map(Packet, repeat(0.0), repeat(origin), raws, stamps))
    )


def _all_alike(column: list[bytes] | list[int]) -> bool:
    return column[1:] == column[:-1]


@cache
def _line_pattern(columns: int) -> re.Pattern[bytes]:
    """Its groups are the head, the cells of `_Columns` within it, and the list."""
    at = _DIALECTS[columns]
    cells = [rb"([^,]*+)," if place in at else rb"[^,]*+," for place in range(1, columns - 1)]
    if at.secondary is None:
        cells[at.channel - 1] += b"()"
    return re.compile(LINE_MARK + b",(" + b"".join(cells) + rb')"?\[([^\]]*+)\]"?\r?\n')


def _by_width(origin: Origin, raw: bytes, written: bytes) -> tuple[Origin, bytes]:
    """A C5's legacy field may be the bytes of 12-bit values, whose signs the quick reading has dropped."""
    buffer = bytes(int(value) & 0xFF for value in written.replace(b",", b" ").split()) if written else raw
    if esp32.looks_twelve_bit(buffer):
        return origin._replace(layout=esp32.layout_of(esp32.TWELVE_BIT, "i12")), buffer
    return origin, raw


def _split(text: bytes, rejected: Counter[str]) -> list[_Line]:
    """Cut at the marks, not at line ends, so that a line survives the loss of the line end before it."""
    before, *lines = text.split(LINE_MARK)
    _count_headless(before, rejected)
    split: list[_Line] = []
    for line in lines:
        head, bracket, rest = line.partition(b"[")
        values, bracket, rest = rest.partition(b"]")
        if len(rest) > 40:  # more than the start of the next line
            _count_headless(rest, rejected)
        cells = head.split(b",")
        encoded = None
        if not bracket or len(cells) not in _PICKERS or 10 in head or cells[0]:
            try:
                cells, encoded = _odd_cells(line)
            except BadPacketError as error:
                if line.strip(b'"')[:1] not in b"\r\n":  # ESP32-CSI-Tool's header ends with the mark
                    rejected[str(error)] += 1
                continue
        pick, ticks = _PICKERS[len(cells)]
        split.append((len(cells), pick(cells), cells[ticks], encoded, values if encoded is None else b""))
    return split


def _odd_cells(line: bytes) -> tuple[list[bytes], bytes | None]:
    """The cells of a line that holds base64, or a spreadsheet's quotes and separators."""
    line = (line.replace(b'"', b"").lstrip(b" ").splitlines() or [b""])[0]
    head, bracket, rest = line.partition(b"[")
    cells = head.split(line[:1] or b",")
    if len(cells) not in _PICKERS:
        raise BadPacketError("wrong number of columns")
    if bracket and b"]" not in rest:
        raise BadPacketError("cut line")
    return cells, None if bracket else cells[-1].strip()


def _count_headless(text: bytes, rejected: Counter[str]) -> None:
    if count := len(re.findall(rb'\d ?\]"?\r?\n', text)):
        rejected["cut line"] += count


@lru_cache(maxsize=1024)
def _origin(columns: int, cells: _Cells, size: int, decimal: bool) -> Origin:
    mac, channel, secondary, length = cells
    dialect, values = _DIALECTS[columns], size // 2 if decimal else size
    first_field_only = dialect is _CSI_TOOL and values == 128 < int(length)
    if values % 2 or not (values == int(length) or first_field_only):
        raise BadPacketError("wrong length")
    if not _MAC.fullmatch(mac := mac.strip().lower()) or not 0 <= int(channel) <= 255:
        raise BadPacketError("garbled")
    grid = esp32.grid_of(values // 2, centred=dialect.secondary is None or int(secondary) != 0)
    if dialect is _RADAR and values >= 2 * _RADAR_BINS and values % 128 and grid is not _C5_LEGACY:
        grid = esp32.whole_grid(_RADAR_BINS)
    return Origin(esp32.layout_of(grid, "u2" if decimal else "i1"), mac.decode(), int(channel))

"""The `CSI_DATA` lines of esp-csi and ESP32-CSI-Tool."""

import binascii
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from wavewarden.csi_collector.formats import esp32
from wavewarden.csi_collector.packet import (
    Amplitudes,
    BadPacketError,
    CutOffError,
    Layout,
    Origin,
    Packet,
    magnitudes,
)

MARK = b"CSI_DATA"
MAX_LINE_BYTES = 16_384

_MAC = re.compile(rb"[0-9a-f]{2}(:[0-9a-f]{2}){5}")
_MAX_DIGITS = 5  # later firmware scales its values into 16 bits
_RADAR_BINS = 52  # console_test removes the null tones itself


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

# Maps a list's separators to commas, and whatever does not belong in a list to a zero byte.
_LIST_BYTES = bytes(byte if byte in b"0123456789-," else 44 if byte == 32 else 0 for byte in range(256))


class TextLayout(Layout):
    """Decimal integers with one comma between them. Only the live tones are ever converted."""

    def __init__(self, grid: esp32.Grid) -> None:
        self.name, self.tones = grid.name, len(grid.live)
        self._values = (2 * np.array(grid.live)[:, np.newaxis] + (0, 1)).ravel()

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        text = np.frombuffer(b",".join((b"", *raws, b"")), np.uint8)
        commas = (text == ord(",")).nonzero()[0]
        starts = np.cumsum([0] + [len(raw) + 1 for raw in raws[:-1]])
        wanted = commas.searchsorted(starts)[:, np.newaxis] + self._values
        first, last = commas.take(wanted) + 1, commas.take(wanted + 1) - 1
        digits = last - first + (text.take(first) != ord("-"))  # amplitudes need no signs
        garbled = (digits < 1) | (digits > _MAX_DIGITS)
        values = np.zeros(wanted.shape, np.float32)
        for power in range(min(digits.max(), _MAX_DIGITS)):
            digit = (text.take(last - power, mode="clip") - np.uint8(ord("0"))) * (digits > power)
            garbled |= digit > 9
            values += digit * np.float32(10**power)
        values[garbled] = np.nan
        return magnitudes(values)[:, np.newaxis]


_text_layout = cache(TextLayout)


def parse_line(line: bytes) -> Packet:
    """Read what follows the mark. The packet's time is left to a clock, which reads its stamp."""
    if line.startswith(b'"'):  # a spreadsheet has quoted every cell
        line = line.replace(b'"', b"")
    head, bracket, rest = line.partition(b"[")
    cells = head.split(line[:1] or b",")
    if len(cells) not in _PICKERS:
        raise BadPacketError("wrong number of columns")
    pick, ticks = _PICKERS[len(cells)]
    if bracket:
        raw = _list(rest)
        origin = _origin(len(cells), pick(cells), raw.count(b",") + 1, True)
    else:
        raw = _base64(cells[-1])
        origin = _origin(len(cells), pick(cells), len(raw), False)
    return Packet(0.0, origin, raw, _integer(cells[ticks]) & 0xFFFFFFFF)


def _list(rest: bytes) -> bytes:
    body, bracket, _ = rest.partition(b"]")
    if not bracket:
        raise BadPacketError("cut line")
    raw = body.strip().translate(_LIST_BYTES)
    if 0 in raw:
        raise BadPacketError("garbled")
    return raw.replace(b",,", b",") if b", " in body[:8] else raw


def _base64(cell: bytes) -> bytes:
    try:
        return binascii.a2b_base64(cell.strip(b'" \r'), strict_mode=True)
    except binascii.Error:
        raise BadPacketError("garbled") from None


def _integer(cell: bytes) -> int:
    try:
        return int(cell)
    except ValueError:
        raise BadPacketError("garbled") from None


@lru_cache(maxsize=1024)
def _origin(columns: int, cells: tuple[bytes, bytes, bytes, bytes], values: int, text: bool) -> Origin:
    mac, channel, secondary, length = cells
    dialect, stated = _DIALECTS[columns], _integer(length)
    first_field_only = dialect is _CSI_TOOL and values == 128 < stated
    if values % 2 or not (values == stated or first_field_only):
        raise BadPacketError("wrong length")
    if not _MAC.fullmatch(mac := mac.strip().lower()) or not 0 <= _integer(channel) <= 255:
        raise BadPacketError("garbled")
    grid = esp32.grid_of(values // 2, centred=dialect.secondary is None or _integer(secondary) != 0)
    if dialect is _RADAR and values >= 2 * _RADAR_BINS and values % 128:
        grid = esp32.whole_grid(_RADAR_BINS)
    return Origin(_text_layout(grid) if text else esp32.layout_of(grid), mac.decode(), int(channel))


class LineReader:
    """Finds the packets in a stream of bytes, among log lines and whatever else a serial port carries."""

    def __init__(self, rejected: Counter[str]) -> None:
        self._rejected = rejected
        self._rest = b""

    def feed(self, chunk: bytes) -> Iterator[Packet]:
        *lines, self._rest = (self._rest + chunk).replace(b"\r", b"\n").split(b"\n")
        if len(self._rest) > MAX_LINE_BYTES:
            self._rejected["line too long"] += 1
            self._rest = b""
        for line in filter(None, lines):
            before, *marked = line.split(MARK)  # a lost line end joins two lines
            if not marked and before.endswith((b']"', b" ]")):
                self._rejected["cut line"] += 1
            for part in marked:
                try:
                    yield parse_line(part)
                except BadPacketError as error:
                    if not (b"rssi" in before or b"rssi" in part):  # a header is no fault
                        self._rejected[str(error)] += 1

    def finish(self) -> Iterator[Packet]:
        """The end of a file. A last line may lack its line end and still be whole."""
        _, mark, part = self._rest.rpartition(MARK)
        try:
            if mark:
                yield parse_line(part)
        except BadPacketError:
            raise CutOffError(f"its last line is cut off after {len(self._rest)} bytes") from None

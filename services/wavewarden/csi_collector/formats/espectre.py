"""micro-espectre's datagrams, and the npz files that its tools save."""

import io
import math
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from tokenize import TokenError
from typing import IO, cast

import numpy as np
from numpy.lib import format as npy

from wavewarden.csi_collector.formats import esp32
from wavewarden.csi_collector.packet import BadFileError, BadPacketError, CutOffError, Packet

_CENTRED_CHIPS = {5: "c5", 6: "c6"}
_MAX_SCALAR_BYTES = 1024
_ROWS_AT_ONCE = 512  # a read from an archive costs more than a packet
_USUAL_RATE = 100  # packets per second, assumed when a file has lost its duration
_ZIP_MEMBER = struct.Struct("<8xH16xHH")


def parse(datagram: bytes, time: float, sender: str) -> Packet:
    """Parse a datagram. It has no node id, so the sender's address stands for one."""
    header = 7 if len(datagram) % 2 else 6  # the older form lacks the flags
    buffer = datagram[header:]
    if not buffer or len(buffer) != 2 * (bins := datagram[header - 2] + 256 * datagram[header - 1]):
        raise BadPacketError("wrong length")
    origins = esp32.origins(bins, None, sender, datagram[2] in _CENTRED_CHIPS)
    return Packet(time, origins[esp32.variant(buffer)], buffer, datagram[header - 3])


def read_npz(file: IO[bytes], _rejected: object) -> Iterator[Packet]:
    """Read an npz file. It holds no times, so its packets are spread evenly over its duration."""
    try:
        yield from _read_whole(file) if zipfile.is_zipfile(file) else _read_truncated(file)
    # zipfile and numpy have no single error for a broken file.
    except (zipfile.BadZipFile, zlib.error, struct.error, TokenError, SyntaxError, TypeError, ValueError,
            RuntimeError, EOFError, OverflowError):  # fmt: skip
        raise BadFileError("the npz archive is damaged or cut off") from None


def _read_whole(file: IO[bytes]) -> Iterator[Packet]:
    with zipfile.ZipFile(file) as archive:
        if missing := {"csi_data.npy", "duration_ms.npy"} - set(archive.namelist()):
            raise BadFileError(f"it is no micro-espectre recording: it lacks {min(missing)}")
        seconds = float(_scalar(archive, "duration_ms.npy")) / 1000
        if not 0 < seconds < math.inf:
            raise BadFileError("its duration_ms must be above zero")
        chip = _scalar(archive, "chip.npy").lower() if "chip.npy" in archive.namelist() else ""
        with archive.open("csi_data.npy") as rows:
            count, size = _shape(rows)
            origins = esp32.origins(size // 2, None, None, chip in _CENTRED_CHIPS.values())
            for first in range(0, count, _ROWS_AT_ONCE):
                if len(block := rows.read(wanted := min(_ROWS_AT_ONCE, count - first) * size)) < wanted:
                    raise EOFError
                for number, start in enumerate(range(0, wanted, size), first):
                    buffer = block[start : start + size]
                    yield Packet(number * seconds / count, origins[esp32.variant(buffer)], buffer, number)


def _read_truncated(file: IO[bytes]) -> Iterator[Packet]:
    """Read a cut-off archive. The packets come first, so they outlast its directory and duration."""
    file.seek(0)
    compression, name_size, extra_size = _ZIP_MEMBER.unpack(file.read(_ZIP_MEMBER.size))
    if file.read(name_size + extra_size)[:name_size] != b"csi_data.npy":
        raise zipfile.BadZipFile
    member = zipfile.ZipInfo()
    member.compress_type, member.compress_size, member.file_size = compression, sys.maxsize, sys.maxsize
    rows = cast("IO[bytes]", zipfile.ZipExtFile(file, "r", member))
    (count, size), number = _shape(rows), 0
    with suppress(EOFError):
        while number < count and len(buffer := rows.read(size)) == size:
            origin = esp32.origins(size // 2, None, None)[esp32.variant(buffer)]
            yield Packet(number / _USUAL_RATE, origin, buffer, number)
            number += 1
    raise CutOffError(
        f"it is cut off after {number} of {count} packets; they are taken as {_USUAL_RATE} a second"
    )


def _header(member: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[np.generic]]:
    start = io.BytesIO(member.read(10))  # as numpy would allocate whatever a header claims
    if npy.read_magic(start) != (1, 0):
        raise ValueError("not an array")
    size = int.from_bytes(start.getvalue()[8:], "little")
    return npy.read_array_header_1_0(io.BytesIO(start.read() + member.read(size)))


def _scalar(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as member:
        _, _, dtype = _header(member)
        return str(np.frombuffer(member.read(_MAX_SCALAR_BYTES), dtype).item())


def _shape(rows: IO[bytes]) -> tuple[int, int]:
    """Packets, and bytes in each."""
    shape, by_column, dtype = _header(rows)
    if (
        len(shape) != 2
        or by_column
        or dtype != np.int8
        or shape[1] % 2
        or not 0 < shape[1] <= 2 * esp32.MAX_BINS
    ):
        raise BadFileError("its csi_data must be int8, with one row of value pairs per packet")
    return shape[0], shape[1]

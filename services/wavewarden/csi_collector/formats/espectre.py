"""micro-espectre's datagrams, and the npz files that its tools save."""

import io
import itertools
import math
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from wavewarden.csi_collector.formats import esp32
from wavewarden.csi_collector.packet import BadFileError, BadPacketError, Origin, Packet

MAGIC = b"SC"

_CENTRED_CHIPS = {5: "c5", 6: "c6"}
_MAX_SCALAR_BYTES = 1024


def parse(datagram: bytes, time: float, sender: str) -> Packet:
    """It has no node id, so the sender's address stands for one."""
    header = 7 if len(datagram) % 2 else 6  # the older form lacks the flags
    buffer = datagram[header:]
    if not buffer or len(buffer) != 2 * int.from_bytes(datagram[header - 2 : header], "little"):
        raise BadPacketError("wrong length")
    return _packet(time, buffer, datagram[header - 3], sender, centred=datagram[2] in _CENTRED_CHIPS)


def _packet(time: float, buffer: bytes, sequence: int, node: str | None, *, centred: bool) -> Packet:
    layout = esp32.binary_layout(len(buffer) // 2, centred or esp32.looks_centred(buffer))
    return Packet(time, Origin(layout, node=node), buffer, sequence)


def read_npz(file: IO[bytes]) -> Iterator[Packet]:
    """The file holds no times, so its packets are spread evenly over its duration."""
    try:
        with zipfile.ZipFile(file) as archive:
            if missing := {"csi_data.npy", "duration_ms.npy"} - set(archive.namelist()):
                raise BadFileError(f"it is no micro-espectre recording: it lacks {min(missing)}")
            seconds = float(_scalar(archive, "duration_ms.npy")) / 1000
            chip = _scalar(archive, "chip.npy").lower() if "chip.npy" in archive.namelist() else ""
            with archive.open("csi_data.npy") as rows:
                yield from _rows(rows, seconds, centred=chip in _CENTRED_CHIPS.values())
    # zipfile and numpy have no single error for a broken file.
    except (zipfile.BadZipFile, zlib.error, TokenError, SyntaxError, TypeError, ValueError, RuntimeError,
            EOFError, OverflowError):  # fmt: skip
        raise BadFileError("the npz archive is damaged or cut off, and its timing is stored last") from None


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


def _rows(rows: IO[bytes], seconds: float, *, centred: bool) -> Iterator[Packet]:
    shape, by_column, dtype = _header(rows)
    if len(shape) != 2 or by_column or dtype != np.int8 or shape[1] % 2 or shape[1] > 2 * esp32.MAX_BINS:
        raise BadFileError("its csi_data must be int8, with one row of value pairs per packet")
    if not 0 < seconds < math.inf:
        raise BadFileError("its duration_ms must be above zero")
    count, size = shape
    for number, buffer in enumerate(itertools.islice(iter(lambda: rows.read(size), b""), count)):
        if len(buffer) < size:
            break
        yield _packet(number * seconds / count, buffer, number, None, centred=centred)

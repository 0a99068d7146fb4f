"""Amplitude CSV: a header, `time` in seconds, and one column per tone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from wavewarden.csi_collector.packet import BadFileError, CutOffError, Origin, Packet
from wavewarden.csi_collector.tones import Amplitudes, ToneLayout, stack
from wavewarden.tables.reader import TIME_ALIASES, Block, Header, read_table

MAX_ANTENNAS, MAX_TONES = 16, 1024  # the limits of a `Window`

_TIMES = (*TIME_ALIASES, "time_s", "seconds", "t")
_NOT_TONES = {"", "unnamed_0", "index", "id", "rssi", "channel", "label", "note", "notes", "comment"}
_ANTENNA = re.compile(r"antenna(\d{1,2})_")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})(\D*)")
_MAX_DISORDER_SECONDS = 1.0  # allows for a logger's jitter, but not for an unsorted file
_JUNK_VARIETY = 0.05  # of the different values that a typical tone takes
_TOO_LARGE = 2.0**48  # for any radio, and for the features


class AmplitudeLayout(ToneLayout):
    """Amplitudes that are float32 already."""

    def __init__(self, antennas: int, tones: int) -> None:
        self.name, self.tones, self.antennas = f"{tones} tones", tones, tuple(range(antennas))

    def decode(self, raws: Sequence[bytes]) -> Amplitudes:
        return np.asarray(stack(raws, "f4"), np.float32).reshape(len(raws), -1, self.tones)


_layout = cache(AmplitudeLayout)


def column_names(antennas: int, tones: int) -> list[str]:
    prefixes = [f"antenna{antenna}_" for antenna in range(antennas)] if antennas > 1 else [""]
    return ["time", *(f"{prefix}a{tone}" for prefix in prefixes for tone in range(tones))]


def is_text(head: bytes) -> bool:
    return bool(head.strip()) and (b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff")))


def read_amplitudes(file: IO[bytes], rejected: Counter[str]) -> Iterator[Packet]:
    latest, number, cut = -np.inf, 0, None
    columns: list[list[int]] = []
    for block in read_table(Path(file.name), {"time": _TIMES}):
        columns = columns or _live_columns(block)
        origin = Origin(_layout(len(columns), len(columns[0])))
        cells = [block.numbers(place, lenient=True) for antenna in columns for place in antenna]
        rows = np.clip(np.array(cells).T, -1, _TOO_LARGE).astype(np.float32, order="C")
        if not number and (rows < 0).any(axis=1).mean() > 0.5:
            raise BadFileError("it has negative values; give plain amplitudes, not decibels or complex pairs")
        whole = np.ravel(((rows >= 0) & (rows < _TOO_LARGE)).all(axis=1)).tolist()
        for at, time in enumerate(block.times("time").tolist()):
            if cut:  # rows follow it, so the file was not cut there
                rejected["missing or garbled values"] += 1
            cut = None if whole[at] else block.lines[at]
            if cut:
                continue
            if time < latest - _MAX_DISORDER_SECONDS:
                raise block.error(at, "time", "is earlier than the rows above; sort them by time")
            number += time != latest  # so that a repeated row is known for a copy
            latest = max(latest, time)
            yield Packet(time, origin, rows[at].tobytes(), number)
    if cut:
        raise CutOffError(f"its last row, on line {cut}, is cut off or garbled")


def _live_columns(block: Block) -> list[list[int]]:
    """The columns of the live tones, by the first rows. Null tones hold zeros, nothing or steady junk."""
    columns = np.array(_tone_columns(block.header))
    cells = np.array([[block.numbers(int(place), lenient=True) for place in antenna] for antenna in columns])
    filled = (np.abs(cells) > 0).any(axis=(0, 2))
    values = np.array([[len(np.unique(tone[~np.isnan(tone)])) for tone in antenna] for antenna in cells])
    varying = (values > max(1, _JUNK_VARIETY * float(np.median(values)))).any(axis=0)
    live = varying if 2 * varying.sum() > filled.sum() else filled
    chosen: list[list[int]] = (columns[:, live] if live.any() else columns).tolist()
    return chosen


def _tone_columns(header: Header) -> list[list[int]]:
    """The places of each antenna's tones."""
    antennas: dict[int, dict[int, str]] = defaultdict(dict)
    for place, name in enumerate(header.names):
        if place != header.places["time"] and name not in _NOT_TONES:
            prefix = _ANTENNA.match(name)
            antennas[int(prefix[1]) if prefix else -1][place] = name[prefix.end() if prefix else 0 :]
    if len(antennas) > 1:
        antennas.pop(-1, None)
    columns = [_series(antennas[antenna]) for antenna in sorted(antennas)]
    if len({len(places) for places in columns}) != 1:
        raise BadFileError("it needs a column per tone, and as many for each antenna")
    if len(columns) > MAX_ANTENNAS or len(columns[0]) > MAX_TONES:
        raise BadFileError(f"it has over {MAX_TONES} tones or {MAX_ANTENNAS} antennas")
    return columns


def _series(names: dict[int, str]) -> list[int]:
    """The longest numbered series, such as a0, a1, a2, which leaves out a user's own columns."""
    series: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for place, name in names.items():
        if parts := _NUMBERED.fullmatch(name):
            series[parts[1], parts[3]].append((int(parts[2]), place))
    longest = max(series.values(), key=len, default=[])
    if len(longest) < 2:
        return list(names)
    signed = len(dict(longest)) < len(longest)  # names lose their minus signs, so -3 and 3 look alike
    return [place for _, place in (longest if signed else sorted(longest))]

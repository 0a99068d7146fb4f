"""A manifest: the list of labelled stretches of recordings."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wavewarden.errors import WavewardenError
from wavewarden.tables.reader import Block, read_table

MAX_STRETCHES = 100_000  # a limit on input, far above any real manifest

_QUIET_LABELS = ("empty", "quiet", "static", "still")
_MOVING_LABELS = ("moving", "motion", "walking", "slow", "normal", "fast")


class ManifestRow(NamedTuple):
    """One labelled stretch of a recording. Its times are in seconds since the file's first packet."""

    file: Path
    moving: bool
    start: float = 0
    end: float = math.inf
    source: str = ""
    room: str = ""
    link: str = ""


def read_manifest(path: Path) -> list[ManifestRow]:
    required = {"file": ("path", "filename", "recording"), "label": ()}
    optional = dict.fromkeys(("start", "end", "source", "room", "link"), ())
    stretches: list[ManifestRow] = []
    for block in read_table(path, required, optional):
        stretches += _parse(block, path.parent)
        if len(stretches) > MAX_STRETCHES:
            raise WavewardenError(f"{path} lists over {MAX_STRETCHES:,} stretches")
    if not stretches:
        raise WavewardenError(f"{path} lists no recording; add rows of file,label,start,end")
    return list(dict.fromkeys(stretches))


def _parse(block: Block, folder: Path) -> Iterator[ManifestRow]:
    starts, ends = (block.numbers(column, blank=True).tolist() for column in ("start", "end"))
    labels, sources, rooms, links = (block.text(column) for column in ("label", "source", "room", "link"))
    for row, cell in enumerate(block.cells[block.header.places["file"]]):  # a name may hold double spaces
        label = labels[row].casefold()
        start = 0 if math.isnan(starts[row]) else starts[row]
        end = math.inf if math.isnan(ends[row]) else ends[row]
        file = folder / cell.strip().replace("\\", "/")
        if label not in _QUIET_LABELS + _MOVING_LABELS:
            raise block.error(row, "label", "is not known; write empty or moving")
        if end < start:
            raise block.error(row, "end", "is before the start")
        if not file.is_file():
            raise block.error(row, "file", "does not exist; paths start at the manifest")
        source, room = sources[row].casefold(), rooms[row].casefold()
        yield ManifestRow(file, label in _MOVING_LABELS, start, end, source, room, links[row])

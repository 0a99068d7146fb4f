"""The recordings of a manifest, read once: the features of every window, and a sample of raw clips."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from wavewarden.arrays import Floats
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.errors import DeclinedError, UsageError, WavewardenError
from wavewarden.feature_service.features import Array, extract, unpack
from wavewarden.offline.motion.manifest import ManifestRow, read_manifest
from wavewarden.offline.report import progress
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.messages.motion import Features

K = TypeVar("K")
T = TypeVar("T")

CLIP_SECONDS = 12.0  # room for a few of the longest windows
MAX_CLIPS = 200  # per segment, so that a recording of days does not fill the memory
_LEAD_SECONDS = 1.0  # a label at one instant still stands for the second before it
_MIN_CLIP_PACKETS = 40  # fewer leave too little once a copy is thinned


class Clip(NamedTuple):
    """A run of raw packets: seconds since the first, and amplitudes as packets x antennas x tones."""

    times: Floats
    amplitudes: Array

    @property
    def rate(self) -> float:
        return len(self.times) / float(self.times[-1])


@dataclass
class LabelledSegment:
    """What one link recorded during the stretch of time that one row of the manifest names."""

    row: ManifestRow
    timeline: list[Features]
    """Every window of the link in the file, outside the stretch too."""
    inside: list[Features] = field(default_factory=list)
    """The windows that lie wholly within the stretch."""
    clips: list[Clip] = field(default_factory=list)

    @property
    def end(self) -> float:
        """The end of the stretch, or of the file if that comes first."""
        return min(self.row.end, self.timeline[-1].time + HOP_SECONDS)

    @property
    def labelled(self) -> list[Features]:
        """The windows to train on: those inside or, of a very short stretch, those that end in it."""
        start, end = self.row.start - _LEAD_SECONDS, self.row.end
        return self.inside or [features for features in self.timeline if start <= features.time <= end]


class _Clipper:
    """Joins overlapping windows back into runs of packets, and keeps a fair sample of them."""

    def __init__(self, segment: LabelledSegment) -> None:
        self.segment = segment
        self._parts: list[tuple[Floats, Array]] = []
        self._stream, self._newest, self._cut = "", segment.row.start - _LEAD_SECONDS, 0
        self._rng = random.Random(0)

    def add(self, window: Window, features: Features) -> None:
        offsets, amplitudes = unpack(window)
        times = window.time + offsets.astype(float)
        if times[0] >= self.segment.row.start - 1e-3:
            self.segment.inside.append(features)
        full = self._parts and window.time > self._parts[0][0][0] + CLIP_SECONDS
        if full or window.stream != self._stream:
            self.finish()
        if (fresh := times > self._newest + 1e-5).any():
            self._parts.append((times[fresh], amplitudes[fresh]))
        self._stream, self._newest = window.stream, window.time

    def finish(self) -> None:
        parts, self._parts, clips = self._parts, [], self.segment.clips
        times = np.concatenate([part[0] for part in parts] or [np.zeros(1)])
        if len(times) >= _MIN_CLIP_PACKETS and times[-1] > times[0]:
            clips.append(Clip(times - times[0], np.concatenate([part[1] for part in parts])))
            self._cut += 1
            if len(clips) > MAX_CLIPS:
                del clips[min(self._rng.randrange(self._cut), MAX_CLIPS)]


def read_segments(
    manifest: Path, without: Iterable[str] = (), note: Callable[[str], object] = lambda text: None
) -> list[LabelledSegment]:
    """Read a segment for each row, but for the sources in `without`. `note` hears of what was dropped."""
    rows, omitted = read_manifest(manifest), {source.casefold() for source in without}
    if unknown := omitted - {row.source for row in rows}:
        raise UsageError(f"--without: {manifest} has no source named {', '.join(sorted(unknown))}")
    if not (rows := [row for row in rows if row.source not in omitted]):
        raise DeclinedError("--without leaves nothing to learn from")
    by_file = progress(list(grouped(rows, lambda row: row.file).values()), "Reading")
    segments = {segment.row: segment for same_file in by_file for segment in _read(same_file, note)}
    return [segments[row] for row in rows]


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _read(rows: list[ManifestRow], note: Callable[[str], object]) -> Iterator[LabelledSegment]:
    recording = CsiFile(rows[0].file)
    timelines: dict[str, list[Features]] = {}
    clippers: dict[str, list[_Clipper]] = {}
    for window in recording.windows():
        timeline = timelines.setdefault(window.link, [])
        if not timeline:
            clippers[window.link] = [_Clipper(LabelledSegment(row, timeline)) for row in rows]
        timeline.append(features := extract(window))
        for clipper in clippers[window.link]:
            if clipper.segment.row.start - _LEAD_SECONDS < window.time <= clipper.segment.row.end:
                clipper.add(window, features)
    for text in recording.notes:
        note(text)
    busiest = max(timelines, key=lambda link: len(timelines[link]))
    if len(timelines) > 1 and not all(row.link for row in rows):
        note(f"{recording.path}: using {busiest}; a `link` column can choose from {', '.join(timelines)}")
    for place, row in enumerate(rows):
        if (link := row.link or busiest) not in timelines:
            raise WavewardenError(f"{recording.path} has no link {link}; it has {', '.join(timelines)}")
        if row.start > (length := timelines[link][-1].time) + _LEAD_SECONDS:
            raise WavewardenError(f"{recording.path} ends at {length:.0f} s, before the start, {row.start:g}")
        clippers[link][place].finish()
        yield clippers[link][place].segment

"""The recordings of a manifest, read once: the features of every window, and a sample of raw clips."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.errors import WavewardenError
from wavewarden.feature_service.features import Array, extract, unpack
from wavewarden.offline.motion.manifest import ManifestRow
from wavewarden.offline.report import track
from wavewarden.svm_detector.svm import Floats
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.messages.motion import Features

CLIP_SECONDS = 12.0
MAX_CLIPS = 200
"""Per stretch, so that a recording of days does not fill the memory."""

_LEAD_SECONDS = 1.0  # a label at one instant still stands for the second before it
_MIN_CLIP_PACKETS = 40


class Clip(NamedTuple):
    times: Floats
    """Seconds from its first packet."""
    amplitudes: Array
    """Packets x antennas x tones."""

    @property
    def rate(self) -> float:
        return len(self.times) / float(self.times[-1])


@dataclass
class LabelledSegment:
    """What one link recorded during one stretch."""

    stretch: ManifestRow
    timeline: list[Features]
    """Every window of the link in the file, outside the stretch too."""
    inside: list[Features] = field(default_factory=list)
    """The windows that lie wholly within the stretch."""
    clips: list[Clip] = field(default_factory=list)

    @property
    def end(self) -> float:
        """Of the stretch, or of the file if that comes first."""
        return min(self.stretch.end, self.timeline[-1].time + HOP_SECONDS)

    @property
    def labelled(self) -> list[Features]:
        """The windows to train on: those inside or, of a very short stretch, those that end in it."""
        start, end = self.stretch.start - _LEAD_SECONDS, self.stretch.end
        return self.inside or [features for features in self.timeline if start <= features.time <= end]


class _Clipper:
    """Joins overlapping windows back into runs of packets, and keeps a fair sample of them."""

    def __init__(self, take: LabelledSegment) -> None:
        self.take = take
        self._parts: list[tuple[Floats, Array]] = []
        self._stream, self._newest, self._cut = "", take.stretch.start - _LEAD_SECONDS, 0
        self._chance = random.Random(0)

    def add(self, window: Window, features: Features) -> None:
        offsets, amplitudes = unpack(window)
        times = window.time + offsets.astype(float)
        if times[0] >= self.take.stretch.start - 1e-3:
            self.take.inside.append(features)
        if self._parts and (
            window.stream != self._stream or window.time > self._parts[0][0][0] + CLIP_SECONDS
        ):
            self.finish()
        if (fresh := times > self._newest + 1e-5).any():
            self._parts.append((times[fresh], amplitudes[fresh]))
        self._stream, self._newest = window.stream, window.time

    def finish(self) -> None:
        parts, self._parts, clips = self._parts, [], self.take.clips
        times = np.concatenate([part[0] for part in parts] or [np.zeros(1)])
        if len(times) >= _MIN_CLIP_PACKETS and times[-1] > times[0]:
            clips.append(Clip(times - times[0], np.concatenate([part[1] for part in parts])))
            self._cut += 1
            if len(clips) > MAX_CLIPS:
                del clips[min(self._chance.randrange(self._cut), MAX_CLIPS)]


def read_takes(stretches: list[ManifestRow], note: Callable[[str], object]) -> list[LabelledSegment]:
    """A take for each stretch, in the manifest's order. `note` hears of what was dropped or cut off."""
    by_file = defaultdict(list)
    for stretch in stretches:
        by_file[stretch.file].append(stretch)
    takes = {
        take.stretch: take for file in track(list(by_file), "Reading") for take in _read(by_file[file], note)
    }
    return [takes[stretch] for stretch in stretches]


def _read(stretches: list[ManifestRow], note: Callable[[str], object]) -> Iterator[LabelledSegment]:
    recording = CsiFile(stretches[0].file)
    timelines: dict[str, list[Features]] = {}
    clippers: dict[str, list[_Clipper]] = {}
    for window in recording.windows():
        if window.link not in timelines:
            timelines[window.link] = []
            clippers[window.link] = [
                _Clipper(LabelledSegment(stretch, timelines[window.link])) for stretch in stretches
            ]
        timelines[window.link].append(features := extract(window))
        for clipper in clippers[window.link]:
            if clipper.take.stretch.start - _LEAD_SECONDS < window.time <= clipper.take.stretch.end:
                clipper.add(window, features)
    for text in recording.notes:
        note(text)
    busiest = Counter({link: len(timeline) for link, timeline in timelines.items()}).most_common(1)[0][0]
    if len(timelines) > 1 and not all(stretch.link for stretch in stretches):
        note(f"{recording.path}: using {busiest}; a `link` column can choose from {', '.join(timelines)}")
    for place, stretch in enumerate(stretches):
        if (link := stretch.link or busiest) not in timelines:
            raise WavewardenError(f"{recording.path} has no link {link}; it has {', '.join(timelines)}")
        if stretch.start > (length := timelines[link][-1].time) + _LEAD_SECONDS:
            raise WavewardenError(
                f"{recording.path} ends at {length:.0f} s, before the start, {stretch.start:g}"
            )
        clippers[link][place].finish()
        yield clippers[link][place].take

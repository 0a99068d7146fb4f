"""Runs of packets, real or simulated, and the ways into the detector."""

import json
import math
from typing import NamedTuple

import numpy as np

from tests.support.house import wavewarden
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.window_shape import HOP_SECONDS, select
from wavewarden.feature_service.features import extract
from wavewarden.offline.motion.detect import detect
from wavewarden.simulation.radio import WifiLink
from wavewarden.svm_detector.model import MotionModel
from wavewarden.svm_detector.svm import Svm
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.messages.motion import FEATURE_NAMES, Features

SECOND = round(1 / HOP_SECONDS)  # windows
_UNBIASED_RATE = 43.6  # where the detector takes a margin as it is
_LIVE_BINS = np.r_[38:64, 1:27]


class Packets(NamedTuple):
    times: np.ndarray
    amplitudes: np.ndarray  # packets x antennas x tones

    def keep(self, chosen):
        return Packets(self.times[chosen], self.amplitudes[chosen])

    def between(self, start, end):
        times, amplitudes = self.keep((start <= self.times) & (self.times < end))
        return Packets(times - times[0], amplitudes)

    def at_rate(self, rate):
        return self.keep(np.unique(self.times.searchsorted(np.arange(0, self.times[-1], 1 / rate))))

    def scaled(self, factors):
        return Packets(self.times, self.amplitudes * factors)

    def then(self, other, pause=0.01):
        times = np.append(self.times, self.times[-1] + pause + other.times)
        return Packets(times, np.concatenate((self.amplitudes, other.amplitudes)))

    def window(self, count=None, link="hall", stream="one", sequence=0, transmitter=None):
        """The window that ends with the first `count` packets."""
        times, amplitudes = self.keep(slice(count)).keep(select(self.times[:count]))
        return Window(
            link=link,
            stream=stream,
            sequence=sequence,
            time=times[-1],
            elapsed=times[-1],
            transmitter=transmitter,
            antennas=amplitudes.shape[1],
            tones=amplitudes.shape[2],
            offsets=(times - times[-1]).astype("<f4").tobytes(),
            amplitudes=amplitudes.astype("<f4").tobytes(),
        )

    def windows(self, **fields):
        counts = np.unique(self.times.searchsorted(np.arange(0, self.times[-1], HOP_SECONDS), "right"))
        return [self.window(count, sequence=number, **fields) for number, count in enumerate(counts)]

    def features(self, **fields):
        return [extract(window) for window in self.windows(**fields)]

    def verdicts(self, model=None, sensitivity=0):
        return [row.verdict for row in detect(self.features(), model or MotionModel(), sensitivity)]

    def flagged(self, model=None, sensitivity=0):
        """The share of its verdicts that say motion."""
        return np.mean([it.motion for it in self.verdicts(model, sensitivity) if it.motion is not None])

    def save(self, path):
        rows = np.column_stack((self.times, self.amplitudes[:, 0]))
        header = ",".join(["time", *(f"a{tone}" for tone in range(rows.shape[1] - 1))])
        np.savetxt(path, rows, "%.4f", ",", header=header, comments="")
        return path


def simulated(seconds, speed=0, rate=100, seed=0):
    """A room where someone circles at `speed`, or that is empty."""
    times = np.arange(0, seconds, 1 / rate)
    walked = speed * times
    tracks = [np.column_stack((2 + np.cos(walked), 0.5 + np.sin(walked), walked))] if speed else []
    datagrams = WifiLink(((0, 0), (4, 0)), 1, seed).datagrams(len(times), tracks)
    pairs = np.array([np.frombuffer(datagram[20:], np.int8) for datagram in datagrams], float)
    return Packets(times, np.hypot(pairs[:, ::2], pairs[:, 1::2])[:, None, _LIVE_BINS])


def recorded(path):
    packets = list(CsiFile(path).packets())
    packets = [packet for packet in packets if packet.origin == packets[0].origin]
    return Packets(np.array([it.time for it in packets]), np.array([it.amplitudes for it in packets]))


def detected(*arguments):
    """The rows of `motion detect --json`."""
    done = wavewarden("motion", "detect", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def with_margins(margins, rate=_UNBIASED_RATE, start=0, residue=0.2, **fields):
    """Features, one every hop, that `PLAIN` scores as these margins at the default rate."""
    return [
        Features(
            **{"link": "hall", "stream": "one", **fields},
            sequence=number,
            time=number * HOP_SECONDS,
            rate=rate,
            default=[math.sqrt(-math.log((margin + 3) / 6))] + [residue] * (_SIZE - 1),
        )
        for number, margin in enumerate(margins, start)
    ]


_SIZE = len(FEATURE_NAMES["default"])
PLAIN = MotionModel(
    svm=Svm(
        centre=[0] * _SIZE,
        scale=[1] + [1e9] * (_SIZE - 1),  # so that only the first feature counts
        bounds=None,
        gamma=1,
        intercept=-3,
        weights=[6],
        vectors=[[0] * _SIZE],
    )
)

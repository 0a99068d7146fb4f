"""Altered copies of real clips, which stand in for radios, rates and rooms that were never recorded.

They are used for training alone, never for scoring.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from wavewarden.arrays import Floats
from wavewarden.csi_collector.window_shape import select
from wavewarden.feature_service.features import UnfitError, measure
from wavewarden.offline.motion.corpus import Clip

# These, and the odds and sizes below, were chosen on the recordings of docs/accuracy/motion.md.
_WINDOWS_PER_COPY = 2
_SLOWEST_RATE, _SLOW_RATE, _FAST_RATE = 5, 20, 45  # packets per second


def altered_features(clip: Clip, moving: bool, rng: Generator) -> Iterator[list[float]]:
    """The features of a few windows of one altered copy."""
    times, amplitudes = _retimed(clip, moving, rng)
    if len(times) < 2:
        return
    copy = _AlteredClip(times, amplitudes / (amplitudes.mean(axis=2, keepdims=True) + 1e-12), rng)
    change = copy.choose(moving)
    changed = change()
    for end in rng.uniform(min(3, 0.7 * times[-1]), times[-1], _WINDOWS_PER_COPY):
        chosen = select(times[: max(1, times.searchsorted(end))])
        window = changed[chosen]
        if change == copy.faint and rng.random() < 0.7:
            window = copy.just_begun(window)
        try:
            yield measure(np.abs(window).astype(np.float32), float(np.ptp(times[chosen]))).default
        except UnfitError:
            continue


def _retimed(clip: Clip, moving: bool, rng: Generator) -> Clip:
    """A slower walker, or a quiet room at a higher rate; and half the time, fewer packets."""
    if rng.random() < 0.3:
        if moving and clip.rate > _FAST_RATE:
            clip = clip._replace(times=clip.times * rng.uniform(1.5, 3))
        elif not moving and clip.rate < _FAST_RATE:
            clip = clip._replace(times=clip.times / rng.uniform(2, 8))
    if clip.rate < 2 * _SLOWEST_RATE or rng.random() < 0.5:
        return clip
    rate = _log_uniform(rng, _SLOWEST_RATE, clip.rate)
    if rng.random() < 0.5:
        kept = np.unique(clip.times.searchsorted(np.arange(0, clip.times[-1], 1 / rate)))
    else:
        kept = np.flatnonzero(rng.random(len(clip.times)) < rate / clip.rate)
    return Clip(clip.times[kept], clip.amplitudes[kept])


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    """A number between two, with each order of magnitude as likely."""
    return float(low * (high / low) ** rng.random())


class _AlteredClip:
    """Profiles whose packets each have a mean of 1, and the ways to alter them."""

    def __init__(self, times: Floats, profiles: Floats, rng: Generator) -> None:
        self._times, self._profiles, self._rng = times, profiles, rng
        self._rest: Floats = np.median(profiles, axis=0)
        self._change = profiles - self._rest
        self._noise_level = _log_uniform(rng, 0.012, 0.05)

    def choose(self, moving: bool) -> Callable[[], Floats]:
        """Pick an alteration. On a slow link faint motion looks like a ripple, so there it is left out."""
        rate = len(self._times) / self._times[-1]
        odds: dict[Callable[[], Floats], int] = {self.jittering: 1}
        if moving:
            odds |= {self.weakened: 2, self.noisy: 1, self.flipping: 1}
            odds |= {self.faint: 8, self.one_echo: 4} if rate > _FAST_RATE else {self.unchanged: 3}
        else:
            odds |= {self.weakened: 1, self.noisy: 2, self.flipping: 2, self.stepping: 1}
            odds |= {self.rippling: 5 if rate < _SLOW_RATE else 1}
            odds |= {self.clean: 2} if rate > _FAST_RATE else {}
        return list(odds)[self._rng.choice(len(odds), p=np.array([*odds.values()]) / sum(odds.values()))]

    def unchanged(self) -> Floats:
        return self._profiles

    def weakened(self) -> Floats:
        return self._rest + self._change * self._rng.uniform(0.5, 1)

    def noisy(self) -> Floats:
        return self._profiles + self._noise(len(self._times), _log_uniform(self._rng, 0.01, 0.08))

    def jittering(self) -> Floats:
        """A receiver whose noise is smooth across tones, as motion is, but new with each packet."""
        return self._profiles + self._curves(len(self._times), 0.005, 0.04)

    def flipping(self) -> Floats:
        """A transmitter that switches between two antennas or beams."""
        draws = self._rng.random(len(self._times))
        sticky = np.cumsum(draws < _log_uniform(self._rng, 0.5, 20) * self._times[-1] / len(draws)) % 2
        other = sticky if self._rng.random() < 0.7 else draws < self._rng.uniform(0.05, 0.5)
        flipped: Floats = self._profiles * (1 + other[:, None, None] * self._curves(1, 0.03, 0.3))
        return flipped

    def stepping(self) -> Floats:
        """A profile that jumps every few seconds and then stays."""
        jumps = np.cumsum(self._rng.random(len(self._times)) < 0.3 * self._times[-1] / len(self._times))
        return self._profiles * (1 + self._curves(jumps[-1] + 1, 0.03, 0.3).take(jumps, axis=0))

    def rippling(self) -> Floats:
        """A sway at the pace of breathing and a slight tremor, heard by a less noisy receiver."""
        hertz, phases = self._rng.uniform(0.1, 0.45), self._rng.uniform(0, 6, 2)
        turns = 2 * np.pi * hertz * self._times[:, None] + phases
        ripple: Floats = np.tensordot(np.sin(turns), self._curves(2, 0.008, 0.04), 1)
        jolts = self._curves(len(self._times) + 2, 0.002, 0.022)
        tremor: Floats = (jolts[2:] + jolts[1:-1] + jolts[:-2]) / 2
        return (self._rest + self._change * _log_uniform(self._rng, 0.1, 0.5)) * (1 + ripple + tremor)

    def faint(self) -> Floats:
        """A walker so far off that the change is about as large as the noise."""
        size = np.median(np.sqrt((self._change**2).mean(axis=(1, 2))))
        share = min(1, self._noise_level * _log_uniform(self._rng, 0.35, 1.4) / (float(size) + 1e-12))
        return self._rest + self._change * share + self._noise(len(self._times), self._noise_level)

    def one_echo(self) -> Floats:
        """A walker who adds a single echo, which changes the profile in two shapes only, and in circles."""
        rng, times, (antennas, tones) = self._rng, self._times, self._rest.shape
        hertz = min(len(times) / times[-1], 100) * rng.uniform(0.05, 0.22)
        gait = 1 + rng.uniform(0, 0.6) * np.sin(2 * np.pi * rng.uniform(0.3, 1.2) * times + rng.uniform(0, 6))
        turns = hertz * np.cumsum(gait * np.diff(times, prepend=0))
        delays = _log_uniform(rng, 0.15, 2.5) * np.arange(tones) / tones + rng.random((antennas, 1))
        size = _log_uniform(rng, 0.005, 0.08)
        echo = size * np.cos(2 * np.pi * (turns[:, None, None] + delays))
        echoed: Floats = self._rest * echo + self._still(size / _log_uniform(rng, 2, 25))
        return echoed

    def clean(self) -> Floats:
        """The empty room of `one_echo`, so that low noise is not taken for a sign of motion."""
        return self._still(_log_uniform(self._rng, 0.0002, 0.01))

    def just_begun(self, window: Floats) -> Floats:
        """A faint window whose first part is still, with the walker elsewhere."""
        still = int(len(window) * self._rng.uniform(0.3, 0.55))
        before = self._rest * (1 + self._curves(1, 0.02, 0.1)) + self._noise(still, self._noise_level)
        return np.concatenate((before, window[still:]))

    def _still(self, level: float) -> Floats:
        count = len(self._times)
        return self._rest + self._noise(count, level) + self._curves(count, 0.1 * level, 0.7 * level)

    def _noise(self, count: int, level: float) -> Floats:
        return self._rng.normal(0, level, (count, *self._rest.shape))

    def _curves(self, count: int, smallest: float, largest: float) -> Floats:
        """Random smooth curves across the tones, all of about one size."""
        antennas, tones = self._rest.shape
        orders = np.arange(1, 5)
        cosines: Floats = np.cos(np.pi * np.outer(orders, np.arange(tones) + 0.5) / tones) / orders[:, None]
        size = _log_uniform(self._rng, smallest, largest)
        return self._rng.normal(0, size, (count, antennas, 4)) @ cosines

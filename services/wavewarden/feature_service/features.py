"""The features of one window.

A moving body changes the channel smoothly across tones, and the change lasts from one packet to the next.
Noise does neither. Receivers add gain steps, stray packets and flips between two profiles, so each packet
is divided by its own mean, and sizes are low quantiles and directions are unit vectors, which a few wild
packets cannot move. This runs for every window of every link, so it keeps its numpy calls few.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.messages.motion import Features

Array = NDArray[np.float32]

MIN_RATE = 5  # packets per second; a slower link gets no verdict
MIN_PACKETS = 20  # what the longest window holds at that rate
MIN_SECONDS = 0.5  # half of the paper's window
MIN_TONES = 8  # fewer leave too few shapes to tell smooth from rough
MAX_ACCEPTED_PACKETS = 10_000  # in a window from any client; the collector's hold far fewer
MAX_AMPLITUDE = 1e15  # its square still fits a float32
PAPER_SECONDS = 1.0  # Wi-Alarm's window

TOO_SLOW = f"too slow: a verdict needs at least {MIN_RATE} packets a second"

_STRIDE_SECONDS = 0.09  # a walker changes the channel within this time; breathing and drift hardly do
_SPARSE_SECONDS = 2.0  # for each window of a stream, ten times the usual
_RECENT_PACKETS = 45  # about what a slow link's window holds; the built-in model was trained with it
_FLOOR = 1e-7  # far below any receiver's noise
_USUAL_NOISE = 1e-4  # a good ESP32's; without it a cleaner receiver would magnify harmless tremors
_TINY = np.float32(1e-12)


class UnfitError(Exception):
    """The packets cannot tell motion from quiet; the message says why."""


def extract(window: Window) -> Features:
    offsets, amplitudes = unpack(window)
    span = -float(offsets[0])
    rate = (len(offsets) - 1) / max(span, MIN_SECONDS)
    default, paper, unfit = [], [], ""
    try:
        default = default_features(amplitudes, span)
        paper = paper_features(amplitudes[min(offsets.searchsorted(-PAPER_SECONDS), len(offsets) - 2) :])
    except UnfitError as error:
        # A window of one packet shows no rate, but the time that the stream took for each window does.
        sparse = len(offsets) == 1 and window.elapsed > _SPARSE_SECONDS * (window.sequence + 1)
        unfit = TOO_SLOW if sparse else str(error)
    return Features(
        link=window.link,
        stream=window.stream,
        sequence=window.sequence,
        time=window.time,
        transmitter=window.transmitter,
        rate=rate,
        default=default,
        paper=paper,
        unfit=unfit,
    )


def unpack(window: Window) -> tuple[Array, Array]:
    """The window's offsets, and its amplitudes as packets x antennas x tones."""
    offsets = np.frombuffer(window.offsets, "<f4")
    if len(offsets) > MAX_ACCEPTED_PACKETS:
        raise ValueError(f"a window may hold up to {MAX_ACCEPTED_PACKETS} packets")
    amplitudes = np.frombuffer(window.amplitudes, "<f4")
    if not 0 <= amplitudes.min() <= amplitudes.max() < MAX_AMPLITUDE:
        raise ValueError(f"amplitudes must be numbers from 0 to {MAX_AMPLITUDE:g}")
    return offsets, amplitudes.reshape(-1, window.antennas, window.tones)


def paper_features(amplitudes: Array) -> list[float]:
    """Wi-Alarm's alpha and beta: the mean amplitude, and each tone's variance averaged over tones."""
    raw = amplitudes[:, 0] if amplitudes.shape[1] == 1 else amplitudes.mean(axis=1)
    means = _averager(len(raw)) @ raw
    spread = (raw - means).ravel()
    return [_mean(means), float(spread @ spread) / spread.size]


def default_features(amplitudes: Array, span: float) -> list[float]:
    """The features of `FEATURE_NAMES["default"]`, for packets x antennas x tones over `span` seconds."""
    count, antennas, tones = amplitudes.shape
    if tones < MIN_TONES:
        raise UnfitError(f"too few tones: at least {MIN_TONES} are needed")
    if count < MIN_PACKETS or not span >= MIN_SECONDS:
        slow = span > 1 and count < (MIN_RATE + 1) * span
        raise UnfitError(TOO_SLOW if slow else "waiting for enough packets")
    shapes, bands = _shapes(amplitudes), _bands(antennas, tones)
    steps = shapes[:, 1:] - shapes[:, :-1]
    step_sizes = bands @ (steps * steps)
    ordered = np.sort(step_sizes)
    if ordered[0, 0] < _TINY:  # a repeated packet would pass for a change that lasts
        fresh = np.append(True, step_sizes[0] >= _TINY)
        if fresh.sum() < MIN_PACKETS:
            raise UnfitError("the radio repeats the same CSI; restart it")
        return default_features(amplitudes[fresh], span)

    rate = (count - 1) / span
    stride = min(max(1, round(_STRIDE_SECONDS * rate)), count // 4)
    rows = len(shapes) // 3
    smooth = shapes[:rows]
    strides = smooth[:, stride:] - smooth[:, :-stride]
    bends = strides[:, stride:] - strides[:, :-stride]
    small_bend, _ = _quartiles(bands[0, :rows] @ (bends * bends))
    smooth_step, rough_step = ordered[:, count // 4].tolist()
    strength = math.log10(small_bend + _FLOOR)
    smoothness = math.log10((smooth_step + _USUAL_NOISE) / (rough_step + _USUAL_NOISE))
    return [strength, smoothness, *_continuity(smooth, steps[:rows], max(3, stride)), math.log10(rate)]


def _continuity(smooth: Array, steps: Array, lag: int) -> tuple[float, ...]:
    """Five measures of whether the change lasts, all free of scale.

    Three say how well neighbouring packets agree on a direction: 0 for noise, and up to 1 for motion.
    Coherence looks from the window's median, so it answers at once. Persistence looks from `lag` packets
    earlier, so a single step in the channel hardly moves it. Residue looks from the nearer of two profiles,
    so a transmitter that switches antennas leaves it at 0. Growth says how much larger the lagged changes
    are than one step's, and unevenness how much their sizes differ.
    """
    shapes, count = smooth.shape
    # Each shape counts by its own noise, since some receivers jitter in one shape only, such as the tilt.
    even: Array = smooth / np.sqrt(_medians(steps * steps) + _TINY)
    departures, recent = even - _medians(even), even[:, -_RECENT_PACKETS - lag :]
    lagged = recent[:, lag:] - recent[:, :-lag]
    changes = np.concatenate((departures, _from_nearer_profile(departures), lagged), axis=1)
    sizes = _averager(shapes) @ (changes * changes) + _TINY
    changes /= np.sqrt(sizes)
    cosines = _averager(shapes) @ (changes[:, 1:] * changes[:, :-1])
    small, large = _quartiles(sizes[2 * count :])
    return (
        _mean(cosines[: count - 1]),
        _mean(cosines[2 * count :]),
        _mean(cosines[count : 2 * count - 1]),
        math.log10(small),
        math.log10(large / small),
    )


def _from_nearer_profile(departures: Array) -> Array:
    """Split the packets in two along their main lasting change, and centre each part by itself."""
    units = departures / np.sqrt(_averager(len(departures)) @ (departures * departures) + _TINY)
    lasting = units[:, 1:] @ units[:, :-1].T
    places = (lasting @ lasting[lasting.diagonal().argmax()]) @ departures  # near its first eigenvector
    ordered, margin = np.sort(places), len(places) // 12
    upper = places > (ordered.item(margin) + ordered.item(-1 - margin)) / 2
    if not 0 < np.count_nonzero(upper) < len(upper):
        return departures
    centred: Array = departures - np.where(
        upper, _medians(departures[:, upper]), _medians(departures[:, ~upper])
    )
    return centred


def _medians(rows: Array) -> Array:
    """The median of each row, as a column."""
    return np.sort(rows)[:, rows.shape[1] // 2, None]


def _quartiles(values: Array) -> tuple[float, float]:
    """The lower and the upper quartile. Sorts `values`."""
    values.sort()
    return values.item(len(values) // 4), values.item(len(values) * 3 // 4)


def _mean(values: Array) -> float:
    return float(values @ _averager(len(values)))


def _shapes(amplitudes: Array) -> Array:
    """Each packet's profile, free of gain, as shapes x packets: a third smooth ones, then rough ones."""
    count, antennas, tones = amplitudes.shape
    parts = (_cosines(tones) @ amplitudes.reshape(-1, tones).T).reshape(-1, count, antennas)
    shapes: Array = parts[1:] / (parts[0] + _TINY)
    return shapes.transpose(0, 2, 1).reshape(-1, count)


@lru_cache(maxsize=64)
def _cosines(tones: int) -> Array:
    """Rows of a cosine transform: the mean, the short echoes of a room, and ripples too fine for one."""
    smooth = min(max(5, round(tones / 9)), (tones - 1) // 3)
    first_rough = min(max(smooth + 1, tones // 3), tones - 2 * smooth)
    orders = np.r_[: smooth + 1, first_rough : first_rough + 2 * smooth]
    rows = np.cos(np.outer(orders, np.arange(tones) + 0.5) * np.pi / tones) / tones
    rows[1:] *= math.sqrt(2)
    return np.asarray(rows, np.float32)


@lru_cache(maxsize=64)
def _bands(antennas: int, tones: int) -> Array:
    """Weights that add squared shapes up to a smooth and a rough energy, which white noise makes equal."""
    rows = len(_cosines(tones)) // 3 * antennas
    return np.repeat(np.array([[1, 0, 0], [0, 0.5, 0.5]], np.float32) / antennas, rows, axis=1)


@lru_cache(maxsize=512)
def _averager(count: int) -> Array:
    """Weights whose product with a small array is its mean, in a fraction of the time of `mean`."""
    return np.full(count, 1 / count, np.float32)

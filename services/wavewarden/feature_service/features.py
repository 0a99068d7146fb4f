"""The features of one window.

A moving body changes the channel smoothly across tones, and the change lasts from one packet to the next.
Noise does neither. Receivers add gain steps, stray packets and flips between two profiles, so each packet
is divided by its own mean, and sizes are low quantiles and directions are unit vectors, which a few wild
packets cannot move. This runs for every window of every link, so it keeps its numpy calls few,
and prefers methods such as `dot` and `sort`, which cost half of what the operators and functions do.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavewarden.errors import WavewardenError
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.messages.motion import Features
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import SourceId

Array = NDArray[np.float32]

MIN_RATE = 5  # packets per second; a slower link gets no verdict
MIN_PACKETS = 20  # what the longest window holds at that rate
MIN_SECONDS = 0.5  # half of the paper's window
MIN_TONES = 8  # fewer leave too few shapes to tell smooth from rough
MAX_ACCEPTED_PACKETS = 10_000  # in a window from any client; the collector's hold far fewer
MAX_AMPLITUDE = 1e15  # its square still fits a float32
PAPER_SECONDS = 1.0  # Wi-Alarm's window

_CAUSES = {
    "filling": ("waiting for enough packets", ""),
    "too_slow": (f"too slow: a verdict needs at least {MIN_RATE} separate packets a second", ""),
    "too_few_tones": (f"too few tones: at least {MIN_TONES} are needed", ""),
    "same_csi": ("the radio repeats the same CSI", "restart it"),
    "only_noise": ("the CSI is mostly noise, which would hide a walker", "move the radios closer together"),
}

_STRIDE_SECONDS = 0.09  # a walker changes the channel within this time; breathing and drift hardly do
_SPARSE_SECONDS = 2.0  # for each window of a stream, six times the usual
_RECENT_PACKETS = 45  # about what a slow link's window holds; the built-in model was trained with it
_SHORTEST_LAG = 3  # packets; with fewer, neighbouring changes would share their noise
_MAX_PROFILE_SHAPES = 32  # the smoothest ones, which bounds a message's size
_LEAST_BEND = 1e-7  # far below any receiver's noise
_USUAL_NOISE = 1e-4  # a good ESP32's; without it a cleaner receiver would magnify harmless tremors
_REPEAT_STEP = 1e-12  # a smaller squared step is rounding
# A tone's variance over its squared amplitude. The recordings reach 0.02, and pure noise gives 0.19.
_MOST_NOISE = 0.11  # a simulated walker is lost from 0.15
_TINY = np.array(1e-12, np.float32)  # an array, which numpy adds in half the time of a number


class UnfitError(WavewardenError):
    """The packets cannot tell motion from quiet. `code` names the cause for programs."""

    def __init__(self, code: str, cause: str = "") -> None:
        super().__init__(*_CAUSES.get(code, (cause, "")))
        self.code = code


class Measures(NamedTuple):
    """What the default method takes from a window. The fields are those of `Features`."""

    default: list[float]
    profile: list[float]
    noise: list[float]


_NO_MEASURES = Measures([], [], [])


def extract(window: Window) -> Features:
    offsets, amplitudes = unpack(window)
    span = -offsets.item(0)
    measures, paper, problem = _NO_MEASURES, [], None
    try:
        _check_stream(window, len(offsets))
        measures = measure(amplitudes, span)
        first = 0 if span <= PAPER_SECONDS else min(offsets.searchsorted(-PAPER_SECONDS), len(offsets) - 2)
        paper = paper_features(amplitudes[first:])
    except UnfitError as error:
        subject = SourceId.of("link", window.link)
        problem = Problem(subject=subject, code=error.code, cause=error.cause, fix=error.fix)
    return Features(
        link=window.link,
        stream=window.stream,
        sequence=window.sequence,
        time=window.time,
        transmitter=window.transmitter,
        rate=(len(offsets) - 1) / max(span, MIN_SECONDS),
        default=measures.default,
        profile=measures.profile,
        noise=measures.noise,
        paper=paper,
        unfit=problem.text if problem else "",
        unfit_detail=problem,
    )


def _check_stream(window: Window, count: int) -> None:
    if window.unfit:
        raise UnfitError("unfit_packets", window.unfit)
    # A window of one packet shows no rate, but the time that the stream took for each window does.
    if count == 1 and window.elapsed > _SPARSE_SECONDS * (window.sequence + 1):
        raise UnfitError("too_slow")


def unpack(window: Window) -> tuple[Array, Array]:
    """The window's offsets, and its amplitudes as packets x antennas x tones."""
    offsets = np.frombuffer(window.offsets, "<f4")
    if len(offsets) > MAX_ACCEPTED_PACKETS:
        raise ValueError(f"a window may hold up to {MAX_ACCEPTED_PACKETS} packets")
    amplitudes = np.frombuffer(window.amplitudes, "<f4")
    if not 0 <= amplitudes.item(amplitudes.argmin()) <= amplitudes.item(amplitudes.argmax()) < MAX_AMPLITUDE:
        raise ValueError(f"amplitudes must be numbers from 0 to {MAX_AMPLITUDE:g}")
    return offsets, amplitudes.reshape(-1, window.antennas, window.tones)


def paper_features(amplitudes: Array) -> list[float]:
    """Wi-Alarm's alpha and beta: the mean amplitude, and each tone's variance averaged over tones."""
    raw = amplitudes[:, 0] if amplitudes.shape[1] == 1 else amplitudes.mean(axis=1)
    means = _averager(len(raw)).dot(raw)
    spread = (raw - means).ravel()
    return [float(means.dot(_averager(len(means)))), float(spread.dot(spread)) / spread.size]


def measure(amplitudes: Array, span: float) -> Measures:
    """Measure a window of packets x antennas x tones over `span` seconds."""
    count, antennas, tones = amplitudes.shape
    if tones < MIN_TONES:
        raise UnfitError("too_few_tones")
    if count < MIN_PACKETS or not span >= MIN_SECONDS:
        raise UnfitError("too_slow" if span > 1 and count < (MIN_RATE + 1) * span else "filling")
    shapes, bands = _shapes(amplitudes), _bands(antennas, tones)
    steps = shapes[1:] - shapes[:-1]
    steps *= steps
    step_sizes = bands.dot(steps.T)
    step_sizes.sort()
    if step_sizes.item(0) < _REPEAT_STEP:  # a repeated packet would pass for a change that lasts
        fresh = np.append(True, steps.dot(bands[0]) >= 2 * _REPEAT_STEP)
        if fresh.sum() < MIN_PACKETS:
            raise UnfitError("same_csi")
        return measure(amplitudes[fresh], span)

    rate = (count - 1) / span
    stride = min(max(1, round(_STRIDE_SECONDS * rate)), count // 4)
    columns = shapes.shape[1] // 3
    smooth_step, rough_step = step_sizes[:, count // 4].tolist()
    if rough_step * tones * antennas > 2 * columns * _MOST_NOISE:  # a step holds the noise of two packets
        raise UnfitError("only_noise")
    # Each shape counts by its own noise, since some receivers jitter in one shape only, such as the tilt.
    noise = _medians(steps[:, :columns]) + _TINY
    even = shapes[:, :columns] / np.sqrt(noise)
    strides = even[stride:] - even[:-stride]
    bends = strides[stride:] - strides[:-stride]
    bends *= bends
    small_bend, _ = _quartiles(bends.dot(noise))
    strength = math.log10(small_bend / antennas + _LEAST_BEND)
    smoothness = math.log10((smooth_step + _USUAL_NOISE) / (rough_step + _USUAL_NOISE))
    lagged = strides if stride >= _SHORTEST_LAG else even[_SHORTEST_LAG:] - even[:-_SHORTEST_LAG]
    continuity = _continuity(even - _medians(even), lagged[-_RECENT_PACKETS:])
    kept = min(columns, _MAX_PROFILE_SHAPES)
    profile = _medians(shapes[-(count // 4) :, :kept]).tolist()
    return Measures([strength, smoothness, *continuity, math.log10(rate)], profile, noise[:kept].tolist())


def _continuity(departures: Array, lagged: Array) -> tuple[float, ...]:
    """Five measures of whether the change lasts, all free of scale.

    Three say how well neighbouring packets agree on a direction: 0 for noise, and up to 1 for motion.
    Coherence looks from the window's median, so it answers at once. Persistence looks from a few packets
    earlier, so a single step in the channel hardly moves it. Residue looks from the nearer of two profiles,
    so a transmitter that switches antennas leaves it at 0. Growth says how much larger the lagged changes
    are than one step's, and unevenness how much their sizes differ.
    """
    count, shapes = departures.shape
    average = _averager(shapes)
    changes = np.concatenate((departures, _from_nearer_profile(departures), lagged))
    lengths = np.sqrt((changes * changes).dot(average) + _TINY)
    cosines = (changes[1:] * changes[:-1]).dot(average) / (lengths[1:] * lengths[:-1])
    coherence, residue, persistence = _part_averager(count, len(lagged)).dot(cosines).tolist()
    small, large = _quartiles(lengths[2 * count :])
    return coherence, persistence, residue, 2 * math.log10(small), 2 * math.log10(large / small)


def _from_nearer_profile(departures: Array) -> Array:
    """Split the packets in two along their main lasting change, and centre each part by itself."""
    count, shapes = departures.shape
    units = departures.T / np.sqrt((departures * departures).dot(_averager(shapes)) + _TINY)
    lasting = units[:, 1:].dot(units[:, :-1].T)
    places = departures.dot(lasting.dot(lasting[lasting.diagonal().argmax()]))  # near its first eigenvector
    order, margin = places.argsort(), count // 12
    upper = places > (places.item(order.item(margin)) + places.item(order.item(-1 - margin))) / 2
    if not 0 < (split := count - np.count_nonzero(upper)) < count:
        return departures
    parts = departures.T.take(order, axis=1)
    parts[:, :split].sort()
    parts[:, split:].sort()
    medians = parts.take((split // 2, split + (count - split) // 2), axis=1)
    centred: Array = departures - medians.take(upper, axis=1).T
    return centred


def _medians(packets: Array) -> Array:
    """The median of each column."""
    rows = packets.T.copy()
    rows.sort()
    return rows[:, len(packets) // 2]


def _quartiles(values: Array) -> tuple[float, float]:
    """The lower and the upper quartile. Sorts `values`."""
    values.sort()
    return values.item(len(values) // 4), values.item(len(values) * 3 // 4)


def _shapes(amplitudes: Array) -> Array:
    """Each packet's profile, free of gain, as packets x shapes: a third smooth ones, then rough ones."""
    count, antennas, tones = amplitudes.shape
    parts = _cosines(tones).dot(amplitudes.reshape(-1, tones).T)
    shapes: Array = parts[1:] / (parts[0] + _TINY)
    return (
        shapes.T
        if antennas == 1
        else shapes.reshape(-1, count, antennas).transpose(1, 0, 2).reshape(count, -1)
    )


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


@lru_cache(maxsize=256)
def _part_averager(count: int, lagged: int) -> Array:
    """Weights for the three means of `_continuity`. They leave out the pairs that straddle two parts."""
    weights = np.zeros((3, 2 * count + lagged - 1), np.float32)
    for row, (start, length) in enumerate(((0, count), (count, count), (2 * count, lagged))):
        weights[row, start : start + length - 1] = 1 / (length - 1)
    return weights

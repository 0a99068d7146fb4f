"""Noticing that a link's packets come from several senders, although they bear one address or none.

Packets of two paths, taken by turns, hide a walker on either. Nothing says which path is the link's own,
so such a link gets no verdict. Its mark is the *return*: a packet that is far from the one before it, and
close to one a little earlier. A single sender that switches antennas makes returns too, and can be judged.
But it keeps its rhythm, and it neither alternates strictly nor changes its strength much.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wavewarden.csi_collector.packet import Packet
from wavewarden.csi_collector.windower import Windower
from wavewarden_schemas.messages.csi import Window

SEVERAL_SENDERS = "several senders share this link's address, and together they would hide a walker"
SEVERAL_SENDERS_FIX = "give each sender its own MAC address, and have the receiver listen to one"

# The limits lie between the public recordings of single senders and mixtures of two of them.
_RETURN_RATIO = 6.0  # of squared distances: to the packet before, and to the nearest earlier one
_STAY_RATIO = 2.0  # the same ratio, under which a packet is on the path of the one before
_LOOK_BACK = 8  # packets, enough for a sender with a fifth of the traffic
_FEWEST_SHARE = 0.2  # of returns; with fewer, a walker is still seen
_FEWEST_RETURNS = 13  # a slow link's uneven timing gave up to 10 that were out of turn
_FEWEST_PACKETS = 8  # for a median or a quartile
_OUT_OF_TURN = 0.75  # of the usual interval; independent senders average 0.5 to 0.67, and one sender 1
_REPEAT = 0.15  # of the median interval; a sender's retries come sooner, and say nothing of its rhythm
_STRENGTH_RATIO = 2.5  # of amplitudes; the antennas of one sender differed by up to 1.9
_RETURNING_BY_CHANCE = 0.5  # of the packets of one sender that switches antennas at random
_ALTERNATING_BY_CHANCE = 0.35  # the same, for those that are closer to the last but one than to the last
_BEYOND_CHANCE = 4.5  # standard deviations
_NEWEST_PACKETS = 100  # a second of a fast link
_CHECK_SECONDS = 2.0  # between checks, well under the motion that an alarm needs
_FIRST_SECONDS = 1.5  # of a stream, in which each window is checked, so that no false verdict comes first
_HOLD_SECONDS = 8.0  # added by each sign, since strong motion masks the returns for a while
_LONGEST_HOLD_SECONDS = 120.0


class CheckedWindower(Windower):
    """A windower that marks its windows as unfit while it hears several senders.

    It judges the packets that it keeps, since thinning may have left one sender's alone in a window.
    """

    def _begin_stream(self) -> None:
        super()._begin_stream()
        self.several_senders = False
        self._check_at = self._unfit_until = 0.0

    def _cut(self, last: Packet) -> Window | None:
        if (window := super()._cut(last)) is None or self._amplitudes is None:
            return None
        if (now := window.elapsed) >= self._check_at:
            self._check_at = now if now < _FIRST_SECONDS else now + _CHECK_SECONDS
            times, amplitudes = self._times[-_NEWEST_PACKETS:], self._amplitudes[-_NEWEST_PACKETS:]
            if has_several_senders(times, amplitudes.reshape(len(times), -1)):
                held = max(self._unfit_until - now, 0) + _HOLD_SECONDS
                self._unfit_until = now + min(held, _LONGEST_HOLD_SECONDS)
        self.several_senders = now < self._unfit_until
        if self.several_senders:
            return window.model_copy(update={"unfit": f"{SEVERAL_SENDERS}; {SEVERAL_SENDERS_FIX}"})
        return window


def has_several_senders(times: NDArray[np.floating], amplitudes: NDArray[np.floating]) -> bool:
    """Judge packets x tones, with the time of each."""
    if (count := len(times) - _LOOK_BACK) < _FEWEST_PACKETS:
        return False
    strengths = np.sqrt(np.einsum("ij,ij->i", amplitudes, amplitudes)) + np.float32(1e-12)
    shapes = np.ascontiguousarray(amplitudes / strengths[:, np.newaxis])
    row, value = shapes.strides
    # Row n of the band holds a packet's likeness to each of those before it, the latest last.
    earlier = np.ndarray((count, _LOOK_BACK, shapes.shape[1]), shapes.dtype, shapes, 0, (row, row, value))
    band = np.einsum("nkt,nt->nk", earlier, shapes[_LOOK_BACK:])
    to_previous, to_earlier = 1 - band[:, -1], np.maximum(1 - band[:, :-1].max(axis=1), 1e-6)
    alternations = np.count_nonzero(to_previous > _STAY_RATIO * np.maximum(1 - band[:, -2], 1e-6))
    if alternations > _by_chance(count, _ALTERNATING_BY_CHANCE):
        return True
    returns = to_previous > _RETURN_RATIO * to_earlier
    if (found := np.count_nonzero(returns)) < max(_FEWEST_SHARE * count, _FEWEST_PACKETS):
        return False
    if found > _by_chance(count, _RETURNING_BY_CHANCE):
        return True
    if _median(np.abs(np.diff(np.log(strengths)))[-count:][returns]) > math.log(_STRENGTH_RATIO):
        return True
    return _out_of_turn(np.diff(times)[-count:], returns, to_previous < _STAY_RATIO * to_earlier)


def _by_chance(count: int, share: float) -> float:
    """The most of so many packets that chance explains, where it usually gives this share."""
    return count * share + _BEYOND_CHANCE * math.sqrt(count * share * (1 - share))


def _out_of_turn(
    intervals: NDArray[np.floating], returns: NDArray[np.bool_], stays: NDArray[np.bool_]
) -> bool:
    """Whether the path changes sooner than the same path sends again: the others' packets come between."""
    spaced = intervals > _REPEAT * _median(intervals)
    changed, stayed = intervals[returns & spaced], intervals[stays & spaced]
    if len(changed) < max(_FEWEST_SHARE * len(intervals), _FEWEST_RETURNS) or len(stayed) < _FEWEST_PACKETS:
        return False
    return bool(changed.mean() < _OUT_OF_TURN * np.sort(stayed)[len(stayed) // 4])


def _median(values: NDArray[np.floating]) -> float:
    """numpy's own would load its masked arrays, which take a megabyte."""
    return float(np.sort(values)[len(values) // 2])

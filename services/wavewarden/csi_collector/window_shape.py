"""Which packets make up a window, and how often one is cut."""

import numpy as np
from numpy.typing import NDArray

HOP_SECONDS = 1 / 3
"""The time between two windows of a link, and so the most that a verdict waits for one."""

SHORTEST_SECONDS = 1.0
"""The span of a fast link's window, which is the paper's."""

LONGEST_SECONDS = 4.0
"""The span of a slow link's window. Older packets are never needed."""

ENOUGH_PACKETS = 50
"""A window reaches back beyond its shortest span until it has this many."""

MAX_PACKETS = 128
"""A window with more is thinned evenly, which bounds a message's size and its cost."""

# Chosen on simulated bursts, and so that evenly or randomly spaced packets are left alone.
_SHORTEST_PAUSE_SECONDS = 0.024  # between bursts; a walker changes the channel too little in less
_LONGEST_PAUSE_SECONDS = 0.25  # an outage counts as no more than this
_REPEAT_SHARE = 1 / 8  # of the usual pause; a packet that follows another sooner repeats it

Times = NDArray[np.float64]
Places = NDArray[np.intp]


def select(times: Times) -> slice | Places:
    """Of a link's recent packets, by their ascending times, those of the window that ends at the last."""
    oldest = int(times.searchsorted(times[-1] - LONGEST_SECONDS, "right"))
    if (distinct := _without_repeats(times[oldest:])) is None:
        return _latest(times, oldest)
    distinct += oldest
    return distinct[_latest(times[distinct], 0)]


def _latest(times: Times, oldest: int) -> slice | Places:
    count, shortest = len(times), int(times.searchsorted(times[-1] - SHORTEST_SECONDS, "right"))
    first = min(shortest, max(oldest, count - ENOUGH_PACKETS))
    if count - first <= MAX_PACKETS:
        return slice(first, count)
    return np.linspace(first, count - 1, MAX_PACKETS).round().astype(np.intp)


def _without_repeats(times: Times) -> Places | None:
    """The packets to keep if they come in bursts, and None if they do not.

    Within a burst the channel has no time to change, so its packets would pass for a still room.
    The features go by lower quartiles, so repeats do harm once they are a quarter of the packets.
    A short burst keeps its last packet, and a long one keeps several.
    """
    gaps = times[1:] - times[:-1]
    ordered = gaps.copy()
    ordered.sort()
    if len(gaps) < 4 or ordered.item(-1) < _SHORTEST_PAUSE_SECONDS:
        return None
    elapsed = np.minimum(ordered, _LONGEST_PAUSE_SECONDS).cumsum()
    # The usual pause is the median by time, since by count the repeats would outvote it.
    pause = min(ordered.item(elapsed.searchsorted(elapsed.item(-1) / 2)), _LONGEST_PAUSE_SECONDS)
    close = _REPEAT_SHARE * pause
    if pause < _SHORTEST_PAUSE_SECONDS or ordered.item(len(gaps) // 4) >= close:
        return None
    began = np.maximum.accumulate(np.where(np.append(False, gaps < close), times[0], times))
    slots = began + (times - began) // (2 * close) * close
    return np.flatnonzero(np.append(slots[1:] != slots[:-1], True))

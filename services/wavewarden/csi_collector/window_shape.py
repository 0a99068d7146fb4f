"""Which packets make up a window, and how often one is cut."""

import numpy as np
from numpy.typing import NDArray

HOP_SECONDS = 0.2
"""The time between two windows of a link, and so the most that a verdict waits for one."""

SHORTEST_SECONDS = 1.0
"""The span of a fast link's window, which is the paper's."""

LONGEST_SECONDS = 4.0
"""The span of a slow link's window. Older packets are never needed."""

ENOUGH_PACKETS = 50
"""A window reaches back beyond its shortest span until it has this many."""

MAX_PACKETS = 128
"""A window with more is thinned evenly, which bounds a message's size and its cost."""


def select(times: NDArray[np.float64]) -> slice | NDArray[np.intp]:
    """Of a link's recent packets, by their ascending times, those of the window that ends at the last."""
    count = len(times)
    longest, shortest = times.searchsorted(
        (times[-1] - LONGEST_SECONDS, times[-1] - SHORTEST_SECONDS), "right"
    )
    first = int(min(shortest, max(longest, count - ENOUGH_PACKETS)))
    if count - first <= MAX_PACKETS:
        return slice(first, count)
    return np.linspace(first, count - 1, MAX_PACKETS).round().astype(np.intp)

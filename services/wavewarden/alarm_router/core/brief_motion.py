"""Adding up Wi-Fi motion that is too brief to count on any one link."""

from collections import deque
from typing import NamedTuple

from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.hit import Hit
from wavewarden.alarm_router.core.sources import Source

_MEMORY_SECONDS = 90.0  # time to cross a home and come back
_NEEDED_SHARE = 1.5  # of one link's `motion_seconds`; more than 1, since more links make more stray bursts
_SHORTEST_SECONDS = 1.0  # a person takes longer to cross a link
_MAX_BURSTS = 200  # a limit far above what the memory holds before it adds up


class Burst(NamedTuple):
    """A stretch of motion that ended before it counted."""

    source: Source
    start: float
    end: float


class BriefMotion:
    """Turns bursts on several links, one after another, into a hit."""

    def __init__(self) -> None:
        self._bursts: deque[Burst] = deque(maxlen=_MAX_BURSTS)

    def clear(self) -> None:
        self._bursts.clear()

    def add(self, burst: Burst, now: float) -> Hit | None:
        if burst.end - burst.start < _SHORTEST_SECONDS:
            return None
        self._bursts.append(burst)
        recent = sorted(
            (it for it in self._bursts if now - it.end <= _MEMORY_SECONDS), key=lambda it: it.start
        )
        sources = list(dict.fromkeys(it.source for it in recent))
        if len(sources) < 2 or _share(recent) < _NEEDED_SHARE:
            return None
        self.clear()
        detail = f"{join_limited(source.name for source in sources)} saw brief Wi-Fi motion in turn"
        return Hit(burst.source, now, detail, frozenset().union(*(source.origins for source in sources)))


def _share(bursts: list[Burst]) -> float:
    """Time that overlaps counts once, since interference disturbs every link at the same moment."""
    share, reached = 0.0, bursts[0].start
    for source, start, end in bursts:
        share += max(end - max(start, reached), 0) / source.motion_seconds
        reached = max(reached, end)
    return share

"""When a Wi-Fi link's motion has lasted long enough, or come back often enough, to count."""

from collections import deque

from wavewarden_schemas.messages.service import Evidence

# Chosen on the recordings of docs/accuracy/motion.md.
_BURST_MEMORY_SECONDS = 60.0  # a person who searches a room moves on several times within this
_SHORTEST_BURST_SECONDS = 2.85  # interference gives shorter blips, and a few steps show for longer
_LONGEST_BURST_SHARE = 0.8  # of `seconds`; beyond this, a burst's time counts half
_BURST_TOTAL_SHARE = 1.6  # of `seconds`; so it takes two or three bursts, or one long spell


class _Spans:
    """The stretches of time in which something held. The last may reach into the future."""

    def __init__(self, memory_seconds: float) -> None:
        self._memory_seconds = memory_seconds
        self._spans: deque[tuple[float, float]] = deque()

    def add(self, holds: bool, now: float, valid_until: float) -> None:
        spans, start = self._spans, now
        while spans and spans[0][1] <= now - self._memory_seconds:
            spans.popleft()
        if spans and spans[-1][1] >= now:
            start, _ = spans.pop()
        if holds or start < now:
            spans.append((start, valid_until if holds else now))

    def recent(self, now: float) -> list[tuple[float, float]]:
        """Their parts that lie within memory, or none unless it holds now."""
        if not self._spans or self._spans[-1][1] < now:
            return []
        horizon = now - self._memory_seconds
        return [(max(start, horizon), min(end, now)) for start, end in self._spans if end > horizon]


class LinkMotion:
    """Adds up one link's motion. It counts in either of two ways.

    A walk is clear motion that fills `seconds` out of twice as many. Stop-and-go is bursts within a
    minute, which may be faint, and add up to 1.6 times `seconds`.

    Each verdict holds only until the next is due. So a backlog, or a detector that dies saying
    "motion", adds up to nothing.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._clear, self._bursts = _Spans(2 * seconds), _Spans(_BURST_MEMORY_SECONDS)

    def add(self, evidence: Evidence, now: float, valid_until: float) -> None:
        """Take a verdict, which replaces what is left of the last one."""
        self._clear.add(bool(evidence.active) and not evidence.faint, now, valid_until)
        self._bursts.add(bool(evidence.active), now, valid_until)

    def counted_since(self, now: float) -> float | None:
        """When the motion that counts now began, or None if the link is still or has moved too little."""
        clear = self._clear.recent(now)
        if sum(end - start for start, end in clear) >= self._seconds:
            return clear[0][0]
        bursts = self._bursts.recent(now)
        lengths = [end - start for start, end in bursts]
        longest = _LONGEST_BURST_SHARE * self._seconds
        total = sum(min(it, (it + longest) / 2) for it in lengths if it >= _SHORTEST_BURST_SECONDS)
        # A blip does not renew the count, and only the present burst adds to how long motion has lasted.
        if total >= _BURST_TOTAL_SHARE * self._seconds and lengths[-1] >= _SHORTEST_BURST_SECONDS:
            return bursts[-1][0]
        return None

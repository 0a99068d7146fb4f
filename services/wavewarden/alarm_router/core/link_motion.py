"""When a Wi-Fi link's motion has lasted long enough to count."""

from collections import deque

from wavewarden_schemas.messages.service import Evidence


class LinkMotion:
    """Adds up one link's seconds of motion. It counts once it fills `seconds` out of twice as many.

    Each verdict holds only until the next is due. So a backlog, or a detector that dies saying
    "motion", adds up to nothing.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._spans: deque[tuple[float, float]] = deque()

    def add(self, evidence: Evidence, now: float, valid_until: float) -> None:
        """Take a verdict, which replaces what is left of the last one."""
        start, moving = now, evidence.active
        if self._spans and self._spans[-1][1] >= now:
            start, _ = self._spans.pop()
        if moving or start < now:
            self._spans.append((start, valid_until if moving else now))

    def counted_since(self, now: float) -> float | None:
        """When the motion that counts now began, or None if the link is still or has moved too little."""
        horizon = now - 2 * self._seconds
        while self._spans and self._spans[0][1] <= horizon:
            self._spans.popleft()
        if not self._spans or self._spans[-1][1] < now:
            return None
        moving = sum(min(end, now) - max(start, horizon) for start, end in self._spans)
        return max(self._spans[0][0], horizon) if moving >= self._seconds else None

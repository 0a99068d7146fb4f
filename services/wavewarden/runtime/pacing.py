"""Saying things at once when they change, and seldom when they do not."""

from collections.abc import Hashable

RECORDER_SECONDS = 75.0
"""The pace of a wavering value that Home Assistant records: under 60 states in a quiet hour."""


class Pacer:
    def __init__(self, seconds: float = RECORDER_SECONDS) -> None:
        self._seconds = seconds
        self._said: dict[Hashable, tuple[float, object]] = {}

    def due(self, subject: Hashable, now: float, gist: object = None) -> bool:
        """Whether to speak of `subject` now: its gist has changed, or the interval has passed."""
        last = self._said.get(subject)
        if last and last[1] == gist and now - last[0] < self._seconds:
            return False
        self._said[subject] = (now, gist)
        return True

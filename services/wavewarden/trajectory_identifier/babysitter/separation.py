"""Noticing when the two people under supervision stay apart, or cannot be seen."""

import math

from wavewarden.trajectory_identifier.babysitter.situations import Pair
from wavewarden_schemas.config.walks import Supervision
from wavewarden_schemas.messages.walks import SupervisionEventType

AWAY = "away"
"""The room of someone whose tag has left the home."""


class Separation:
    """Times how long the carer and the child have been apart or out of sight."""

    def __init__(self, settings: Supervision) -> None:
        self.settings = settings
        self._parted: float | None = None
        self._unseen: float | None = None
        self._last_event: SupervisionEventType = "together"
        self.apart: bool | None = None
        """Whether they have been apart for too long. None while one cannot be seen."""

    def update(self, now: float, pair: Pair) -> SupervisionEventType | None:
        """The event to raise, if any. Time out of sight does not restart the time apart."""
        together, limit = self._together(pair), self.settings.apart_seconds
        found = self._last_event
        if together is None:
            self._unseen = now if self._unseen is None else self._unseen
            self.apart = None
            found = "lost" if now - self._unseen >= limit else found
        elif together:
            self._parted = self._unseen = None
            self.apart, found = False, "together"
        else:
            self._parted, self._unseen = now if self._parted is None else self._parted, None
            self.apart = now - self._parted >= limit
            found = "apart" if self.apart else found
        changed, self._last_event = found != self._last_event, found
        return found if changed else None

    def _together(self, pair: Pair) -> bool | None:
        carer, child = pair
        if carer.point and child.point:
            return math.dist(carer.point, child.point) <= self.settings.apart_metres
        if carer.room and child.room:
            return carer.room == child.room
        return False if carer.name and child.name and AWAY in (carer.room, child.room) else None

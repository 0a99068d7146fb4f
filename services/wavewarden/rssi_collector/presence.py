"""Whether a tag is at home, and by which receiver."""

import math
from collections.abc import Mapping

from wavewarden.rssi_collector.receivers import Receiver

_SILENT_LEVEL_DBM = -100.0  # stands for a receiver that does not hear the tag; about the faintest they report
_LAST_HEARERS_SECONDS = 30  # before the last reading; the longest that alignment.py holds a level


class TagPresence:
    """Whether a tag is at home. It is away once a receiver that last heard it works on without it."""

    def __init__(self, away_after: float) -> None:
        self.away_after = away_after
        self._heard: dict[str, float] = {}

    def hear(self, receiver: str, now: float) -> None:
        self._heard[receiver] = now

    def at(self, now: float, receivers: Mapping[str, Receiver]) -> bool | None:
        last = max(self._heard.values(), default=-math.inf)
        hearers = [
            receiver
            for name, receiver in receivers.items()
            if receiver.listening(now) and self._heard.get(name, -math.inf) >= last - _LAST_HEARERS_SECONDS
        ]
        if any(it.last_sign - max(last, it.listening_since) >= self.away_after for it in hearers):
            return False
        return True if any(it.listening_since <= last for it in hearers) else None


class NearestReceiver:
    """The receiver that hears the tag best, changed only on evidence that stands out from the noise."""

    def __init__(self) -> None:
        self.receiver: str | None = None
        self._levels: dict[str, float] = {}
        self._wobble: dict[str, float] = {}
        self._leads: dict[str, float] = {}

    def update(self, levels: Mapping[str, float], fresh: set[str]) -> None:
        """Take one second's levels. Only the `fresh` ones are new readings, and so new evidence."""
        for name in fresh:
            change = abs(levels[name] - self._levels.get(name, levels[name]))
            wobble = self._wobble.get(name, 4.0)
            self._wobble[name] = wobble + 0.05 * (min(change, 3 * wobble + 1) - wobble)
        self._levels = dict(levels)
        if self.receiver is None:
            self.receiver = max(levels, key=levels.__getitem__, default=None)
            return
        held, wobble = levels.get(self.receiver, _SILENT_LEVEL_DBM), self._wobble.get(self.receiver, 0.0)
        self._leads = {name: lead for name, lead in self._leads.items() if name in levels}
        for name in sorted(fresh - {self.receiver}, key=levels.__getitem__, reverse=True):
            # A cumulative sum test, in which no single reading counts for more than a quarter.
            noise = math.hypot(wobble, self._wobble[name])
            lead = (levels[name] - held - 1.5 - noise / 2) / (12 + 6 * noise)
            self._leads[name] = max(0.0, self._leads.get(name, 0.0) + min(lead, 0.25))
            if self._leads[name] >= 1:
                self.receiver, self._leads = name, {}
                return

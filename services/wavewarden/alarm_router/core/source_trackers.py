"""Following one source through time, to tell when its reports amount to a hit."""

import math
from abc import ABC, abstractmethod
from collections import deque

from wavewarden.alarm_router.core.corroboration import Hit
from wavewarden.alarm_router.core.sources import Source
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Evidence

PAUSE_SECONDS = 20.0
"""Motion still goes on after a pause of this length."""

_RETURN_SECONDS = 30.0  # how long a bridge that has started takes to repeat the states that it knows
_VOUCHED_SECONDS = HEARTBEAT_SECONDS + 0.5
_RENEW_SECONDS = 1.0
_KEPT_RUNS = 4
_VERBS = {"door": "opened", "window": "opened", "tamper": "was tampered with", "motion": "saw motion"}


class MotionEpisode:
    """Motion with no long pause in it."""

    def __init__(self) -> None:
        self._began = self._last = -math.inf

    def extend(self, since: float, now: float) -> float:
        """Add a stretch of motion, and return how long the spell has lasted."""
        if since - self._last > PAUSE_SECONDS:
            self._began = since
        self._last = now
        return now - self._began


class SensorTracker:
    """A door, window, tamper switch or motion sensor."""

    def __init__(self, source: Source, settings: Alarm, state: SensorState) -> None:
        self.source, self.state = source, state
        self._confirm_after = settings.confirm_after
        self._last_lost = -math.inf
        self.forget()

    @property
    def active(self) -> bool | None:
        return self.state.active

    @property
    def busy(self) -> bool:
        return self._since is not None

    def is_lost(self, now: float) -> bool:
        return bool(self.state.unavailable)

    def forget(self) -> None:
        """From here on it takes a new edge to make a hit."""
        self._since: float | None = None
        self._reported = self._found = False
        self._spell = MotionEpisode()

    def take(self, change: SensorChange, now: float) -> None:
        returned = bool(self.state.unavailable and not change.state.unavailable)
        if returned or change.state.unavailable:
            self._last_lost = now
        self.state = change.state
        if change.edge or change.state.unavailable:
            self._release(now)
            self._since = now if self.active and self._is_news(change, returned, now) else None
            self._reported, self._found = False, change.replayed

    def _is_news(self, change: SensorChange, returned: bool, now: float) -> bool:
        if change.first:
            # Zigbee2MQTT retains nothing, so to doubt every first report would miss real openings.
            return change.happened and now - self._last_lost > _RETURN_SECONDS
        if self.source.is_opening:  # it was shut and is now open, whenever that came about
            return change.edge
        # Motion of unknown age may be a resident's, and many sensors are on as they power up.
        return change.happened and not returned

    def _release(self, now: float) -> None:
        """Short pulses count in full. A long one may be a single twitch, and then the hold time."""
        if self._since is not None and self._reported:
            moved_until = max(self._since, now - self.source.rules.hold)
            self._spell.extend(self._since, min(now, moved_until + PAUSE_SECONDS))

    def hit(self, now: float) -> Hit | None:
        source, since = self.source, self._since
        if since is None or now - since < source.rules.min_active:
            return None
        if not self._reported:
            self._reported = True
            lasted = self._spell.extend(since, now)
            if source.is_opening:
                self._since = None
                verb = "was found open after an outage" if self._found else _VERBS[source.kind]
                return Hit(source, now, f"{source.name} {verb}", source.origins, sure=True)
            return _motion(source, now, _VERBS[source.kind], source.origins, lasted, self._confirm_after)
        # One twitch keeps a sensor on for its hold time, so only what exceeds that is movement.
        if (lasted := now - since - source.rules.hold) >= self._confirm_after:
            self._since = None
            return _motion(source, now, _VERBS[source.kind], source.origins, lasted, self._confirm_after)
        return None


class DetectorTracker(ABC):
    """What links, tags and the walker have in common: verdicts that may come twice or out of order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.active: bool | None = None
        self.detail = ""
        self.heard = self.changed = -math.inf
        self._origins = source.origins
        self._sequences: dict[str, int] = {}

    def is_silent(self, now: float) -> bool:
        return now - self.heard > SILENCE_SECONDS

    def is_lost(self, now: float) -> bool:
        return self.active is None or self.is_silent(now)

    def take(self, evidence: Evidence, now: float) -> bool:
        """False for a repeated or overtaken message."""
        if evidence.sequence <= self._sequences.get(evidence.run, -1):
            return False
        self._sequences[evidence.run] = evidence.sequence
        if len(self._sequences) > _KEPT_RUNS:
            del self._sequences[next(iter(self._sequences))]
        self._follow(evidence, now)
        if evidence.active is not self.active or self.is_silent(now):
            self.changed = now
        self.active, self.detail, self.heard = evidence.active, evidence.detail[:300], now
        return True

    @abstractmethod
    def _follow(self, evidence: Evidence, now: float) -> None:
        """Take a new verdict, while `active` still holds the last."""


class LinkTracker(DetectorTracker):
    """Wi-Fi motion, which counts once it is sustained.

    Time is measured as messages arrive, and each vouches only until the next is due. So a backlog,
    or a detector that dies saying "motion", adds up to no sustained motion.
    """

    def __init__(self, source: Source, settings: Alarm) -> None:
        super().__init__(source)
        self._needed = source.zone_rules.motion_seconds or settings.motion_seconds
        self._confirm_after = settings.confirm_after
        self.forget()

    @property
    def busy(self) -> bool:
        return bool(self._stretches)

    def forget(self) -> None:
        self._stretches: deque[tuple[float, float]] = deque()
        self._spell = MotionEpisode()
        self._reported = -math.inf

    def hit(self, now: float) -> Hit | None:
        horizon = now - 2 * self._needed
        while self._stretches and self._stretches[0][1] <= horizon:
            self._stretches.popleft()
        if now - self._reported < _RENEW_SECONDS or not self._stretches or self._stretches[-1][1] < now:
            return None
        if sum(min(end, now) - max(start, horizon) for start, end in self._stretches) < self._needed:
            return None
        fresh, self._reported = now - self._reported > PAUSE_SECONDS, now
        lasted = self._spell.extend(max(self._stretches[0][0], horizon), now)
        verb = "saw sustained Wi-Fi motion"
        return _motion(self.source, now, verb, self._origins, lasted, self._confirm_after, fresh=fresh)

    def _follow(self, evidence: Evidence, now: float) -> None:
        self._origins = self.source.origins.union(evidence.origins)
        start = now
        if self._stretches and self._stretches[-1][1] >= now:
            start, _ = self._stretches.pop()
        if evidence.active or start < now:
            self._stretches.append((start, now + _VOUCHED_SECONDS if evidence.active else now))


class VerdictTracker(DetectorTracker):
    """An unusual tag or an unknown walker."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.forget()

    @property
    def busy(self) -> bool:
        return self._due

    def forget(self) -> None:
        """A verdict that already stands was reached from older evidence, so it must be reached anew."""
        self._standing = self._due = self._fresh = False

    def hit(self, now: float) -> Hit | None:
        if not self._due:
            return None
        detail = f"{self.source.name}: {self.detail or 'unusual movement'}"
        hit = Hit(self.source, now, detail, self._origins, fresh=self._fresh)
        self._due = self._fresh = False
        return hit

    def _follow(self, evidence: Evidence, now: float) -> None:
        if not evidence.active:
            self.forget()
            return
        if not self.active and evidence.held < SILENCE_SECONDS:
            self._standing = self._fresh = True
            self._origins = self.source.origins
        self._origins = self._origins.union(evidence.origins)
        self._due = self._standing


SourceTracker = SensorTracker | LinkTracker | VerdictTracker


def tracker_for(source: Source, settings: Alarm, remembered: SensorState | None) -> SourceTracker:
    if source.is_sensor:
        return SensorTracker(source, settings, remembered or SensorState())
    return VerdictTracker(source) if source.is_weak else LinkTracker(source, settings)


def _motion(
    source: Source,
    now: float,
    verb: str,
    origins: frozenset[str],
    lasted: float,
    confirm_after: float,
    *,
    fresh: bool = True,
) -> Hit:
    sure = lasted >= confirm_after
    detail = f"{source.name} {verb}" + (f" for {lasted:.0f} s" if sure else "")
    return Hit(source, now, detail, origins, sure, fresh)

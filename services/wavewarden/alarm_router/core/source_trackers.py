"""Following one source through time, to tell when its reports amount to a hit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping

from wavewarden.alarm_router.core.corroboration import Hit
from wavewarden.alarm_router.core.link_motion import LinkMotion
from wavewarden.alarm_router.core.sources import Source
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Evidence

PAUSE_SECONDS = 20.0  # motion still goes on after such a pause; chosen to cover a person who stops to search
_RETURN_SECONDS = 30.0  # an allowance for a bridge that has started to repeat the states that it knows
_VERDICT_VALID_SECONDS = HEARTBEAT_SECONDS + 0.5  # until the next heartbeat, and its delivery
_RENEW_SECONDS = 1.0  # lasting motion makes a hit this often, which is ample beside a confirm window
_MAX_RUNS = 4  # starts of a detector that are remembered, since messages of an earlier one may come late
_VERBS = {"door": "opened", "window": "opened", "tamper": "was tampered with", "motion": "saw motion"}


class MotionEpisode:
    """Motion with no long pause in it."""

    def __init__(self) -> None:
        self._began = self._last = -math.inf

    def extend(self, since: float, now: float) -> float:
        """Add a span of motion, and return how long the episode has lasted."""
        if since - self._last > PAUSE_SECONDS:
            self._began = since
        self._last = now
        return now - self._began


class SensorTracker:
    """Tracks a door, window, tamper switch or motion sensor."""

    def __init__(self, source: Source, state: SensorState) -> None:
        self.source, self.state = source, state
        self._last_lost = -math.inf
        self.reset()

    @property
    def active(self) -> bool | None:
        return self.state.active

    @property
    def needs_tick(self) -> bool:
        return self._since is not None

    def is_lost(self, now: float) -> bool:
        return bool(self.state.unavailable)

    def reset(self) -> None:
        """From here on it takes a new edge to make a hit."""
        self._since: float | None = None
        self._reported = self._found = False
        self._episode = MotionEpisode()

    def update(self, change: SensorChange, now: float) -> None:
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
            self._episode.extend(self._since, min(now, moved_until + PAUSE_SECONDS))

    def hit(self, now: float) -> Hit | None:
        source, since = self.source, self._since
        if since is None or now - since < source.rules.min_active:
            return None
        if not self._reported:
            self._reported = True
            lasted = self._episode.extend(since, now)
            if source.is_opening:
                self._since = None
                verb = "was found open after an outage" if self._found else _VERBS[source.kind]
                return Hit(source, now, f"{source.name} {verb}", source.origins, self_confirming=True)
            return _motion_hit(source, now, lasted, source.origins, is_new=True)
        # One twitch keeps a sensor on for its hold time, so only what exceeds that is movement.
        if (lasted := now - since - source.rules.hold) >= source.confirm_after:
            self._since = None
            return _motion_hit(source, now, lasted, source.origins, is_new=True)
        return None


class DetectorTracker(ABC):
    """The base for links, tags and the walker, whose verdicts may come twice or out of order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.active: bool | None = None
        self.detail = ""
        self.heard = self.changed = -math.inf
        self._origins = source.origins
        self._sequences: dict[str, int] = {}
        self.reset()

    @abstractmethod
    def reset(self) -> None:
        """Drop the evidence so far, as at arming."""

    def is_silent(self, now: float) -> bool:
        return now - self.heard > SILENCE_SECONDS

    def is_lost(self, now: float) -> bool:
        return self.active is None or self.is_silent(now)

    def update(self, evidence: Evidence, now: float) -> bool:
        """False for a repeated or overtaken message."""
        if evidence.sequence <= self._sequences.get(evidence.run, -1):
            return False
        self._sequences[evidence.run] = evidence.sequence
        if len(self._sequences) > _MAX_RUNS:
            del self._sequences[next(iter(self._sequences))]
        self._apply_verdict(evidence, now)
        if evidence.active is not self.active or self.is_silent(now):
            self.changed = now
        self.active, self.detail, self.heard = evidence.active, evidence.detail[:300], now
        return True

    @abstractmethod
    def _apply_verdict(self, evidence: Evidence, now: float) -> None:
        """Take a new verdict, while `active` still holds the last."""


class LinkTracker(DetectorTracker):
    """Tracks a link's Wi-Fi motion, which counts once it is sustained."""

    @property
    def needs_tick(self) -> bool:
        return bool(self.active)

    def reset(self) -> None:
        self._motion = LinkMotion(self.source.motion_seconds)
        self._episode = MotionEpisode()
        self._reported = -math.inf

    def hit(self, now: float) -> Hit | None:
        if now - self._reported < _RENEW_SECONDS or (since := self._motion.counted_since(now)) is None:
            return None
        is_new, self._reported = now - self._reported > PAUSE_SECONDS, now
        return _motion_hit(self.source, now, self._episode.extend(since, now), self._origins, is_new)

    def _apply_verdict(self, evidence: Evidence, now: float) -> None:
        self._origins = self.source.origins.union(evidence.origins)
        self._motion.add(evidence, now, now + _VERDICT_VALID_SECONDS)


class VerdictTracker(DetectorTracker):
    """Tracks the verdict that a tag moves unusually, or that the walker is unknown."""

    @property
    def needs_tick(self) -> bool:
        return self._due

    def reset(self) -> None:
        """A verdict that already stands was reached from older evidence, so it must be reached anew."""
        self._standing = self._due = self._is_new = False

    def hit(self, now: float) -> Hit | None:
        if not self._due:
            return None
        detail = f"{self.source.name}: {self.detail or 'unusual movement'}"
        hit = Hit(self.source, now, detail, self._origins, is_new=self._is_new)
        self._due = self._is_new = False
        return hit

    def _apply_verdict(self, evidence: Evidence, now: float) -> None:
        if not evidence.active:
            self.reset()
            return
        if not self.active and evidence.held < SILENCE_SECONDS:
            self._standing = self._is_new = True
            self._origins = self.source.origins
        self._origins = self._origins.union(evidence.origins)
        self._due = self._standing


SourceTracker = SensorTracker | LinkTracker | VerdictTracker


def tracker_for(source: Source, sensor_states: Mapping[str, SensorState]) -> SourceTracker:
    if source.id.family == "sensor":
        return SensorTracker(source, sensor_states.get(source.name, SensorState()))
    return VerdictTracker(source) if source.confirms_only else LinkTracker(source)


def _motion_hit(source: Source, now: float, lasted: float, origins: frozenset[str], is_new: bool) -> Hit:
    verb, lasting = _VERBS.get(source.kind, "saw sustained Wi-Fi motion"), lasted >= source.confirm_after
    detail = f"{source.name} {verb}" + (f" for {lasted:.0f} s" if lasting else "")
    return Hit(source, now, detail, origins, lasting, is_new)

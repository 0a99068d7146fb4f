"""Following one source through time, to tell when its reports amount to a hit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping

from wavewarden.alarm_router.core.hit import Hit
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.wifi_trackers import WifiMotion
from wavewarden.sensors.state import CountsAs, SensorChange, SensorState
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Evidence

_VERDICT_VALID_SECONDS = HEARTBEAT_SECONDS + 0.5  # until the next heartbeat, and its delivery
_MAX_RUNS = 4  # starts of a detector that are remembered, since messages of an earlier one may come late
_VERBS = {
    "door": "opened",
    "window": "opened",
    "tamper": "was tampered with",
    "motion": "saw motion",
    "vibration": "felt vibration",
}


class SensorTracker:
    """Tracks a sensor. Only going active makes a hit: staying so may be no more than a lost "clear"."""

    wifi: WifiMotion | None = None

    def __init__(self, source: Source, state: SensorState) -> None:
        self.source, self.state = source, state
        self.reset()

    @property
    def active(self) -> bool | None:
        return self.state.active

    @property
    def needs_tick(self) -> bool:
        return self._activation is not None

    def is_lost(self, now: float) -> bool:
        return bool(self.state.unavailable)

    def reset(self) -> None:
        """From here on it takes a new edge to make a hit."""
        self._activation: tuple[float, SensorChange] | None = None

    def update(self, change: SensorChange, now: float) -> None:
        self.state = change.state
        if change.edge or change.state.unavailable:
            self._activation = (now, change) if _is_activation(change) and not self.source.hazard else None

    def hit(self, now: float) -> Hit | None:
        source = self.source
        if self._activation is None or now - self._activation[0] < source.rules.min_active:
            return None
        (_, change), self._activation = self._activation, None
        found = change.found and source.kind in ("door", "window")
        detail = f"{source.name} {'was found open' if found else _VERBS[source.kind]}"
        return Hit(source, now, detail, source.origins, source.is_opening, change=change)


class WifiSensorTracker(SensorTracker):
    """Tracks a sensor that does its own Wi-Fi sensing, whose motion counts once it is sustained."""

    wifi: WifiMotion

    @property
    def needs_tick(self) -> bool:
        return self.wifi.moving

    def reset(self) -> None:
        self.wifi = WifiMotion(self.source)

    def update(self, change: SensorChange, now: float) -> None:
        self.state = change.state
        if change.edge or not change.state.verified:
            moving = _is_activation(change) and change.state.verified
            verdict = Evidence(kind="link", source=self.source.name, run="sensor", sequence=0, active=moving)
            # It has no heartbeat, so its word holds no longer than a motion sensor's would.
            self.wifi.add(verdict, now, now + max(self.source.rules.hold, 2 * self.source.motion_seconds))

    def hit(self, now: float) -> Hit | None:
        return self.wifi.hit(now, self.source.origins)


class DetectorTracker(ABC):
    """The base for links, tags and the walker, whose verdicts may come twice or out of order."""

    wifi: WifiMotion | None = None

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

    def is_news(self, evidence: Evidence) -> bool:
        """False for a repeated or overtaken message."""
        return evidence.sequence > self._sequences.get(evidence.run, -1)

    def update(self, evidence: Evidence, now: float) -> None:
        self._sequences[evidence.run] = evidence.sequence
        if len(self._sequences) > _MAX_RUNS:
            del self._sequences[next(iter(self._sequences))]
        self._apply_verdict(evidence, now)
        if evidence.active is not self.active or self.is_silent(now):
            self.changed = now
        self.active, self.detail, self.heard = evidence.active, evidence.detail[:300], now

    @abstractmethod
    def _apply_verdict(self, evidence: Evidence, now: float) -> None:
        """Take a new verdict, while `active` still holds the last."""


class LinkTracker(DetectorTracker):
    """Tracks a link's Wi-Fi motion, which counts once it is sustained."""

    wifi: WifiMotion

    @property
    def needs_tick(self) -> bool:
        return self.wifi.moving

    def reset(self) -> None:
        self.wifi = WifiMotion(self.source)

    def hit(self, now: float) -> Hit | None:
        return self.wifi.hit(now, self._origins)

    def _apply_verdict(self, evidence: Evidence, now: float) -> None:
        self._origins = self.source.origins.union(evidence.origins)
        self.wifi.add(evidence, now, now + _VERDICT_VALID_SECONDS)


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
        tracker = WifiSensorTracker if source.kind == "wifi_motion" else SensorTracker
        return tracker(source, sensor_states.get(source.name, SensorState()))
    return VerdictTracker(source) if source.confirms_only else LinkTracker(source)


def _is_activation(change: SensorChange) -> bool:
    return change.counts_as(-math.inf) is not CountsAs.NOTHING

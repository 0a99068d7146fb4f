"""What is known of a sensor, how that has just changed, and what the change may count as."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

STUCK_MARGIN_SECONDS = 30.0  # beyond its hold time, by which a motion sensor that works has long cleared


class Unverified(StrEnum):
    """Why a sensor's state may not be the true one."""

    NEVER_HEARD = "never_heard"
    GAP = "gap"
    CACHED = "cached"
    STUCK = "stuck"
    RENAMED = "renamed"
    UNREADABLE = "unreadable"
    UNAVAILABLE = "unavailable"

    @property
    def text(self) -> str:
        """The reason as the end of a sentence that starts with the sensor's name."""
        return _REASONS[self]


_REASONS = {
    Unverified.NEVER_HEARD: "has not been heard from yet",
    Unverified.GAP: "has not reported since an outage",
    Unverified.CACHED: "is known only from Zigbee2MQTT's cache",
    Unverified.STUCK: "has stayed on for longer than it should",
    Unverified.RENAMED: "has not reported since it was renamed",
    Unverified.UNREADABLE: "sends reports that cannot be read",
    Unverified.UNAVAILABLE: "has not reported since it was unavailable",
}


class SensorWarning(StrEnum):
    """What is wrong with a device that may still work."""

    COVER_OPEN = "cover_open"
    BATTERY_LOW = "battery_low"

    @property
    def text(self) -> str:
        return "its cover is open" if self is SensorWarning.COVER_OPEN else "its battery is low"


class CountsAs(StrEnum):
    """What a change may do to an armed panel."""

    FACT = "fact"
    """The sensor went active while the panel was armed. It may sound the siren by itself."""
    HINT = "hint"
    """It may have done so, or may have been active all along. It raises an alarm that needs confirming."""
    NOTHING = "nothing"


@dataclass(frozen=True, slots=True)
class SensorState:
    """What a sensor last reported, and whether that can be relied on. Times are Unix seconds."""

    active: bool | None = None
    """The last state it reported: open, moving, tampered with or alarming. None until it is first heard."""
    unavailable: str = ""
    """Why it cannot report now."""
    unreadable: str = ""
    """Why its reports cannot be read."""
    warnings: tuple[SensorWarning, ...] = ()
    doubt: Unverified | None = None
    """What has happened since its last report. Read it through `unverified`."""
    inactive_until: float | None = None
    """While it is unverified: up to when it is known to have been inactive."""
    last_active: float | None = None
    """When it last stopped being active."""
    cached_since: float | None = None
    """While it is unverified: since when its bridge has filled reports in from a cache that may be wrong."""
    last_replay: int | None = None
    """A checksum of the retained message that the broker last replayed."""
    retains: bool = True
    """False once that message has proved to be a leftover, which newer reports do not replace."""

    @property
    def unverified(self) -> Unverified | None:
        """Why `active` may be wrong, or None if it was reported or asked for with no gap since."""
        if self.unreadable:
            return Unverified.UNREADABLE
        if self.unavailable:
            return Unverified.UNAVAILABLE
        return Unverified.NEVER_HEARD if self.active is None else self.doubt

    @property
    def verified(self) -> bool:
        return self.unverified is None

    def doubted(self, reason: Unverified, since: float | None) -> "SensorState":
        """The state once reports may have been missed. An earlier doubt stands, with its time."""
        if self.doubt or self.active is None:
            return self
        return replace(self, doubt=reason, inactive_until=None if self.active else since)


@dataclass(frozen=True, slots=True)
class SensorChange:
    """A sensor's new state, and how it differs from the one before."""

    name: str
    state: SensorState
    edge: bool = False
    """Whether `state.active` is another than before. A repeat, also after a dropout, is no edge."""
    replayed: bool = False
    """Whether it was found so, from a retained message, a cache or a repeat, and changed at another time."""
    first: bool = False
    """Whether no state was known before."""
    not_before: float = math.inf
    """The earliest that it can have gone active, in Unix seconds. Infinity stands for just now."""
    innocent: bool = False
    """Whether something harmless explains it, such as a stale cache or a motion sensor's power-up."""

    @property
    def happened(self) -> bool:
        """Whether a live report has just changed the state."""
        return self.edge and not self.replayed

    @property
    def found(self) -> bool:
        """Whether it came from an unverified state, so that nobody saw it happen."""
        return self.replayed or self.not_before != math.inf

    def counts_as(self, armed_at: float) -> CountsAs:
        """What it may do to a panel that has watched the sensor since `armed_at`, in Unix seconds."""
        if not (self.edge and self.state.active) or self.innocent:
            return CountsAs.NOTHING
        return CountsAs.FACT if self.not_before > -math.inf and self.not_before >= armed_at else CountsAs.HINT

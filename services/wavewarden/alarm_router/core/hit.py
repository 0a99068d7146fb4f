"""One source's claim that somebody is there."""

from dataclasses import dataclass, replace
from typing import Any

from wavewarden.alarm_router.core.sources import Source
from wavewarden.sensors.state import SensorChange

UNVERIFIED_ORIGIN = "unverified"  # shared, since states that one outage left in doubt prove nothing together


@dataclass(frozen=True, slots=True)
class Hit:
    """An opening, or motion that has lasted."""

    source: Source
    time: float
    detail: str
    origins: frozenset[str]
    self_confirming: bool = False
    """Whether it needs no second source: an opening, or Wi-Fi motion that has gone on."""
    is_new: bool = True
    """False when it only says that an earlier hit still holds."""
    change: SensorChange | None = None
    """The sensor's change that it rests on."""

    @property
    def verified(self) -> bool:
        return UNVERIFIED_ORIGIN not in self.origins

    @property
    def event_fields(self) -> dict[str, Any]:
        """The fields of an event that name its cause."""
        return {"source": self.source.id, "zone": self.source.zone, "origins": sorted(self.origins)}

    def unverified(self) -> "Hit":
        """The same from a sensor that may have been active since before arming."""
        detail = f"{self.detail} (its state before is not known)"
        return replace(self, detail=detail, origins=self.origins | {UNVERIFIED_ORIGIN}, self_confirming=False)


@dataclass(frozen=True, slots=True)
class CountedHit:
    """A hit that counts."""

    hit: Hit
    support: Hit | None = None
    """An earlier hit that agrees with it and shares no hardware with it."""
    confirmation: str | None = None
    """Why the siren may sound, if it may."""

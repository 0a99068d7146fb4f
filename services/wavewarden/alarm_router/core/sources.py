"""What the alarm watches, and in which modes."""

from dataclasses import dataclass
from typing import Any

from wavewarden_schemas.config.alarm import MOTION_KINDS, Alarm, Role, SourceInfo, SourceRules, Zone
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Mode, SourceKind

_OPENINGS = ("door", "window", "tamper")
_WEAK = ("tag", "walk")


@dataclass(frozen=True, eq=False)
class Source:
    id: str
    """Its family and name: `sensor:front_door`."""
    kind: SourceKind
    zone: str | None
    role: Role
    modes: frozenset[Mode]
    rules: SourceRules
    zone_rules: Zone
    origins: frozenset[str]
    """The hardware behind it, as far as the configuration tells."""

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]

    @property
    def is_sensor(self) -> bool:
        return self.id.startswith("sensor:")

    @property
    def is_opening(self) -> bool:
        """Whether it is a switch, which needs no second opinion."""
        return self.kind in _OPENINGS

    @property
    def is_motion(self) -> bool:
        return self.kind in MOTION_KINDS

    @property
    def is_weak(self) -> bool:
        return self.kind in _WEAK

    def counts_in(self, mode: Mode | None) -> bool:
        return mode in self.modes or (self.role == "always_on" and not self.is_weak)


def sources_of(config: Config, settings: Alarm) -> dict[Any, Source]:
    places = config.alarm_sources
    chosen, plain, plain_zone = settings.rules_by_source(places), SourceRules(), Zone()
    sources = {}
    for name, place in places.items():
        rules = chosen.get(name, plain)
        modes = rules.modes
        if modes is None:
            modes = [mode for mode in Mode if _is_watched(place, settings, mode)]
        sources[name] = Source(
            id=name,
            kind=place.kind,
            zone=place.zone,
            role=rules.role or ("instant" if place.kind in ("window", "tamper") else "entry"),
            modes=frozenset(modes),
            rules=rules,
            zone_rules=settings.zones.get(place.zone or "", plain_zone),
            origins=_origins(name, config),
        )
    return sources


def _is_watched(place: SourceInfo, settings: Alarm, mode: Mode) -> bool:
    zones, motion_zones = settings.modes.of(mode).zones, settings.modes.of(mode).motion_zones
    if place.kind in _WEAK:  # they roam, so they count only where nobody should be moving at all
        return motion_zones is None
    if zones is not None and place.zone not in zones:
        return False
    return place.kind in _OPENINGS or motion_zones is None or place.zone in motion_zones


def _origins(source: str, config: Config) -> frozenset[str]:
    """One device entered under two names must not confirm itself."""
    family, _, name = source.partition(":")
    if family == "sensor":
        sensor = config.sensors[name]
        return frozenset([source, f"device:{sensor.topic or sensor.entity}"])
    if family == "link" and (link := config.links[name]).endpoint.kind != "file":
        receiver = " ".join(str(part) for part in (link.source, link.sender, link.node) if part is not None)
        return frozenset([source, f"device:{receiver}"])
    return frozenset([source])

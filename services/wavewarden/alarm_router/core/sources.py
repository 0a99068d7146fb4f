"""What the alarm watches, and in which modes."""

from collections.abc import Iterator
from dataclasses import dataclass

from wavewarden_schemas.config.alarm import (
    HAZARD_KINDS,
    MOTION_KINDS,
    Alarm,
    Role,
    SourceInfo,
    SourceRules,
    Zone,
)
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import HazardKind, Mode, SourceKind
from wavewarden_schemas.names import SourceId

_OPENINGS = ("door", "window", "tamper")
_CONFIRMING_KINDS = ("tag", "walk")
_RESIDENTS_IN = (Mode.HOME, Mode.NIGHT)


@dataclass(frozen=True, eq=False)
class Source:
    """A sensor, link, tag or the walker, with every setting that applies to it."""

    id: SourceId
    kind: SourceKind
    zone: str | None
    area: str | None
    """None for tags and the walker, which roam, and in a house with no areas."""
    hazard: HazardKind | None
    sees_pets: bool
    """Whether a pet can set it off, so that it sounds no siren without other evidence."""
    role: Role
    modes: frozenset[Mode]
    rules: SourceRules
    zone_rules: Zone
    origins: frozenset[str]
    """The hardware behind it, as far as the configuration tells."""
    motion_seconds: float
    confirm_after: float

    @property
    def name(self) -> str:
        return self.id.name

    @property
    def is_opening(self) -> bool:
        """Whether it is a switch, which needs no second opinion."""
        return self.kind in _OPENINGS

    @property
    def is_motion(self) -> bool:
        return self.kind in MOTION_KINDS

    @property
    def may_misfire(self) -> bool:
        """Whether an empty home can set it off, by sunlight, a pet or a passing lorry."""
        return self.is_motion or self.kind == "vibration"

    @property
    def may_block_arming(self) -> bool:
        return (self.is_opening or self.is_motion) and not (self.rules.shadow or self.rules.allow_open)

    @property
    def confirms_only(self) -> bool:
        return self.kind in _CONFIRMING_KINDS

    def counts_in(self, mode: Mode | None) -> bool:
        return mode in self.modes or (self.role == "always_on" and not self.confirms_only)


def sources_of(config: Config, settings: Alarm) -> Iterator[Source]:
    infos = config.alarm_sources
    own_rules = settings.rules_by_source(infos)
    for source, info in infos.items():
        rules, zone_rules = own_rules.get(source, SourceRules()), settings.zones.get(info.zone or "", Zone())
        zone_modes = (mode for mode in Mode if _is_watched(info, settings, mode))
        modes = zone_modes if rules.modes is None else rules.modes
        pet_roams = zone_rules.pet_roams and info.kind in MOTION_KINDS
        hazard = next((kind for kind in HAZARD_KINDS if kind == info.kind), None)
        yield Source(
            id=source,
            kind=info.kind,
            zone=info.zone,
            area=_area_of(info, settings),
            hazard=hazard,
            sees_pets=_sees_pets(info, settings, zone_rules),
            role="always_on" if hazard else rules.role or _usual_role(info.kind),
            modes=frozenset(mode for mode in modes if not (pet_roams and mode in _RESIDENTS_IN)),
            rules=rules,
            zone_rules=zone_rules,
            origins=_origins(source, config),
            motion_seconds=zone_rules.motion_seconds or settings.motion_seconds,
            confirm_after=settings.confirm_after,
        )


def _usual_role(kind: SourceKind) -> Role:
    return "instant" if kind in ("window", "tamper") else "entry"


def _area_of(info: SourceInfo, settings: Alarm) -> str | None:
    """A smoke, gas or water sensor needs no area of its own, and then belongs to the first."""
    if info.zone is None or not settings.areas:
        return None
    homes = (name for name, area in settings.areas.items() if info.zone in area.zones)
    return next(homes, next(iter(settings.areas)))


def _sees_pets(info: SourceInfo, settings: Alarm, zone: Zone) -> bool:
    if info.kind == "walk":  # it is computed from motion
        return settings.pets or any(it.pet_roams for it in settings.zones.values())
    reachable = zone.pet_roams or (settings.pets and not zone.closed_to_pets)
    return reachable and info.kind in (*MOTION_KINDS, "vibration")


def _is_watched(info: SourceInfo, settings: Alarm, mode: Mode) -> bool:
    zones, motion_zones = settings.modes.of(mode).zones, settings.modes.of(mode).motion_zones
    if info.kind in _CONFIRMING_KINDS:  # they roam, so they count only where nobody should be moving at all
        return motion_zones is None
    if zones is not None and info.zone not in zones:
        return False
    if info.kind not in MOTION_KINDS:
        return True
    return motion_zones is None or info.zone in motion_zones


def _origins(source: SourceId, config: Config) -> frozenset[str]:
    """One device entered under two names must not confirm itself."""
    if source.family == "sensor":
        sensor = config.sensors[source.name]
        return frozenset([source, f"device:{sensor.topic or sensor.entity}"])
    if source.family == "link" and (link := config.links[source.name]).endpoint.transport.live:
        receiver = " ".join(str(part) for part in (link.source, link.sender, link.node) if part is not None)
        return frozenset([source, f"device:{receiver}"])
    return frozenset([source])

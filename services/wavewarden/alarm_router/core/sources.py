"""What the alarm watches, and in which modes."""

from collections.abc import Iterator
from dataclasses import dataclass

from wavewarden_schemas.config.alarm import MOTION_KINDS, Alarm, Role, SourceInfo, SourceRules, Zone
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Mode, SourceKind
from wavewarden_schemas.names import SourceId

_OPENINGS = ("door", "window", "tamper")
_CONFIRMING_KINDS = ("tag", "walk")


@dataclass(frozen=True, eq=False)
class Source:
    """A sensor, link, tag or the walker, with every setting that applies to it."""

    id: SourceId
    kind: SourceKind
    zone: str | None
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
        yield Source(
            id=source,
            kind=info.kind,
            zone=info.zone,
            role=rules.role or ("instant" if info.kind in ("window", "tamper") else "entry"),
            modes=frozenset(zone_modes if rules.modes is None else rules.modes),
            rules=rules,
            zone_rules=zone_rules,
            origins=_origins(source, config),
            motion_seconds=zone_rules.motion_seconds or settings.motion_seconds,
            confirm_after=settings.confirm_after,
        )


def _is_watched(info: SourceInfo, settings: Alarm, mode: Mode) -> bool:
    zones, motion_zones = settings.modes.of(mode).zones, settings.modes.of(mode).motion_zones
    if info.kind in _CONFIRMING_KINDS:  # they roam, so they count only where nobody should be moving at all
        return motion_zones is None
    if zones is not None and info.zone not in zones:
        return False
    return info.kind in _OPENINGS or motion_zones is None or info.zone in motion_zones


def _origins(source: SourceId, config: Config) -> frozenset[str]:
    """One device entered under two names must not confirm itself."""
    if source.family == "sensor":
        sensor = config.sensors[source.name]
        return frozenset([source, f"device:{sensor.topic or sensor.entity}"])
    if source.family == "link" and (link := config.links[source.name]).endpoint.transport.live:
        receiver = " ".join(str(part) for part in (link.source, link.sender, link.node) if part is not None)
        return frozenset([source, f"device:{receiver}"])
    return frozenset([source])

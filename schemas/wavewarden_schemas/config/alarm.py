"""The `alarm` section."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from wavewarden_schemas.config.base import Section, TopicName
from wavewarden_schemas.config.outputs import Recipient, SirenOutput
from wavewarden_schemas.messages.alarm import Mode, SourceKind
from wavewarden_schemas.names import Name, SourceFamily, SourceId

Seconds = Annotated[float, Field(ge=0, le=3600)]
MotionSeconds = Annotated[float, Field(ge=1, le=60)]
Role = Literal["entry", "instant", "always_on"]

MOTION_KINDS = ("link", "motion")


class SourceInfo(NamedTuple):
    """A source as the other sections describe it."""

    kind: SourceKind
    zone: str | None


class ModeSettings(Section):
    """A mode for an empty house."""

    enabled: bool = True
    """Offer this mode."""
    exit_delay: Seconds = 60
    """Seconds to leave."""
    entry_delay: Seconds = 30
    """Seconds to disarm after coming in."""
    siren_time: Seconds = 180
    """Seconds until a triggered panel re-arms. With 0 it stays triggered until it is disarmed."""
    zones: list[Name] | None = None
    """The zones that are watched. By default, all."""
    motion_zones: list[Name] | None = None
    """Those of them where motion counts. By default, all."""


class HomeMode(ModeSettings):
    """A mode for when residents are in."""

    exit_delay: Seconds = 0
    """Seconds to leave."""
    motion_zones: list[Name] | None = []
    """The watched zones where motion counts. By default, none."""


class Modes(Section):
    """The four ways to arm."""

    away: ModeSettings = Field(default_factory=ModeSettings)
    """Everybody is out."""
    home: HomeMode = Field(default_factory=HomeMode)
    """Residents are in and about."""
    night: HomeMode = Field(default_factory=HomeMode)
    """Residents are asleep."""
    vacation: ModeSettings = Field(default_factory=ModeSettings)
    """Everybody is out for days."""

    def of(self, mode: Mode) -> ModeSettings:
        settings: ModeSettings = getattr(self, mode)
        return settings

    @property
    def offered(self) -> list[Mode]:
        return [mode for mode in Mode if self.of(mode).enabled]


class Zone(Section):
    """How motion in one zone is weighed."""

    require: Annotated[int, Field(ge=1)] = 1
    """How many of the zone's links and motion sensors must agree before its motion counts."""
    siren_unconfirmed: bool = False
    """Sound the siren for an unconfirmed alarm too."""
    motion_seconds: MotionSeconds | None = None
    """The zone's own `motion_seconds`. More is less sensitive."""


class SourceRules(Section):
    """How one link, sensor, tag or the walker is treated."""

    role: Role | None = None
    """By default `instant` for windows and tamper switches, and `entry` for doors and motion."""
    modes: list[Mode] | None = None
    """The modes in which it counts, whatever the zones say."""
    shadow: bool = False
    """Only log that it would have triggered."""
    entry_delay: Seconds | None = None
    """Its own entry delay, in place of the mode's."""
    min_active: Seconds = 0
    """Seconds that a sensor must stay active to count."""
    hold: Seconds = 180
    """The longest that a motion sensor stays on after the last movement, in seconds."""
    allow_open: bool = False
    """It may be open or faulty at arming, and is watched once it closes."""
    arm_on_close: bool = False
    """Closing it cuts the exit delay to five seconds."""
    trigger_unavailable: bool = False
    """Losing it raises an unconfirmed alarm."""


class Alarm(Section):
    """The alarm panel."""

    modes: Modes = Field(default_factory=Modes)
    """Delays and zones of each mode."""
    zones: dict[Name, Zone] = {}
    """Settings for zones that links and sensors name."""
    sources: dict[str, SourceRules] = {}
    """Settings for links, sensors, tags and `walker`. Write `link:hall` if two share a name."""
    motion_seconds: MotionSeconds = 5
    """Wi-Fi motion is sustained once it has filled this many seconds out of twice as many."""
    confirm_window: Annotated[float, Field(ge=1, le=3600)] = 90
    """Seconds within which a second source confirms the first."""
    confirm_after: Annotated[float, Field(ge=1, le=3600)] = 60
    """Seconds of continuing motion after which one source confirms itself."""
    code_arm_required: bool = True
    """Ask for a code to arm a disarmed panel. Every other change needs one in any case."""
    disarm_after_siren: bool = False
    """Disarm when a siren has run its time, in place of re-arming. The house is then unwatched."""
    sirens: list[SirenOutput] = Field(default=[], max_length=20)
    """Sirens to switch, beside the `alarm/siren` topic."""
    notify: dict[Name, Recipient] = Field(default={}, max_length=20)
    """Recipients of notifications, by name."""
    duress_topic: TopicName | None = None
    """A topic for the silent alert. No entity shows it."""
    keep_incidents: Annotated[int, Field(ge=10, le=10_000)] = 1000
    """How many incidents are kept."""

    def check_against(self, sources: dict[SourceId, SourceInfo]) -> None:
        """A misspelt name would leave a room unwatched, so it is an error."""
        if not self.modes.offered:
            raise ValueError("alarm.modes: every mode is turned off; enable one")
        zones = {info.zone for info in sources.values() if info.zone}
        _check_zones("alarm.zones", self.zones, zones)
        for mode in Mode:
            settings = self.modes.of(mode)
            _check_zones(f"alarm.modes.{mode}.zones", settings.zones or (), zones)
            _check_zones(
                f"alarm.modes.{mode}.motion_zones", settings.motion_zones or (), settings.zones or zones
            )
        try:
            rules = self.rules_by_source(sources)
        except ValueError as error:
            raise ValueError(f"alarm.sources: {error}") from None
        shadows = {source for source, its in rules.items() if its.shadow}
        voters = Counter(
            it.zone for name, it in sources.items() if it.kind in MOTION_KINDS and name not in shadows
        )
        for name, zone in self.zones.items():
            if zone.require > max(voters[name], 1):
                raise ValueError(
                    f"alarm.zones.{name}.require: the zone has only {voters[name]} motion sources"
                )

    def rules_by_source(self, sources: Collection[SourceId]) -> dict[SourceId, SourceRules]:
        return {find_source(name, sources): rules for name, rules in self.sources.items()}


def find_source(name: str, sources: Collection[SourceId]) -> SourceId:
    """`front_door` as `sensor:front_door`. Raises ValueError unless exactly one source is meant."""
    spellings = (SourceId(name), *(SourceId.of(family, name) for family in get_args(SourceFamily)))
    found = [source for source in spellings if source in sources]
    if len(found) > 1:
        raise ValueError(f"'{name}' has several meanings; write {' or '.join(found)}")
    if not found:
        known = [source.name for source in sources]
        raise ValueError(f"no link, sensor or tag is named '{name}'{_suggestion(name, known)}")
    return found[0]


def _check_zones(key: str, named: Iterable[str], zones: Collection[str]) -> None:
    for zone in named:
        if zone not in zones:
            raise ValueError(
                f"{key}: no watched link or sensor is in zone '{zone}'{_suggestion(zone, zones)}"
            )


def _suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower(), list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""

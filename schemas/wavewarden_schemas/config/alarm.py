"""The `alarm` section."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from wavewarden_schemas.config.access import AlarmButton, Keypad, Trial, check_areas
from wavewarden_schemas.config.base import Section, SettingError, TopicName
from wavewarden_schemas.config.outputs import Chime, Recipient, SirenOutput
from wavewarden_schemas.messages.alarm import HazardKind, Mode, SourceKind
from wavewarden_schemas.names import EntityId, Name, SourceFamily, SourceId

Seconds = Annotated[float, Field(ge=0, le=3600)]
MotionSeconds = Annotated[float, Field(ge=1, le=60)]
Role = Literal["entry", "instant", "always_on"]

MOTION_KINDS = ("link", "motion", "wifi_motion")
HAZARD_KINDS: tuple[HazardKind, ...] = get_args(HazardKind)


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
    closed_to_pets: bool = False
    """No pet can get in here, so motion here may sound the siren although `pets` is on."""
    pet_roams: bool = False
    """A pet roams here at night, so motion here is ignored in the home and night modes."""


class AreaSettings(Section):
    """A part of the home that is armed by itself, such as a garage."""

    zones: list[Name] = Field(min_length=1)
    """The zones in it. Every zone belongs to one area."""
    sirens: list[SirenOutput] = Field(default=[], max_length=20)
    """Sirens that sound for this area alone. Those under `alarm.sirens` sound for every area."""
    exit_delay: Seconds | None = None
    """Its own seconds to leave, in place of the mode's."""
    entry_delay: Seconds | None = None
    """Its own seconds to disarm, in place of the mode's."""


class Mover(Section):
    """Something known to move about by itself, such as a robot vacuum."""

    entity: EntityId
    """Its entity in Home Assistant, such as `vacuum.downstairs`."""
    zones: list[Name] | None = None
    """Where motion is ignored while it is active. By default, everywhere. Doors and windows still count."""
    active_states: list[str] = Field(default=["cleaning", "returning", "mowing", "on"], min_length=1)
    """The entity's states in which it moves."""
    max_minutes: Annotated[float, Field(ge=1, le=720)] = 180
    """Motion counts again after this many minutes, even if it still says that it moves."""


class SourceRules(Section):
    """How one link, sensor, tag or the walker is treated."""

    role: Role | None = None
    """By default `instant` for windows and tamper switches, and `entry` for doors and motion."""
    modes: list[Mode] | None = None
    """The modes in which it counts, whatever the modes' zones say. A zone's `pet_roams` still holds."""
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
    pets: bool = False
    """A pet stays at home. Motion alone then never sounds the siren, except in zones closed to pets."""
    areas: dict[Name, AreaSettings] = Field(default={}, max_length=32)
    """Parts of the home that are armed separately, by name. Leave it out to arm the home as one."""
    movers: dict[Name, Mover] = Field(default={}, max_length=32)
    """Robot vacuums and the like, by name, whose motion is no intruder's."""
    zones: dict[Name, Zone] = {}
    """Settings for zones that links and sensors name."""
    sources: dict[str, SourceRules] = {}
    """Settings for links, sensors, tags and `walker`. Write `link:hall` if two share a name."""
    motion_seconds: MotionSeconds = 5
    """Wi-Fi motion is sustained once it has filled this many seconds out of twice as many."""
    confirm_window: Annotated[float, Field(ge=1, le=3600)] = 90
    """Seconds within which a second source confirms the first."""
    confirm_after: Annotated[float, Field(ge=1, le=3600)] = 60
    """Seconds of continuing motion after which a Wi-Fi link confirms itself. A sensor never does."""
    code_arm_required: bool = True
    """Ask for a code to arm a disarmed panel. Every other change needs one in any case."""
    disarm_after_siren: bool = False
    """Disarm when a siren has run its time, in place of re-arming. The house is then unwatched."""
    sirens: list[SirenOutput] = Field(default=[], max_length=20)
    """Sirens to switch, beside the `alarm/siren` topic."""
    chimes: list[Chime] = Field(default=[], max_length=20)
    """Loudspeakers and sirens for delay beeps, door chimes and speech."""
    notify: dict[Name, Recipient] = Field(default={}, max_length=20)
    """Recipients of notifications, by name."""
    keypads: dict[Name, Keypad] = Field(default={}, max_length=20)
    """Zigbee keypads, by name."""
    buttons: dict[Name, AlarmButton] = Field(default={}, max_length=200)
    """NFC tags and buttons that arm, disarm or call for help, by name."""
    trial: Trial | None = None
    """A trial: follow your present panel, sound and send nothing, and report."""
    duress_topic: TopicName | None = None
    """A topic for the silent alert. No entity shows it."""
    keep_incidents: Annotated[int, Field(ge=10, le=10_000)] = 1000
    """How many incidents are kept."""

    def check_against(self, sources: dict[SourceId, SourceInfo]) -> None:
        """A misspelt name would leave a room unwatched, so it is an error."""
        if not self.modes.offered:
            raise SettingError(("alarm", "modes"), "every mode is turned off; enable one")
        zones = {info.zone for info in sources.values() if info.zone}
        for name in self.zones:
            _check_zones(("zones", name), [name], zones)
        for mode in Mode:
            settings = self.modes.of(mode)
            _check_zones(("modes", mode, "zones"), settings.zones, zones)
            _check_zones(("modes", mode, "motion_zones"), settings.motion_zones, settings.zones or zones)
        for name, mover in self.movers.items():
            _check_zones(("movers", name, "zones"), mover.zones, zones)
        for name in self.sources:
            try:
                find_source(name, sources)
            except ValueError as error:
                raise SettingError(("alarm", "sources", name), str(error)) from None
        self._check_zone_rules(sources)
        self._check_outputs(sources)
        check_areas(self.keypads, self.buttons, self.areas)
        if self.areas:
            self._check_areas(sources, zones)

    def _check_zone_rules(self, sources: dict[SourceId, SourceInfo]) -> None:
        shadows = {source for source, rules in self.rules_by_source(sources).items() if rules.shadow}
        voters = Counter(
            it.zone for name, it in sources.items() if it.kind in MOTION_KINDS and name not in shadows
        )
        for name, zone in self.zones.items():
            if zone.require > max(voters[name], 1):
                fix = f"the zone has only {voters[name]} motion sources"
                raise SettingError(("alarm", "zones", name, "require"), fix)
            if zone.pet_roams and zone.closed_to_pets:
                fix = "a pet cannot roam in a zone that is closed to pets; turn one of the two off"
                raise SettingError(("alarm", "zones", name, "pet_roams"), fix)

    def _check_outputs(self, sources: Collection[SourceId]) -> None:
        named = {"sirens": [it.area for it in self.sirens], "chimes": [it.area for it in self.chimes]}
        for key, areas in named.items():
            for place, area in enumerate(areas):
                if area and area not in self.areas:
                    fix = f"there is no area '{area}'{_suggestion(area, self.areas)}"
                    raise SettingError(("alarm", key, str(place), "area"), fix)
        sensors = [source.name for source in sources if source.family == "sensor"]
        for place, chime in enumerate(self.chimes):
            if door := next((door for door in chime.doors if door not in sensors), None):
                fix = f"no sensor is named '{door}'{_suggestion(door, sensors)}"
                raise SettingError(("alarm", "chimes", str(place), "doors"), fix)

    def _check_areas(self, sources: dict[SourceId, SourceInfo], zones: Collection[str]) -> None:
        homes: dict[str, str] = {}
        for name, area in self.areas.items():
            if name.casefold() == "alarm":
                raise SettingError(
                    ("alarm", "areas", name), "that is the master panel's name; choose another"
                )
            _check_zones(("areas", name, "zones"), area.zones, zones)
            for zone in area.zones:
                if homes.setdefault(zone, name) != name:
                    fix = f"zone '{zone}' is also in area '{homes[zone]}'; keep it in one"
                    raise SettingError(("alarm", "areas", name, "zones"), fix)
        for source, info in sources.items():
            if info.zone and info.zone not in homes and info.kind not in HAZARD_KINDS:
                fix = f"zone '{info.zone}' is in no area, so {source.name} would go unwatched; add it to one"
                raise SettingError(("alarm", "areas"), fix)

    def mode_in(self, area: str | None, mode: Mode) -> ModeSettings:
        """A mode's settings, with an area's own delays."""
        own = (
            self.areas[area].model_dump(include={"exit_delay", "entry_delay"}, exclude_none=True)
            if area
            else {}
        )
        return self.modes.of(mode).model_copy(update=own)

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


def _check_zones(path: tuple[str, ...], named: Iterable[str] | None, zones: Collection[str]) -> None:
    for zone in named or ():
        if zone not in zones:
            fix = f"no watched link or sensor is in zone '{zone}'{_suggestion(zone, zones)}"
            raise SettingError(("alarm", *map(str, path)), fix)


def _suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower(), list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""

"""Taking over Alarmo's sensors, modes and areas, from its stored file or through Home Assistant's API."""

from collections import Counter
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from wavewarden.errors import UsageError, describe_invalid
from wavewarden.home_assistant.websocket import HomeAssistantApi
from wavewarden.setup.init.proposal import MAX_CANDIDATES, Candidate, Proposal, unused_name
from wavewarden_schemas.config.alarm import HAZARD_KINDS
from wavewarden_schemas.messages.alarm import Mode
from wavewarden_schemas.names import EntityId

_LONGEST_SECONDS = 3600  # the most that a delay or the siren time may be here
_CUSTOM_MODE = "armed_custom_bypass"
_MASTER = "alarm"  # a name that no area may have here
_SAME_FLAGS = ("allow_open", "arm_on_close", "trigger_unavailable")


class _Mode(BaseModel):
    enabled: bool = False
    exit_time: int | None = None
    entry_time: int | None = None
    trigger_time: int | None = None


class _Area(BaseModel):
    area_id: str
    name: str
    modes: dict[str, _Mode]

    def mode(self, mode: Mode) -> _Mode:
        return self.modes.get(f"armed_{mode}", _Mode())


class _Sensor(BaseModel):
    entity_id: EntityId
    type: str = "other"
    area: str | None = None
    modes: list[str] = []
    enabled: bool = True
    use_entry_delay: bool
    use_exit_delay: bool = True
    always_on: bool = False
    allow_open: bool = False
    arm_on_close: bool = False
    trigger_unavailable: bool = False
    auto_bypass: bool = False
    entry_delay: int | None = None
    delay_on: int | None = None


class _General(BaseModel):
    code_arm_required: bool = False
    disarm_after_trigger: bool = False


class AlarmoSetup(BaseModel):
    """What Alarmo 1.10 stores (its `store.py`), as far as it is read here. Users and their codes are not."""

    config: _General
    areas: list[_Area] = Field(min_length=1, max_length=32)
    sensors: list[_Sensor] = Field(max_length=MAX_CANDIDATES)
    sensor_groups: list[object] = []


class _StoredFile(BaseModel):
    data: AlarmoSetup


def parse_alarmo_file(text: str) -> AlarmoSetup:
    try:
        return _StoredFile.model_validate_json(text.removeprefix("\ufeff")).data
    except ValidationError as error:
        fix = "choose .storage/alarmo.storage from Home Assistant's configuration folder"
        raise UsageError(f"that is not a file of Alarmo 1.10 ({describe_invalid(error)})", fix) from None


async def ask_alarmo(api: HomeAssistantApi) -> AlarmoSetup:
    """Its commands give each list as a mapping by id."""
    lists = {it: await api.command(f"alarmo/{it}") for it in ("areas", "sensors", "sensor_groups")}
    stored = {name: list(entries.values()) for name, entries in lists.items()}
    try:
        return AlarmoSetup.model_validate({"config": await api.command("alarmo/config"), **stored})
    except ValidationError as error:
        raise UsageError(f"Alarmo's settings cannot be read ({describe_invalid(error)})") from None


def take_over(alarmo: AlarmoSetup, proposal: Proposal) -> list[str]:
    """Choose Alarmo's sensors and take its rules. Returns what the user should know about the result."""
    remarks: list[str] = []
    offered = [mode for mode in Mode if any(area.mode(mode).enabled for area in alarmo.areas)] or [Mode.AWAY]
    known = {it.entity: it for it in proposal.sensors}
    for candidate in proposal.sensors:
        candidate.chosen = candidate.configured or (candidate.chosen and candidate.kind in HAZARD_KINDS)
    taken: list[tuple[_Sensor, Candidate]] = []
    for sensor in (it for it in alarmo.sensors if it.enabled):
        if found := known.get(sensor.entity_id) or _add(sensor, proposal, remarks):
            found.chosen = True
            taken.append((sensor, found))
    proposal.rules = {
        found.name: rules for sensor, found in taken if (rules := _rules(sensor, found, offered))
    }
    proposal.areas = _areas(alarmo.areas, taken, remarks) if len(alarmo.areas) > 1 else {}
    proposal.imported = {
        "modes": {
            mode.value: _mode(alarmo.areas, mode) if mode in offered else {"enabled": False} for mode in Mode
        },
        "disarm_after_siren": alarmo.config.disarm_after_trigger,
    }
    return [
        f"{len(taken)} of its {len(alarmo.sensors)} sensors are taken over",
        *remarks,
        *_differences(alarmo),
    ]


def _add(sensor: _Sensor, proposal: Proposal, remarks: list[str]) -> Candidate | None:
    """A sensor that set-up has not found by itself. Alarmo's type does not tell smoke from water."""
    entity = sensor.entity_id
    if sensor.type == "environmental" or not entity.startswith(("binary_sensor.", "input_boolean.")):
        remarks.append(f"{entity} is left out, since it is not clear what it senses; add it under Sensors")
        return None
    kind = sensor.type if sensor.type in ("door", "window", "motion", "tamper") else "door"
    called = entity.partition(".")[2].replace("_", " ").capitalize()
    return proposal.add_sensor(called, {"entity": entity, "kind": kind}, entity=entity, remark=entity)


def _seconds(seconds: int | None) -> int:
    """Alarmo takes a time that is not set for 0."""
    return min(seconds or 0, _LONGEST_SECONDS)


def _mode(areas: list[_Area], mode: Mode) -> dict[str, int]:
    """The longest of the areas' times, since too short a delay gives a false alarm."""
    enabled = [it for area in areas if (it := area.mode(mode)).enabled] or [_Mode()]
    times = {"exit_delay": "exit_time", "entry_delay": "entry_time", "siren_time": "trigger_time"}
    return {ours: max(_seconds(getattr(it, theirs)) for it in enabled) for ours, theirs in times.items()}


def _rules(sensor: _Sensor, found: Candidate, offered: list[Mode]) -> dict[str, Any]:
    """Only what differs from how this kind of sensor is treated anyway."""
    if (kind := found.kind) in HAZARD_KINDS:
        return {}
    role = "always_on" if sensor.always_on else "entry" if sensor.use_entry_delay else "instant"
    rules: dict[str, Any] = {flag: True for flag in _SAME_FLAGS if getattr(sensor, flag)}
    if sensor.auto_bypass:
        rules["allow_open"] = True
    if role != ("entry" if kind == "door" or kind.endswith("motion") else "instant") or kind == "vibration":
        rules["role"] = role
    modes = [mode for mode in offered if f"armed_{mode}" in sensor.modes]
    usual = [mode for mode in offered if mode in (Mode.AWAY, Mode.VACATION) or not kind.endswith("motion")]
    if modes != usual and not sensor.always_on:
        rules["modes"] = [mode.value for mode in modes]
    if sensor.entry_delay is not None and role == "entry":
        rules["entry_delay"] = _seconds(sensor.entry_delay)
    if sensor.delay_on:
        rules["min_active"] = _seconds(sensor.delay_on)
    return rules


def _areas(
    areas: list[_Area], taken: list[tuple[_Sensor, Candidate]], remarks: list[str]
) -> dict[str, list[str]]:
    """Areas are made of zones here, so a sensor whose room lies in another area gets a zone of its own."""
    result: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    sizes = Counter(sensor.area for sensor, _ in taken)
    for area in sorted(areas, key=lambda it: -sizes[it.area_id]):
        name, zones = unused_name(area.name, [*result, _MASTER], "area"), []
        for found in (found for sensor, found in taken if sensor.area == area.area_id):
            zone = found.settings.get("zone") or found.name
            if owners.setdefault(zone, name) != name:
                found.settings["zone"] = zone = unused_name(f"{zone} {name}", owners, name)
                owners[zone] = name
            zones.append(zone)
        result[name] = list(dict.fromkeys(zones))
    if len({str([area.mode(mode) for mode in Mode]) for area in areas}) > 1:
        remarks.append("its areas differ in their modes or times; each mode here takes the longest time")
    return result


def _differences(alarmo: AlarmoSetup) -> list[str]:
    custom = any(area.modes.get(_CUSTOM_MODE, _Mode()).enabled for area in alarmo.areas)
    differences = {
        "its custom mode is left out; here any mode can be armed with open sensors": custom,
        "its sensor groups are left out; here sensors confirm each other anyway": alarmo.sensor_groups,
        "a sensor that it bypassed when open may be open at arming, and counts once it closes": any(
            it.auto_bypass for it in alarmo.sensors
        ),
        "every sensor waits for the exit delay here": any(
            not (it.use_exit_delay or it.always_on) for it in alarmo.sensors
        ),
        "arming needs a code here, until you turn that off under Modes": not alarmo.config.code_arm_required,
        "its users, codes and actions are not taken over": True,
    }
    return [text for text, applies in differences.items() if applies]

"""What the alarm-router hears and says. A source is named with its kind: `link:hall`, `sensor:door`."""

from enum import StrEnum
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from wavewarden_schemas.messages.base import Id, Message, MessagePart, Request, new_id
from wavewarden_schemas.names import AlarmState, Text

HazardKind = Literal["smoke", "gas", "water"]
SourceKind = Literal[
    "door", "window", "motion", "tamper", "vibration", "wifi_motion", HazardKind, "link", "tag", "walk"
]


class Mode(StrEnum):
    """A way to arm the panel."""

    AWAY = "away"
    HOME = "home"
    NIGHT = "night"
    VACATION = "vacation"


class EventType(StrEnum):
    """What an event tells of."""

    ARMING = "arming"
    ARMED = "armed"
    DISARMED = "disarmed"
    BYPASSED = "bypassed"
    BYPASS_ENDED = "bypass_ended"
    PENDING = "pending"
    TRIGGERED = "triggered"
    CONFIRMED = "confirmed"
    EVIDENCE = "evidence"
    SIREN_ON = "siren_on"
    SIREN_OFF = "siren_off"
    HAZARD = "hazard"
    HAZARD_CLEARED = "hazard_cleared"
    FALSE_ALARM = "false_alarm"
    ALARM_ENDED = "alarm_ended"
    DELAY_RESUMED = "delay_resumed"
    NOTED = "noted"
    SUSPICION = "suspicion"
    WOULD_HAVE_TRIGGERED = "would_have_triggered"
    REFUSED = "refused"
    WRONG_CODE = "wrong_code"
    LOCKED_OUT = "locked_out"
    TROUBLE = "trouble"
    TROUBLE_CLEARED = "trouble_cleared"
    JAMMING = "jamming"
    BROKER_LOST = "broker_lost"
    BROKER_RESTORED = "broker_restored"
    STORAGE_FAILED = "storage_failed"
    WALK_TEST = "walk_test"
    NOTICE = "notice"
    DURESS = "duress"


class Siren(StrEnum):
    """The state of the siren output."""

    ON = "ON"
    OFF = "OFF"


class Event(Message):
    """Something that happened at the panel."""

    id: Id = Field(default_factory=new_id)
    """The same when the event is delivered twice."""
    event_type: EventType
    """What happened."""
    time: float
    """Unix seconds."""
    detail: Text
    """The cause, in plain words."""
    state: AlarmState
    """The panel's state afterwards."""
    area: str | None = None
    """The area whose panel it is. Null for the whole house, and in a house with no areas."""
    mode: Mode | None = None
    """The mode that the panel is armed in."""
    asked_mode: Mode | None = None
    """For a refusal to arm, the mode that was asked for."""
    hazard: HazardKind | None = None
    """Set when it tells of smoke, gas or water, and not of an intruder."""
    incident: Id | None = None
    """The incident that it belongs to."""
    confirmed: bool = False
    """Whether the pending or triggered alarm is confirmed."""
    source: str | None = None
    """The source that caused it."""
    zone: str | None = None
    """That source's zone."""
    origins: list[str] = []
    """What that source's verdict was computed from."""
    sources: list[str] = []
    """All concerned: the incident's so far in order, or those open, bypassed or in trouble."""
    zones: list[str] = []
    """The incident's zones so far, in order."""
    user: str | None = None
    """Whose code was used."""
    reason: str | None = None
    """For rules: why a command was refused, such as `not_ready`, or the kind of a notice or trouble."""
    delay: float | None = None
    """Seconds of the exit delay, entry delay, alarm or lock-out that starts."""


class SirenSpan(MessagePart):
    """One sounding of the siren."""

    started: float
    """Unix seconds."""
    ended: float | None = None
    """Null while it sounds."""


class Step(MessagePart):
    """One change of place during an incident."""

    time: float
    """Unix seconds."""
    source: str
    """The source that reported."""
    zone: str
    """Its zone."""
    homecoming: bool = False
    """Whether it belongs to the entry that ended in disarming."""


class SourceChange(NamedTuple):
    """What a sensor or link reported. It is a plain list in JSON, since an incident holds many."""

    after: float  # seconds since the incident started; negative for what led up to it
    source: str
    active: bool
    faint: bool = False  # as in a link's evidence


class Incident(MessagePart):
    """Everything from the first evidence to disarming."""

    id: Id = Field(default_factory=new_id)
    """Repeated in each of its events."""
    started: float
    """Unix seconds."""
    ended: float | None = None
    """Null while it is open."""
    mode: Mode | None = None
    """The mode at its start. Null if an always-on source started it while disarmed."""
    area: str | None = None
    """Its area. Null in a house with no areas."""
    hazard: HazardKind | None = None
    """Set when smoke or gas started it."""
    trial: bool = False
    """Whether it happened in a trial, so that nothing really sounded."""
    outcome: Literal["entry", "unconfirmed", "confirmed"] = "entry"
    """The furthest that it went. `entry` means that no alarm was raised."""
    cause: Text
    """The first evidence, in plain words."""
    zones: list[str] = []
    """In the order that they were first reached. After an alarm, the homecoming is left out."""
    sources: list[str] = []
    """In the order that they first reported, likewise."""
    steps: list[Step] = []
    """Every change of place in order, returns included, up to a limit."""
    sirens: list[SirenSpan] | None = None
    """When the siren sounded. Empty if it stayed off, and null in a record too old to say."""
    false_alarm: str | None = None
    """The user who marked it as a false alarm."""
    changes: list[SourceChange] = []
    """What its sensors and links reported, up to a limit, for replay. Left out of `alarm/incidents`."""
    disarmed_by: str | None = None
    """The user who ended it."""
    timeline: list[Event] = []
    """Its events, oldest first."""
    omitted: int = 0
    """How many events were left out of the middle of a long timeline."""


class Incidents(Message):
    """The latest incidents."""

    incidents: list[Incident]
    """Newest first."""


class IncidentQuery(Request):
    """Asks for a page of the stored incidents."""

    before: Id | None = None
    """The id of the oldest incident that the caller has. Null for the newest page."""
    alarms_only: bool = False
    """Leave out those that raised no alarm."""
    limit: Annotated[int, Field(ge=1, le=20)] = 10
    """The most incidents on the page."""


class IncidentPage(Message):
    """A page of the stored incidents."""

    id: Id
    """The id of the request."""
    incidents: list[Incident]
    """Newest first."""
    more: bool
    """Whether older ones follow."""


class Trouble(MessagePart):
    """Something that keeps the alarm from doing its job."""

    subject: str
    """A source, `service:<name>`, `notify:<name>`, `jamming`, `broker`, `storage` or `users`."""
    detail: Text
    """What is wrong, in plain words. It ends with the fix, if there is one."""
    code: str = "other"
    """The kind of fault, such as `unavailable` or `not_running`. Rules go by this, not by the words."""
    fix: Text = ""
    """What to do about it, where that is known."""


class LastAlarm(MessagePart):
    """An alarm that nobody has answered by disarming."""

    time: float
    """When it was raised, in Unix seconds."""
    cause: Text
    """What raised it."""
    confirmed: bool
    """Whether it was confirmed."""
    incident: Id | None = None
    """Its incident."""
    hazard: HazardKind | None = None
    """Set for smoke or gas."""


class Readiness(MessagePart):
    """How well the sensors that count in one mode are known."""

    blocking: list[str] = []
    """Open or unavailable, so they must be bypassed."""
    unverified: list[str] = []
    """Their state is not known for certain. They do not block arming."""


class Hazard(MessagePart):
    """Smoke, gas or water that a sensor reports now."""

    source: str
    """The sensor."""
    kind: HazardKind
    """What it senses."""
    detail: Text
    """The same in plain words."""


class ActiveMover(MessagePart):
    """A known mover, such as a robot vacuum, whose motion is ignored now."""

    name: str
    """Its name under `alarm.movers`."""
    entity: str
    """Its entity in Home Assistant."""
    zones: list[str] | None
    """Where motion is ignored. Null for everywhere."""
    until: float
    """When motion counts again at the latest, in Unix seconds."""


class PanelDetail(Message):
    """The panel's state with all that explains it."""

    state: AlarmState
    """The same word as on `alarm/state`."""
    mode: Mode | None
    """The mode that it is armed, or arming, in."""
    modes: list[Mode]
    """The modes on offer."""
    code_arm_required: bool
    """Whether arming a disarmed panel needs a code."""
    user: str | None
    """Who last armed or disarmed it."""
    delay_ends: float | None
    """When the exit delay, entry delay or alarm ends, in Unix seconds."""
    cause: Text
    """What started the pending or triggered alarm."""
    confirmed: bool
    """Whether that alarm is confirmed."""
    siren: bool
    """Whether the siren output is on."""
    incident: Id | None
    """The open incident."""
    zones: list[str]
    """Its zones so far, in order."""
    ready: bool
    """Whether the first mode on offer can be armed."""
    not_ready: dict[Mode, Text]
    """Why not, for each mode that cannot."""
    open_sensors: list[str]
    """Doors, windows and tamper switches that are open."""
    unknown_sensors: list[str]
    """Sensors not yet heard from."""
    bypassed: list[str]
    """Sources left out of this arming."""
    troubles: list[Trouble]
    """Empty when all is well."""
    locked_until: float | None
    """When the lock-out after wrong codes ends, in Unix seconds."""
    walk_test: bool
    """Whether a walk test is running."""
    walk_test_result: Text = ""
    """Which sources saw the user in the running or last one."""
    area: str | None = None
    """Its area. Null for the master, and in a house with no areas."""
    areas: dict[str, AlarmState] = {}
    """On the master, the state of each area."""
    after_delay: AlarmState | None = None
    """The state that follows when `delay_ends`."""
    last_alarm: LastAlarm | None = None
    """The gravest alarm since the last disarming. It stays after the siren time."""
    readiness: dict[Mode, Readiness] = {}
    """For each mode on offer, the sensors that are in the way or unverified."""
    hazards: list[Hazard] = []
    """Smoke, gas and water that are reported now."""
    movers: list[ActiveMover] = []
    """Known movers whose motion is ignored now."""
    suspects: list[str] = []
    """Sources that have lost trust. `alarm/sources` says why."""
    codes_are_digits: bool = True
    """Whether every code can be typed on a number pad."""
    trial: bool = False
    """Whether this is a trial, in which nothing sounds and nothing is sent."""


class SourceStatus(MessagePart):
    """One link, sensor or verdict, as the router sees it."""

    source: str
    """Its kind and name."""
    kind: SourceKind
    """What it senses. `motion` is a motion sensor, `link` is Wi-Fi motion."""
    zone: str | None
    """Its zone."""
    state: Literal["clear", "active", "unknown", "unavailable"]
    """`active` is open, moving, tampered with or unusual."""
    watched: bool
    """Whether it counts in the panel's present state."""
    shadow: bool
    """Whether it only logs."""
    walk_test: Literal["missed", "glimpsed", "seen"] | None
    """Its result in the running or last walk test. `glimpsed` is too brief for an alarm."""
    walk_test_seconds: float | None = None
    """For how long a link saw motion in that walk test."""
    area: str | None = None
    """Its area. Null for tags and the walker, and in a house with no areas."""
    verified: bool = True
    """Whether a sensor's state is known for certain."""
    unverified_reason: Text = ""
    """Why not."""
    bypassed: bool = False
    """Whether it is left out of this arming."""
    trust: Literal["trusted", "suspect", "distrusted"] = "trusted"
    """`suspect` after it kept alarming alone, and `distrusted` after a user reported a false alarm."""
    trust_reason: Text = ""
    """Why it has lost trust, and what follows from that."""


class Sources(Message):
    """Every source."""

    sources: list[SourceStatus]
    """In the order of the configuration."""

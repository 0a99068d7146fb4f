"""What the alarm-router hears and says. A source is named with its kind: `link:hall`, `sensor:door`."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from wavewarden_schemas.messages.base import Id, Message, MessagePart, new_id
from wavewarden_schemas.names import AlarmState, Text

SourceKind = Literal["door", "window", "motion", "tamper", "link", "tag", "walk"]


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
    PENDING = "pending"
    TRIGGERED = "triggered"
    CONFIRMED = "confirmed"
    EVIDENCE = "evidence"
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
    mode: Mode | None = None
    """The mode that the panel is armed in."""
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
    """For rules: why a command was refused, such as `not_ready`, or the type of a notice."""
    delay: float | None = None
    """Seconds of the exit delay, entry delay, alarm or lock-out that starts."""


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
    outcome: Literal["entry", "unconfirmed", "confirmed"] = "entry"
    """The furthest that it went. `entry` means that no alarm was raised."""
    cause: Text
    """The first evidence, in plain words."""
    zones: list[str] = []
    """In the order that they were first reached."""
    sources: list[str] = []
    """In the order that they first reported."""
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


class Sources(Message):
    """Every source."""

    sources: list[SourceStatus]
    """In the order of the configuration."""

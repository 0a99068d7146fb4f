"""What services say about themselves, and to the alarm-router."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from wavewarden_schemas.messages.base import Id, Message, MessagePart, new_id
from wavewarden_schemas.names import Name, Participant, Text

HEARTBEAT_SECONDS = 3.0
"""Statuses and evidence are repeated this often, changed or not."""

SILENCE_SECONDS = 10.0
"""Whatever has missed its heartbeats for this long is taken as lost."""

MAIN_INSTANCE = "main"
"""The instance of a service that is neither split nor replicated."""


class Problem(MessagePart):
    """Something that is wrong now. Programs go by `subject` and `code`; the sentences may be reworded."""

    subject: Text
    """What it concerns: a source such as `link:hall`, or a part of a service such as `broker`."""
    code: Name
    """The kind of fault, such as `no_packets`."""
    cause: Text
    """What is wrong, in plain words."""
    fix: Text = ""
    """What to do about it, where that is known."""

    @property
    def text(self) -> str:
        return (f"{self.cause}; {self.fix}" if self.fix else self.cause)[:2000]


class Status(Message):
    """The health of one running instance of a service."""

    service: Participant
    """One of the seven, or `console`."""
    instance: Name
    """`main`, the names given to `--only`, or a replica's `run`."""
    state: Literal["online", "offline"]
    """`online` is repeated every 3 s. `offline` is sent on stopping, or as the last will."""
    run: Id
    """New at every start."""
    reason: Text = ""
    """Why it is offline."""
    claims: list[str] = []
    """The links or tags that this instance serves."""
    problems: list[Text] = []
    """What is wrong now, as sentences. Empty when all is well."""
    problem_details: list[Problem] = []
    """The same problems as data."""
    totals: dict[str, NonNegativeInt] = {}
    """Counts since the start, such as `received`, `published`, `rejected` and `dropped`."""
    rates: dict[str, NonNegativeFloat] = {}
    """The same counts per second, since the last heartbeat."""
    lag: NonNegativeFloat = 0
    """The longest that a message waited in the inbox since the last heartbeat, in seconds."""


EvidenceKind = Literal["link", "tag", "walk"]


class Evidence(Message):
    """A detector's present verdict on one source. Sent on each change and as a heartbeat."""

    kind: EvidenceKind
    """Which detector speaks."""
    source: Name
    """The link, the tag, or `walker`."""
    run: Id
    """New at every start of the detector."""
    sequence: NonNegativeInt
    """Rises within a run, so that a repeated or overtaken message can be ignored."""
    active: bool | None
    """Motion, an unusual carrier or a stranger. Null when not known."""
    held: NonNegativeFloat = 0
    """For how many seconds `active` has had this value."""
    score: float | None = None
    """The motion score or the anomaly."""
    faint: bool = False
    """Whether a link's motion stands out only against its quiet floor. Such motion must recur to count."""
    headroom: float | None = None
    """How far a link's highest score since its last message lay above its threshold."""
    zone: Name | None = None
    """Where it is, if the detector knows."""
    origins: Annotated[list[str], Field(max_length=1000)] = []
    """What the verdict was computed from: `link:hall`, `sensor:front_door`, `tag:ann_keys`."""
    transmitter: Text | None = None
    """The transmitter that a link follows, where its format names one."""
    detail: Text = ""
    """The reason, in plain words. For a null verdict, why there is none."""


class Notice(Message):
    """Something changed that users should know of, such as a calibration or a new transmitter."""

    id: Id = Field(default_factory=new_id)
    """The same if the notice arrives twice."""
    event_type: Name
    """What changed, such as `calibrated`."""
    subject: Text
    """The link, tag or person concerned."""
    detail: Text
    """The change, in plain words."""
    time: float
    """Unix seconds."""

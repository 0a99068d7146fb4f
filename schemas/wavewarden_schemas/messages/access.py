"""Users, and the sealed requests that carry their codes past the broker's other clients."""

from datetime import date, time
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from wavewarden_schemas.messages.base import Id, Message, MessagePart, Request, Response
from wavewarden_schemas.messages.commands import MAX_CODE_LENGTH, Command, ShortText
from wavewarden_schemas.names import Name, Text

MAX_SEALED_BYTES = 120_000  # room for a command that bypasses a thousand sources

Key = Annotated[bytes, Field(min_length=32, max_length=32)]
Code = Annotated[str, StringConstraints(max_length=MAX_CODE_LENGTH)]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


class WeeklyHours(MessagePart):
    """Hours of the week in which a code works, in the home's time zone."""

    days: Annotated[list[Weekday], Field(min_length=1, max_length=7)]
    """The days on which the hours start."""
    start: time = time.min
    """From this time of day."""
    end: time = time.min
    """Up to this time of day. One that is not after `start` lies in the next day."""

    @model_validator(mode="after")
    def _local(self) -> Self:
        if self.start.tzinfo or self.end.tzinfo:
            raise ValueError("give times of day without a time zone")
        return self


class Rights(MessagePart):
    """What a user may do, where and when."""

    may_arm: bool = True
    """They may arm, and go to a mode that watches more."""
    may_disarm: bool = True
    """They may disarm, and make any other change to an armed panel."""
    enabled: bool = True
    """A disabled user's codes count as wrong, and their buttons do nothing."""
    areas: Annotated[list[Name], Field(max_length=100)] = []
    """The areas that they are limited to. Empty means all."""
    once: bool = False
    """The code works for one command, and the user is then disabled."""
    until: date | None = None
    """The last day on which the code works."""
    schedule: Annotated[list[WeeklyHours], Field(max_length=50)] = []
    """When in the week the code works. Empty means always."""


class UserInfo(Rights):
    """A user, without their codes."""

    name: ShortText
    """As events show it."""
    has_duress_code: bool = False
    """Whether they have a second code, which sends a silent alert."""


class UserRequest(Request):
    """Checks a code, or manages the users. It needs the code of a user who may disarm and has no limits."""

    action: Literal["check", "list", "add", "change", "remove", "revoke", "restore"]
    """`revoke` and `restore` are for a button. While armed, only `check`, `list` and `revoke` are taken."""
    code: Code | None = Field(default=None, repr=False)
    """The caller's own code."""
    folder_proof: Key | None = Field(default=None, repr=False)
    """Shows that the caller can read the data folder. It stands in for `code` until a first user exists."""
    name: ShortText = ""
    """The user, or the button."""
    rights: Rights | None = None
    """The user's rights. For `change`, leave it out to keep them."""
    new_code: Code | None = Field(default=None, repr=False)
    """The user's code. For `change`, leave it out to keep it."""
    duress_code: Code | None = Field(default=None, repr=False)
    """The user's duress code. Leave it out to keep it; empty text removes it."""


class ButtonPress(Request):
    """Home Assistant has seen an NFC tag or a button that `alarm.buttons` names."""

    button: Name
    """Its name in the configuration."""
    secret: Text = Field(repr=False)
    """What `AlarmButton.secret` gives. A stranger on the broker does not know it."""


class Answer(Response):
    """The router's answer to a sealed request."""

    reason: str | None = None
    """Why it was refused, such as `wrong_code` or `not_ready`."""
    sources: list[str] = []
    """The sources that stood in the way of arming."""
    user: str | None = None
    """Whose code it was, for a `UserRequest` that was done."""
    users: list[UserInfo] = []
    """All users, after any `UserRequest` but `check`."""
    revoked: list[str] = []
    """With them, the buttons that are revoked."""


class SealingKey(Message):
    """What a client needs to seal a request."""

    key: Key
    """The router's public X25519 key."""
    challenge: Id
    """It changes at each connection and every half minute, so that an old request is worthless."""


class SealedContent(MessagePart):
    """What a sealed request holds, as JSON that is padded with spaces. It has one of the three requests."""

    challenge: Id
    answer_key: Key = Field(repr=False)
    """The key of the secret box that the answer comes in."""
    command: Command | None = None
    users: UserRequest | None = None
    press: ButtonPress | None = None


class SealedRequest(Message):
    """A request that only the router can read, and that it takes once."""

    box: Annotated[bytes, Field(max_length=MAX_SEALED_BYTES)]
    """A libsodium sealed box around the request, its challenge and the key for its answer."""


class SealedAnswer(Message):
    """An answer that only the caller can read, and that only the router can have written."""

    id: Id
    """The id of the request."""
    box: bytes
    """A libsodium secret box around the answer."""


class TrialAlarm(MessagePart):
    """An alarm that the trial would have raised."""

    time: float
    """Unix seconds."""
    cause: Text
    """The first evidence, in plain words."""
    sources: list[str]
    """The sources concerned."""
    siren: bool
    """Whether the siren would have sounded."""


class TrialReport(Message):
    """What Wavewarden would have done since its trial began."""

    started: float
    """Unix seconds."""
    ends: float
    """When the planned days are over. Nothing sounds until `alarm.trial` is removed, even after that."""
    armings: int = 0
    """How often it was armed."""
    armed_seconds: float = 0
    """For how long in all."""
    alarm_count: int = 0
    """How many alarms it would have raised."""
    siren_count: int = 0
    """How many of them would have sounded the siren."""
    alarms: list[TrialAlarm] = []
    """The latest of them, oldest first."""
    summary: Text = ""
    """The same in a sentence."""

"""What passes between Home Assistant and the services, through the bridge."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from wavewarden_schemas.messages.base import Id, Message, MessagePart, Request
from wavewarden_schemas.names import EntityId, Name, Text


class ForwardedState(Message):
    """The state of a Home Assistant entity, as the bridge or the forwarding blueprint sends it."""

    state: Annotated[str, StringConstraints(max_length=255)]
    """Home Assistant's word: `on`, `off`, `unavailable` or `unknown`."""
    repeat: bool = False
    """True when it is sent on a timer or at a start, and not because it has just changed."""
    changed: float | None = None
    """When Home Assistant saw it take this state, in Unix seconds. The blueprint leaves it out."""


class AskStates(Message):
    """A service has missed messages, and wants every state again."""


class SensorCheck(Message):
    """What Home Assistant knows of a sensor that reports to us directly over MQTT."""

    active: bool
    """Open, moving or tampered with."""
    changed: float
    """When Home Assistant saw it take this state, in Unix seconds."""
    reported: bool
    """Whether the device itself has reported since Home Assistant last lost sight of it."""


class EntityOrder(Request):
    """An order to a siren, switch, light or media player that the configuration names."""

    entity: EntityId
    """The entity."""
    action: Literal["on", "off", "speak", "play"]
    """`speak` says `text`. `play` sounds `text` as a siren's tone or a player's media."""
    text: Text = ""
    """What to say or play."""
    seconds: Annotated[float, Field(gt=0, le=3600)] | None = None
    """How long to sound, where the entity can be told so."""
    volume: Annotated[float, Field(ge=0, le=1)] | None = None
    """How loud, where the entity can be told so."""


class PushButton(MessagePart):
    """A button on a phone's notification."""

    title: Text
    """Its label."""
    command: dict[str, str | bool | list[str]]
    """The fields of the `alarm/command` that it sends, without a code."""
    asks_code: bool = True
    """Whether the user must give a code."""


class Push(Request):
    """A notification for the Home Assistant app on a phone."""

    phone: Name
    """Its notify action, such as `mobile_app_anns_phone`."""
    title: Text
    """The first line."""
    body: Text
    """The text."""
    urgent: bool = False
    """Whether it must get through a silenced phone."""
    tag: Id | None = None
    """A later notification with the same tag replaces this one."""
    buttons: Annotated[list[PushButton], Field(max_length=3)] = []
    """What the user can do from it."""

"""Messages about BLE tags."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from wavewarden_schemas.messages.base import Message, MessagePart, Request
from wavewarden_schemas.names import Name, Text

MAX_RECEIVERS = 250
WEAKEST_RSSI, STRONGEST_RSSI = -130, -1

Rssi = Annotated[float, Field(ge=WEAKEST_RSSI, le=STRONGEST_RSSI)]
Share = Annotated[float, Field(ge=0, le=1)]
Learning = Literal["learning", "paused", "learnt", "stopped"]
Action = Literal["start", "stop", "that_was_me", "forget"]


class Reading(Message):
    """What any scanner can send. Without `id` and `rssi` it only says that the scanner works."""

    model_config = ConfigDict(cache_strings="keys")  # passers-by must not linger even in a cache

    id: Annotated[str, StringConstraints(max_length=200)] | None = None
    """The address, iBeacon id or ESPresense id of the device heard."""
    rssi: Rssi | None = None
    """Its signal strength, in dBm."""
    online: bool = True
    """False in the scanner's last will."""


class TagTuple(Message):
    """One tag's signal strength at every receiver, in one second."""

    tag: Name
    """The tag's name."""
    time: Annotated[int, Field(ge=0, le=10**11)]
    """Unix seconds at the end of that second."""
    levels: Annotated[dict[Name, Rssi | None], Field(max_length=MAX_RECEIVERS)]
    """The dBm at each working receiver. Null where it does not hear the tag."""
    offline: Annotated[list[Name], Field(max_length=MAX_RECEIVERS)] = []
    """Receivers that have stopped working."""
    present: bool | None
    """Whether the tag is at home. Null when no scanner could tell."""
    room: Name | None = None
    """The room of the receiver that steadily hears it best."""


class TagReceivers(Message):
    """The receivers that listen for a tag."""

    working: Annotated[int, Field(ge=0)]
    """How many are working."""
    offline: list[Name]
    """Those that have stopped."""


class TagState(Message):
    """All that is known of a tag. What is not known is null."""

    tag: Name
    """The tag's name."""
    time: float
    """Unix seconds."""
    anomaly: float | None = None
    """How unusual the last minute was. The threshold is 1."""
    intruder: bool | None = None
    """Whether an unusual carrier seems to have the tag."""
    reason: Text = ""
    """The verdict in plain words, or why there is none."""
    still: bool = False
    """Whether it lies still in an unusual place, so that there is no carrier to judge."""
    present: bool | None = None
    """Whether the tag is at home."""
    room: Name | None = None
    """The room of the receiver that steadily hears it best."""
    owner: Text | None = None
    """Who should be carrying it."""
    learning: Learning
    """`paused` while the panel is away or in an incident; `stopped` with no model and no enrolment."""
    progress: Share = 0
    """How much of the enrolment has passed."""


class Cell(MessagePart):
    """A box of signal strengths in which the owner has been, with one side per receiver."""

    low: list[float]
    """Its lower bounds, in dBm."""
    high: list[float]
    """Its upper bounds, in dBm."""
    share: Share
    """Its part of the enrolment."""


class TagMold(Message):
    """What has been learnt of a tag, for drawing. Without a model the lists are empty."""

    tag: Name
    """The tag's name."""
    receivers: list[str] = []
    """The order of each cell's sides."""
    floor: float
    """The dBm that stands for a receiver that does not hear the tag."""
    cells: list[Cell] = []
    """The mold's commonest cells, up to 200."""
    states: list[str] = []
    """The rows and columns of `table`."""
    table: list[list[Share]] = []
    """The chance of going from each state to each other."""


class Learn(Request):
    """Steers the learning of one tag."""

    tag: Name
    """The tag's name."""
    action: Action
    """`start` or `stop` an enrolment, add the last unusual spell with `that_was_me`, or `forget` all."""

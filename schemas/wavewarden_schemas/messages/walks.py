"""Messages about who is walking, and about two people under supervision."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from wavewarden_schemas.messages.base import Id, Message, MessagePart, Request, new_id
from wavewarden_schemas.names import Name, Text

MAX_PEOPLE = 20
MAX_DRAWN_POINTS = 200
MAX_IMPORTED_EVENTS = 5000

Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64, pattern=r"^[^\x00-\x1f]*$")
]
Metres = Annotated[float, Field(ge=-10_000, le=10_000)]
Share = Annotated[float, Field(ge=0, le=1)]
WalkLearning = Literal["collecting", "labelling", "training", "paused"]
SupervisionEventType = Literal["apart", "together", "lost"]


class WalkerState(Message):
    """Who is walking now. What is not known is null."""

    time: float | None = None
    """Unix seconds of the newest event."""
    sensor: Text | None = None
    """The sensor of the newest event. A link is `link:<name>`."""
    zone: Text | None = None
    """That sensor's zone."""
    walking: bool | None = None
    """Whether a walk is under way. It ends after two quiet minutes."""
    person: Text | None = None
    """The resident who is walking. Null when unsure, for a stranger, and between walks."""
    confidence: Share | None = None
    """The chance that the likeliest resident is the walker."""
    anomaly: float | None = None
    """The evidence of a stranger in this visit. The threshold is 1."""
    stranger: bool | None = None
    """Whether the visit is unlike the household."""
    reason: Text = ""
    """The stranger verdict in plain words, or why there is none."""


class WalkerLearning(Message):
    """What trajectory-identifier has learnt, and is learning."""

    learning: WalkLearning
    """`labelling` walks as one person's, `collecting` them as the household's, `training` or `paused`."""
    reason: Text = ""
    """Why, in plain words."""
    learn_as: Text | None = None
    """The person chosen with `request/learn_as`."""
    guest_mode: bool = False
    """Whether guests are expected."""
    people: list[Text] = []
    """Everyone the model can name."""
    taught: list[Text] = []
    """Everyone with a stored walk, also before the model can name them."""
    situations: list[Text] = []
    """The situations that have been taught."""
    days: int = 0
    """How many days the model was learnt from."""


class TracePoint(MessagePart):
    """One point of a walk, with the guess that was made there."""

    sensor: Text | None = None
    """The sensor, or `link:<name>`. For a drawn point, the nearest one in its room."""
    x: float | None = None
    """Metres from the left of the floor plan, if it is placed."""
    y: float | None = None
    """Metres from the top of the floor plan, if it is placed."""
    strength: Share
    """What is left of this point in the fading trace."""
    guess: Text | None = None
    """The person or situation. Null when unsure."""
    confidence: Share | None = None
    """The chance of the likeliest person or situation."""
    stranger: bool | None = None
    """Whether the visit was unlike the household by then."""
    reason: Text = ""
    """For a drawn point, why there is no guess."""


class WalkTrace(Message):
    """The present walk, oldest point first. It is empty between walks."""

    points: list[TracePoint] = []
    """Its last 30 points."""


class DrawnTrace(Message):
    """The guesses along a drawn walk."""

    id: Id
    """The id of the request."""
    points: list[TracePoint]
    """One for each drawn point."""


class Spot(MessagePart):
    """A point drawn on the floor plan."""

    x: Metres
    """Metres from the left."""
    y: Metres
    """Metres from the top."""


Drawing = Annotated[list[Spot], Field(max_length=MAX_DRAWN_POINTS)]


class Position(Message):
    """Where someone under supervision is. Send `room`, or `x` and `y`, at least every five minutes."""

    x: Metres | None = None
    """Metres from the left of the floor plan."""
    y: Metres | None = None
    """Metres from the top of the floor plan."""
    room: Name | None = None
    """The room."""

    @model_validator(mode="after")
    def _somewhere(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x is None and self.room is None):
            raise ValueError("give a room, or both x and y")
        return self


class SituationState(Message):
    """What the two people under supervision are doing. What is not known is null."""

    situation: Text | None = None
    """The taught situation that fits their last ten points."""
    confidence: Share | None = None
    """How clearly it fits better than the others."""
    apart: bool | None = None
    """Whether they have been apart for longer than the set time."""
    carer: Text | None = None
    """The carer's room or grid cell, or `away`."""
    child: Text | None = None
    """The child's room or grid cell, or `away`."""


class SupervisionEvent(Message):
    """A change between the two people under supervision."""

    id: Id = Field(default_factory=new_id)
    """The same if the event arrives twice."""
    event_type: SupervisionEventType
    """`apart` or `lost` from view for longer than the set time, or `together` again."""
    detail: Text
    """Where the two are."""
    time: float
    """Unix seconds."""


class LearnAs(Request):
    """Learn the coming walks as one person's."""

    person: Label | None
    """Who is walking. Null stops it, and learns from what was collected."""
    minutes: Annotated[float, Field(gt=0, le=1440)] = 60
    """When it stops by itself."""


class GuestMode(Request):
    """While guests are expected, nothing is learnt and nobody is called a stranger."""

    on: bool
    """Whether they are."""


class ForgetPerson(Request):
    """Delete a person's walks, and take them out of the model."""

    person: Label
    """Whom."""


class ImportedEvent(MessagePart):
    """A sensor going active."""

    time: Annotated[float, Field(ge=0, le=10**11)]
    """Unix seconds."""
    sensor: Annotated[str, StringConstraints(min_length=1, max_length=255)]
    """Its name in the configuration, or its Home Assistant entity."""
    person: Label | None = None
    """Who set it off, if known."""


class ImportWalks(Request):
    """Add past events to the history. An event that is there already is not added again."""

    events: Annotated[list[ImportedEvent], Field(max_length=MAX_IMPORTED_EVENTS)]
    """One batch."""
    last: bool = True
    """Whether no more batches follow, so that learning can start."""


class IdentifyDrawing(Request):
    """Guess along a drawn walk, or along two tracks. Nothing is stored, and no evidence is raised."""

    points: Annotated[Drawing, Field(min_length=1)]
    """The whole walk so far, or the carer's track."""
    child: Drawing = []
    """The child's track, to ask for a situation. The shorter track stays at its last point."""


class TeachWalk(Request):
    """Save a drawn walk as an example of a person."""

    person: Label
    """Whose walk it is. It may be someone new."""
    points: Annotated[Drawing, Field(min_length=2)]
    """The walk."""


class TeachSituation(Request):
    """Save two tracks as an example of a situation: drawn ones, or else the last ten live points."""

    situation: Label
    """Its name. It may be new."""
    points: Drawing = []
    """The carer's drawn track."""
    child: Drawing = []
    """The child's drawn track."""
    forget: bool = False
    """Delete the situation and its examples."""

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.points) != bool(self.child):
            raise ValueError("draw both tracks, or neither")
        return self

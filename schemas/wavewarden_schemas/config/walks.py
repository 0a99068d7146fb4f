"""The `walks` section."""

import itertools
from collections.abc import Collection, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from wavewarden_schemas.config.base import Section, SettingError
from wavewarden_schemas.messages.walks import MAX_PEOPLE, Label, Metres
from wavewarden_schemas.method import Method
from wavewarden_schemas.names import EntityId, Name

Point = tuple[Metres, Metres]


class Resident(Section):
    """Someone who lives here. The owners of tags are residents without being listed."""

    entity: EntityId | None = None
    """The Home Assistant person that the forwarding blueprint sends, such as `person.ann`."""


class FloorPlan(Section):
    """Where things are, as `[x, y]` in metres from the top left corner."""

    rooms: dict[Name, Annotated[list[Point], Field(min_length=3, max_length=100)]] = Field(
        default={}, max_length=200
    )
    """The corners of each room, in order. Name the rooms as in the tags' states."""
    sensors: dict[Name, Point] = {}
    """The middle of what each sensor watches."""
    links: dict[Name, tuple[Point, Point]] = {}
    """The two ends of each Wi-Fi link."""

    def require_known(self, sensors: Collection[str], links: Collection[str]) -> None:
        for kind, placed, known in (("sensors", self.sensors, sensors), ("links", self.links, links)):
            if unknown := [name for name in placed if name not in known]:
                raise SettingError(
                    ("walks", "floor_plan"), f"it places {', '.join(unknown)}, which is not under {kind}"
                )


class Supervision(Section):
    """Watching over two people, each followed by a tag or on `position/<track>`."""

    carer: Name
    """The tag or track of the baby-sitter."""
    child: Name
    """The tag or track of whoever is looked after."""
    apart_seconds: Annotated[float, Field(gt=0, le=86_400)] = 300
    """How long the two may stay apart before an event is raised."""
    apart_metres: Annotated[float, Field(gt=0, le=1000)] = 4
    """The distance that counts as apart when both have positions. Otherwise, different rooms do."""
    step_seconds: Annotated[float, Field(ge=0.05, le=3600)] = 60
    """The time from one point of the traces to the next. A situation is judged on ten points."""

    @model_validator(mode="after")
    def _two_tracks(self) -> Self:
        if self.carer == self.child:
            raise ValueError("carer and child must be two different tags or tracks")
        return self


class Walks(Section):
    """Recognising who is walking. The bare heading turns it on."""

    method: Method = Method.DEFAULT
    """How the service learns. `paper` is the method as published, which cannot flag strangers."""
    residents: dict[Label, Resident] = Field(default={}, max_length=MAX_PEOPLE)
    """Everyone who lives here, by name. Use the `owner` of a resident's tags as the name."""
    ignore: list[Name] = []
    """Sensors and links that say nothing about residents, such as one in the garden."""
    history_days: Annotated[int, Field(ge=7, le=366)] = 60
    """How long walks are kept to learn from."""
    floor_plan: FloorPlan = Field(default_factory=FloorPlan)
    """Optional. The console draws it, and needs it for walks drawn with the mouse."""
    supervision: Supervision | None = None
    """Baby-sitter supervision. Leave it out to go without."""


def contains(outline: Sequence[Point], point: Point) -> bool:
    """Whether a point is in a room: a ray to the right crosses its outline an odd number of times."""
    x, y = point
    crossings = sum(
        (y1 > y) != (y2 > y) and x < x1 + (y - y1) * (x2 - x1) / (y2 - y1)
        for (x1, y1), (x2, y2) in itertools.pairwise([*outline, outline[0]])
    )
    return crossings % 2 == 1

"""The model file."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from wavewarden.storage.files import StoredModel, load
from wavewarden.trajectory_identifier.features import feature_count
from wavewarden.trajectory_identifier.habits import Habits
from wavewarden.trajectory_identifier.residents import Residents
from wavewarden.trajectory_identifier.som import LabelledMap
from wavewarden_schemas.config.base import TimeZoneName
from wavewarden_schemas.method import Method

MAX_WALK_SENSORS = 250  # the tables of habits grow with its square


class WalkModel(StoredModel):
    """All that was learnt: the paper's map, or else the residents and the habits."""

    format: Literal["wavewarden-walks"] = "wavewarden-walks"
    version: Literal[1] = 1
    method: Method
    sensors: list[str] = Field(max_length=MAX_WALK_SENSORS)
    events: int
    days: int
    until: float
    """The time of the newest event that it was learnt from."""
    timezone: TimeZoneName | None = None
    """The zone of its hours. A model that names none follows the home's."""
    from_history: bool = False
    """Whether the service learnt it, and so can learn it again."""
    paper: LabelledMap | None = None
    residents: Residents | None = None
    habits: Habits | None = None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        count = len(self.sensors)
        if (
            (self.paper and len(self.paper.units[0]) != count)
            or (self.residents and len(self.residents.weights[0]) != feature_count(count) + 1)
            or (self.habits and len(self.habits.neighbours) != count)
        ):
            raise ValueError("its tables do not fit its sensors")
        return self

    @property
    def people(self) -> list[str]:
        classifier = self.paper or self.residents
        return classifier.labels if classifier else []

    @property
    def summary(self) -> str:
        who = ", ".join(self.people) or "the household"
        return f"learnt {who} from {self.events} events of {len(self.sensors)} sensors on {self.days} days"

    def without(self, person: str) -> Self:
        paper = self.paper.without(person) if self.paper else None
        residents = self.residents.without(person) if self.residents else None
        return self.model_copy(update={"paper": paper, "residents": residents})


def load_model(path: Path) -> WalkModel:
    return load(path, WalkModel, "a walk model")

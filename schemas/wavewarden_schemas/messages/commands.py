"""What users ask of the panel."""

import difflib
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AliasChoices, ConfigDict, Field, StringConstraints, field_validator, model_validator

from wavewarden_schemas.messages.base import Id, Request

MAX_CODE_LENGTH = 64

ShortText = Annotated[str, StringConstraints(max_length=80)]


class Action(StrEnum):
    """What a command asks of the panel."""

    ARM_AWAY = "ARM_AWAY"
    ARM_HOME = "ARM_HOME"
    ARM_NIGHT = "ARM_NIGHT"
    ARM_VACATION = "ARM_VACATION"
    ARM_CUSTOM_BYPASS = "ARM_CUSTOM_BYPASS"
    DISARM = "DISARM"
    TRIGGER = "TRIGGER"
    PANIC = "PANIC"
    UNDO_BYPASS = "UNDO_BYPASS"
    FALSE_ALARM = "FALSE_ALARM"
    UNDO_FALSE_ALARM = "UNDO_FALSE_ALARM"
    START_WALK_TEST = "START_WALK_TEST"
    STOP_WALK_TEST = "STOP_WALK_TEST"


def _may_mean_area(key: str) -> bool:
    """Whether a key is `area` misspelt or by another name. Ignoring it would widen a command to all areas."""
    alike = (
        key.startswith("area")
        or key == "entity_id"
        or difflib.get_close_matches(key[:40], ["area"], cutoff=0.7)
    )
    return key != "area" and bool(alike)


class Command(Request):
    """An order to the panel. Keys may be in any letter case. A bare action, such as `ARM_AWAY`, is taken."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    action: Action = Field(validation_alias=AliasChoices("action", "command", "cmd", "state"))
    """In any letter case. Also spelt `command`, `cmd` or `state`."""
    code: str | None = Field(
        default=None,
        max_length=MAX_CODE_LENGTH,
        repr=False,
        validation_alias=AliasChoices("code", "pin", "password", "pincode"),
    )
    """A user's code. Also spelt `pin`, `password` or `pincode`."""
    area: ShortText | None = None
    """The one area that it is for. By default it is for all."""
    bypass: Annotated[list[ShortText], Field(max_length=1000)] = []
    """Sources to leave out of this arming. For `UNDO_BYPASS`, those to watch again; by default all."""
    bypass_if_blocking: Annotated[list[ShortText], Field(max_length=1000)] = []
    """Sensors to leave out only if they stand in the way when the command arrives."""
    bypass_open_sensors: bool = False
    """Arm anyway: leave out every sensor that stands in the way. Also spelt `force`."""
    skip_delay: bool = False
    """Arm without the exit delay, or end a running one."""
    incident: Id | None = None
    """For `FALSE_ALARM` and `UNDO_FALSE_ALARM`, the incident. By default the latest alarm."""
    sources: Annotated[list[ShortText], Field(max_length=1000)] = []
    """For `UNDO_FALSE_ALARM`, sources to trust again, in place of an incident's."""

    @model_validator(mode="before")
    @classmethod
    def _as_alarmo_reads_it(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {key.lower(): value for key, value in given.items() if value is not None and value != ""}
        if lookalike := next(filter(_may_mean_area, fields), None):
            raise ValueError(f"there is no field {lookalike[:40]}; name one area with `area`")
        if "force" in fields and not fields.get("bypass_open_sensors"):
            fields["bypass_open_sensors"] = fields["force"]
        return fields

    @field_validator("action", mode="before")
    @classmethod
    def _any_case(cls, action: Any) -> Any:
        return action.strip().upper() if isinstance(action, str) else action

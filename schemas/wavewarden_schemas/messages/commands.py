"""What users ask of the panel."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import AliasChoices, ConfigDict, Field, StringConstraints, field_validator

from wavewarden_schemas.messages.base import Request

MAX_CODE_LENGTH = 64


class Action(StrEnum):
    """What a command asks of the panel."""

    ARM_AWAY = "ARM_AWAY"
    ARM_HOME = "ARM_HOME"
    ARM_NIGHT = "ARM_NIGHT"
    ARM_VACATION = "ARM_VACATION"
    ARM_CUSTOM_BYPASS = "ARM_CUSTOM_BYPASS"
    DISARM = "DISARM"
    TRIGGER = "TRIGGER"
    START_WALK_TEST = "START_WALK_TEST"
    STOP_WALK_TEST = "STOP_WALK_TEST"


class Command(Request):
    """An order to the panel. A bare action, such as `ARM_AWAY`, is taken too."""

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
    bypass: Annotated[list[Annotated[str, StringConstraints(max_length=80)]], Field(max_length=1000)] = []
    """Sources to leave out until the next disarming or change of mode."""
    bypass_open_sensors: bool = Field(
        default=False, validation_alias=AliasChoices("bypass_open_sensors", "force")
    )
    """Leave out every sensor that stands in the way of arming. Also spelt `force`."""
    skip_delay: bool = False
    """Arm without the exit delay, or end a running one."""

    @field_validator("action", mode="before")
    @classmethod
    def _any_case(cls, action: Any) -> Any:
        return action.strip().upper() if isinstance(action, str) else action

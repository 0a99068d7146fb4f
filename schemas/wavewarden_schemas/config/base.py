"""What all sections of the configuration have in common."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError


class SettingError(ValueError):
    """A setting that disagrees with another section. `path` leads to it from the top of the file."""

    def __init__(self, path: tuple[str, ...], fix: str) -> None:
        super().__init__(fix)
        self.path = path


def named_entities(value: Any, key: str = "") -> Iterator[str]:
    """The value of every key in a section, at any depth, that is `entity` or ends in `_entity`."""
    if isinstance(value, BaseModel | dict):
        for name, child in value if isinstance(value, BaseModel) else (("", it) for it in value.values()):
            yield from named_entities(child, name)
    elif isinstance(value, list):
        for child in value:
            yield from named_entities(child, key)
    elif isinstance(value, str) and key.rpartition("_")[2] == "entity":
        yield value


def from_config_folder(path: Path, info: ValidationInfo) -> Path:
    """Relative paths start at the configuration file, whose folder the loader passes as context."""
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


def _one_topic(topic: str) -> str:
    if not topic or len(topic) > 500 or topic.startswith("$") or set(topic) & set("+#\0\r\n"):
        raise ValueError("give one MQTT topic of up to 500 characters, without '+', '#' or a leading '$'")
    return topic


def known_time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("unknown time zone; give a name such as Europe/Berlin") from None


TimeZoneName = Annotated[str, AfterValidator(known_time_zone)]
LocalPath = Annotated[Path, AfterValidator(from_config_folder)]
TopicName = Annotated[str, AfterValidator(_one_topic)]


class Section(BaseModel):
    """A part of the configuration. A misspelt key must not pass for a default, so it is an error."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        hide_input_in_errors=True,  # a rejected value may be a password
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:  # a heading with nothing under it
            return {}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                close = difflib.get_close_matches(str(key).lower(), known, n=1)
                fix = f"did you mean '{close[0]}'?" if close else f"the keys here are {', '.join(known)}"
                raise PydanticCustomError("unknown_key", "unknown key; {fix}", {"key": key, "fix": fix})
        return given

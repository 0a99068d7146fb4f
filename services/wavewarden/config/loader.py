"""Reading `wavewarden.yaml`. Every error names the line, the key and the fix."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wavewarden.errors import UsageError
from wavewarden_schemas.config.base import SettingError
from wavewarden_schemas.config.root import Config

MAX_CONFIG_BYTES = 1_000_000
VARIABLE_PREFIX = "WAVEWARDEN_"
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
_FIXES = {
    "missing": "is missing; add it",
    "model_type": "must be a section of `key: value` lines",
    "dict_type": "must be a section of `name: value` lines",
    "list_type": "must be a list, such as [one, two]",
    "string_type": "must be one piece of text; put it in quotes",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number, with no unit",
    "bool_parsing": "must be true or false",
}


class _TextLoader(yaml.SafeLoader):
    """Leaves values as text for the schema to type. YAML would read 0123 as 83, and `on` as true."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0] in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:  # YAML would silently drop the first, and with it a sensor
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' stands twice; keep one", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


KeyPath = tuple[int | str, ...]
"""The keys and list positions that lead to a setting from the top of the file."""


class FieldError(NamedTuple):
    """What is wrong with one setting, for showing beside its field."""

    path: KeyPath
    line: int | None
    fix: str


class ConfigError(UsageError):
    """The configuration is wrong. The message has one line for each of `fields`."""

    def __init__(self, file: Path, fields: list[FieldError]) -> None:
        lines = (
            (f"{file}, line {line}" if line else str(file), ".".join(map(str, path)), fix)
            for path, line, fix in fields
        )
        super().__init__("\n".join(": ".join(filter(None, parts)) for parts in lines))
        self.fields = fields

    @classmethod
    def of(cls, file: Path, fix: str, line: int | None = None) -> "ConfigError":
        return cls(file, [FieldError((), line, fix)])


class FileWatcher:
    """Notices that the file has changed, once whoever writes it has finished."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._taken = self._seen = file_version(path)

    def has_settled_change(self) -> bool:
        """True once for each change, at the second look that finds it."""
        before, self._seen = self._seen, file_version(self._path)
        if self._seen == self._taken or self._seen != before:
            return False
        self._taken = self._seen
        return True


def file_version(path: Path) -> str:
    """Text that changes at each save or chmod. A hash of the content would let a password be guessed."""
    try:
        status = path.stat()
    except OSError:
        return "none"
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_size}"


def load_config(path: Path, environment: Mapping[str, str] = os.environ) -> Config:
    return parse_config(read_text(path), path, environment)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise UsageError(f"{path} is over {MAX_CONFIG_BYTES} bytes", "is it the configuration?")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UsageError(
            f"{path} does not exist", "give --config, or write one with `wavewarden init`"
        ) from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text", "save it as UTF-8") from None


def read_values(text: str, path: Path) -> Any:
    """The file's sections, with every value as the text that was typed."""
    try:
        return yaml.load(text, _TextLoader) or {}
    except yaml.reader.ReaderError:
        raise UsageError(f"{path} is not UTF-8 text", "save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a password
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError.of(path, _syntax_fix(str(error.problem)), line) from None
    except (ValueError, LookupError):  # from an explicit tag, such as !!int
        raise ConfigError.of(path, _syntax_fix("tag")) from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply") from None


def parse_config(text: str, path: Path, environment: Mapping[str, str]) -> Config:
    if len(text.encode()) > MAX_CONFIG_BYTES:
        raise ConfigError.of(path, f"would be over {MAX_CONFIG_BYTES} bytes")
    given, file = read_values(text, path), path.resolve()
    if isinstance(given, dict):
        _overlay(given, environment)
    try:
        return Config.model_validate(given, context={"folder": file.parent, "file": file})
    except ValidationError as error:
        tree = yaml.compose(text, _TextLoader)
        raise ConfigError(path, [_explain(fault, tree) for fault in error.errors()[:20]]) from None


def _syntax_fix(problem: str) -> str:
    if re.search(r"\b(tag|alias|anchor)\b", problem) and "stands twice" not in problem:
        return "put a value that starts with !, * or & in quotes; for !secret, use a WAVEWARDEN_ variable"
    return f"{problem}; indent with spaces" if "'\\t'" in problem else problem


def environment_keys(environment: Mapping[str, str]) -> dict[tuple[str, ...], str]:
    """The settings that variables give: WAVEWARDEN_MQTT__PASSWORD stands for `mqtt.password`, and so on."""
    given = {
        tuple(variable.removeprefix(VARIABLE_PREFIX).lower().split("__")): value
        for variable, value in environment.items()
        if variable.startswith(VARIABLE_PREFIX) and value
    }
    return {keys: value for keys, value in given.items() if len(keys) > 1 or keys[0] in Config.model_fields}


def _overlay(given: dict[str, Any], environment: Mapping[str, str]) -> None:
    for (*sections, last), value in environment_keys(environment).items():
        section = given
        for key in sections:
            name = next((name for name in section if str(name).lower() == key), key)
            section[name] = dict(section[name]) if isinstance(section.get(name), dict) else {}
            section = section[name]
        section[last] = value
        if f"{last}_file" not in (keys[-1] for keys in environment_keys(environment)):
            section.pop(f"{last}_file", None)  # a password from a variable replaces the file's


def _explain(fault: ErrorDetails, tree: yaml.Node | None) -> FieldError:
    keys = [key for key in fault["loc"] if key != "[key]"]
    if fault["type"] == "unknown_key":
        keys.append(fault["ctx"]["key"])
    elif isinstance(error := fault.get("ctx", {}).get("error"), SettingError):
        keys = list(error.path)
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return FieldError(tuple(keys), _line_of(keys, tree), _FIXES.get(fault["type"]) or message)


def _line_of(keys: list[int | str], node: yaml.Node | None) -> int | None:
    line = None
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            name, node = next((pair for pair in node.value if pair[0].value == key), (None, None))
            line = name.start_mark.line + 1 if name else line
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            node = node.value[key]
            line = node.start_mark.line + 1 if node else line
    return line

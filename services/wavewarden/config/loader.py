"""Reading `wavewarden.yaml`. Every error names the line, the key and the fix."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wavewarden.errors import UsageError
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


def load_config(path: Path, environment: Mapping[str, str] = os.environ) -> Config:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise UsageError(f"{path} is over {MAX_CONFIG_BYTES} bytes; is it the configuration?")
        text = path.read_text(encoding="utf-8-sig")
        given = yaml.load(text, _TextLoader) or {}
    except FileNotFoundError:
        raise UsageError(
            f"{path} does not exist; give --config, or write one with `wavewarden init`"
        ) from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (UnicodeError, yaml.reader.ReaderError):
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a password
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}, line {line}: {_syntax_fix(str(error.problem))}") from None
    except (ValueError, LookupError):  # from an explicit tag, such as !!int
        raise UsageError(f"{path}: {_syntax_fix('tag')}") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply") from None
    if isinstance(given, dict):
        _overlay(given, environment)
    try:
        return Config.model_validate(given, context={"folder": path.resolve().parent})
    except ValidationError as error:
        tree = yaml.compose(text, _TextLoader)
        raise UsageError("\n".join(_explain(fault, path, tree) for fault in error.errors()[:20])) from None


def _syntax_fix(problem: str) -> str:
    if re.search(r"\b(tag|alias|anchor)\b", problem) and "stands twice" not in problem:
        return "put a value that starts with !, * or & in quotes; for !secret, use a WAVEWARDEN_ variable"
    return f"{problem}; indent with spaces" if "'\\t'" in problem else problem


def _overlay(given: dict[str, Any], environment: Mapping[str, str]) -> None:
    """Let WAVEWARDEN_MQTT__PASSWORD stand for `mqtt.password`, and so on."""
    for variable, value in environment.items():
        *sections, last = keys = variable.removeprefix(VARIABLE_PREFIX).lower().split("__")
        if variable.startswith(VARIABLE_PREFIX) and value and (sections or keys[0] in Config.model_fields):
            section = given
            for key in sections:
                name = next((name for name in section if str(name).lower() == key), key)
                section[name] = dict(section[name]) if isinstance(section.get(name), dict) else {}
                section = section[name]
            section[last] = value


def _explain(fault: ErrorDetails, path: Path, tree: yaml.Node | None) -> str:
    keys = [key for key in fault["loc"] if key != "[key]"]
    if fault["type"] == "unknown_key":
        keys.append(fault["ctx"]["key"])
    fix = _FIXES.get(fault["type"]) or fault["msg"].removeprefix("Value error, ").replace(
        "Input should", "must"
    )
    line = _line_of(keys, tree)
    parts = (f"{path}, line {line}" if line else str(path), ".".join(map(str, keys)), fix)
    return ": ".join(filter(None, parts))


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

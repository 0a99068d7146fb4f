"""Changing `wavewarden.yaml` for a user, with the comments and the layout that they gave it."""

import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from wavewarden.config.loader import (
    ConfigError,
    KeyPath,
    environment_keys,
    file_version,
    parse_config,
    read_text,
    read_values,
)
from wavewarden.config.round_trip import round_trip_yaml, with_lost_headings
from wavewarden.errors import WavewardenError
from wavewarden.storage.files import write_atomically
from wavewarden_schemas.config.root import Config

SECRET = "\N{BULLET}" * 8
"""Stands for a secret in `values`. Sent back in an edit, it keeps the secret as it is."""

_PLAIN = re.compile(r"\w[\w./-]*")


class Edit(NamedTuple):
    """A new value for one key. None removes the key; a section is merged, and loses the keys left out."""

    path: KeyPath
    value: Any


class StaleVersionError(WavewardenError):
    """Somebody else has saved the file since this editor read it."""


class ConfigDocument:
    """The configuration file as it was when read. A file that does not exist is an empty one."""

    def __init__(self, file: Path, environment: Mapping[str, str] = os.environ) -> None:
        self.file, self._environment = file.resolve(), environment
        self.version = file_version(self.file)
        self._text = read_text(self.file) if self.file.exists() else ""

    @property
    def locked_keys(self) -> list[KeyPath]:
        """The keys that environment variables set, so that the file has no say in them."""
        return [*environment_keys(self._environment)]

    def values(self) -> dict[str, Any]:
        """What the file says, each value as the text that was typed, with `SECRET` for each secret."""
        values: dict[str, Any] = _without_secrets(read_values(self._text, self.file), [_schema()])
        return values

    def preview(self, edits: Iterable[Edit]) -> Config:
        """The configuration that these edits would give. Raises ConfigError, with each field at fault."""
        return parse_config(self._edited(edits), self.file, self._environment)

    def save(self, edits: Iterable[Edit], version: str) -> Config:
        """Write the edits, all or none, if the file still is the `version` that the editor started from."""
        text = self._edited(edits)
        config = parse_config(text, self.file, self._environment)
        try:
            with FileLock(self.file.with_name(f".{self.file.name}.lock"), timeout=5):
                if not version == self.version == file_version(self.file):
                    raise StaleVersionError(
                        "the settings were changed elsewhere meanwhile", "load them again"
                    )
                write_atomically(self.file, text.encode(), keep_access=True)
        except OSError as error:
            raise WavewardenError(f"cannot write {self.file}: {error.strerror or 'it is locked'}") from None
        return config

    def _edited(self, edits: Iterable[Edit]) -> str:
        typed = read_values(self._text, self.file)
        yaml, output = round_trip_yaml(), io.StringIO()
        try:
            tree = yaml.load(self._text)
            if not tree:  # it may still have comments, which the parser drops with an empty document
                output.write("".join(f"{line}\n" for line in self._text.splitlines() if line.startswith("#")))
            for path, value in edits:
                tree = _with(tree, typed, path, value)
            yaml.dump(tree or {}, output)
        except (YAMLError, ValueError):  # its text quotes the line, which may hold a password
            raise ConfigError.of(self.file, "uses YAML that cannot be edited here; edit it by hand") from None
        text = output.getvalue()
        if (commented := with_lost_headings(self._text, text)) != text:
            with suppress(ConfigError):  # after a block of text, a comment may read as a part of it
                return (
                    commented if read_values(commented, self.file) == read_values(text, self.file) else text
                )
        return text


def _with(node: Any, typed: Any, path: KeyPath, value: Any) -> Any:
    """The node with the value at the path. `typed` is the same node as the loader reads it."""
    if not path:
        return _merged(node, typed, value)
    step, rest = path[0], path[1:]
    if isinstance(node, list) and isinstance(step, int):
        key, held = min(step, len(node)), step < len(node)
    else:
        node = node if isinstance(node, dict) else {}
        key = _key(node, step)
        held = key in node
    if value is None and not (held and rest):
        if held:
            del node[key]
        return node
    child = _with(_unshared(node[key]) if held else None, _child(typed, step), rest, value)
    if isinstance(node, list) and not held:
        node.append(child)
    elif not held or child is not node[key]:
        node[key] = child
    return node


def _merged(node: Any, typed: Any, value: Any) -> Any:
    """The value, in as much of the old node as still holds, since comments hang on the nodes."""
    if value == SECRET and typed is None:
        raise WavewardenError("a secret cannot be moved or copied", "enter it again")
    if value == SECRET or (value == typed and node is not None):
        return node
    if isinstance(value, dict):
        return _merged_section(node if isinstance(node, dict) else {}, typed, value)
    if isinstance(value, list) and isinstance(node, list):
        del node[len(value) :]
        for index, child in enumerate(value):
            node = _with(node, typed, (index,), child)
        return node
    if isinstance(value, list):
        items = CommentedSeq(_merged(None, None, child) for child in value)
        if not any(isinstance(child, dict) for child in value):  # a room's corners then take one line
            items.fa.set_flow_style()
        return items
    return _quoted(value)


def _merged_section(node: Any, typed: Any, section: dict[str, Any]) -> Any:
    for key in [key for key in node if str(key) not in section]:
        del node[key]
    for key, child in section.items():
        is_bare_heading = isinstance(typed, dict) and key in typed and typed[key] is None
        if child is not None or not is_bare_heading:  # such as a resident who has only a name
            node = _with(node, typed, (key,), child)
    return node


def _quoted(value: Any) -> Any:
    """The writer and the loader follow different versions of YAML, and agree on quoted text."""
    return (
        DoubleQuotedScalarString(value) if isinstance(value, str) and not _PLAIN.fullmatch(value) else value
    )


def _unshared(node: Any) -> Any:
    """A node with an anchor stands in several places, and an edit is meant for one."""
    if isinstance(node, dict | list) and getattr(getattr(node, "anchor", None), "value", None):
        return dict(node) if isinstance(node, dict) else list(node)
    return node


def _key(node: Mapping[Any, Any], name: int | str) -> Any:
    """YAML reads the name `2` as a number."""
    return next((key for key in node if str(key) == str(name)), _quoted(name))


def _child(typed: Any, step: int | str) -> Any:
    if isinstance(typed, list) and isinstance(step, int):
        return typed[step] if step < len(typed) else None
    return typed.get(step) if isinstance(typed, dict) else None


@cache
def _schema() -> dict[str, Any]:
    return Config.model_json_schema()


def _without_secrets(value: Any, schemas: Sequence[Any]) -> Any:
    """Hide what the schema calls write-only, and what it does not know: that may be a misspelt key."""
    choices = [choice for schema in schemas for choice in _choices(schema)]
    if value is not None and (not choices or any(choice.get("writeOnly") for choice in choices)):
        return SECRET
    if isinstance(value, dict):
        return {
            key: _without_secrets(
                child, [it.get("properties", {}).get(key) or it.get("additionalProperties") for it in choices]
            )
            for key, child in value.items()
        }
    if isinstance(value, list):
        items = [item for it in choices for item in (it.get("items"), *it.get("prefixItems", ()))]
        return [_without_secrets(child, items) for child in value]
    return value


def _choices(schema: Any) -> list[dict[str, Any]]:
    if not isinstance(schema, dict):
        return []
    if "$ref" in schema:
        return _choices(_schema()["$defs"][schema["$ref"].rpartition("/")[2]])
    alternatives = schema.get("anyOf") or schema.get("oneOf")
    return [choice for it in alternatives for choice in _choices(it)] if alternatives else [schema]

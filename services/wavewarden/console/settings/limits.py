"""What the page may not change, whoever uses it: it must not become a way into the machine."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, SecretStr

from wavewarden.config.document import ConfigDocument, Edit
from wavewarden.config.loader import ConfigError, FieldError, KeyPath
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.config.root import Config

FILE_ONLY = ("mqtt", "home_assistant", "data_dir", "console")
"""The sections that can be changed only in the file."""

_FILE_OPTIONS = ("file", "template", "pgp", "attach")  # in the names of Apprise's options that read a file


def preview_within_limits(document: ConfigDocument, edits: Sequence[Edit], running: Config) -> Config:
    """The configuration that the edits would give. Raises ConfigError if the page may not make them."""
    barred = [it.path for it in edits if not it.path or it.path[0] in FILE_ONLY]
    if barred:
        raise ConfigError(
            document.file, [FieldError(it, None, "can be changed only in the file") for it in barred]
        )
    config = document.preview(edits)
    if faults := list(limit_faults(config, running, document.file.parent)):
        raise ConfigError(document.file, faults)
    return config


def limit_faults(config: Config, running: Config, folder: Path) -> Iterator[FieldError]:
    """What the file says already may stay, since whoever wrote that can reach the machine anyway."""
    if running.alarm and not config.alarm:
        yield FieldError(("alarm",), None, "the alarm can be removed only in the file")
    old = set(_places(running))
    for path, place in _places(config):
        if (path, place) in old or path[0] in FILE_ONLY:
            continue
        if isinstance(place, SecretStr):
            yield FieldError(path, None, "a URL that names a file can be set only in the file")
        elif isinstance(place, str) and not os.path.normpath(place).startswith(("/dev/tty", "/dev/serial/")):
            yield FieldError(path, None, "give a serial port under /dev/serial/, or such as /dev/ttyUSB0")
        elif isinstance(place, Path) and not place.resolve().is_relative_to(folder):
            yield FieldError(path, None, "give a file in the folder of wavewarden.yaml")


def _places(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Path | str | SecretStr]]:
    """Every file as a Path, every serial port as text, and every URL that would have a file read."""
    if isinstance(value, Link) and not (source := value.endpoint).transport.listens:
        yield (*path, "source"), source.address if source.transport.live else Path(source.address)
    if isinstance(value, Path) or (isinstance(value, SecretStr) and _reads_a_file(value.get_secret_value())):
        yield path, value
    elif isinstance(value, BaseModel | dict | list):
        children = (
            value
            if isinstance(value, BaseModel)
            else value.items()
            if isinstance(value, dict)
            else enumerate(value)
        )
        for key, child in children:
            yield from _places(child, (*path, key))


def _reads_a_file(url: str) -> bool:
    options = parse_qsl(url.partition("?")[2].replace(";", "&").replace("?", "&"))
    return any(word in key.lower() for key, _ in options for word in _FILE_OPTIONS)

"""The configuration file of a running process, and a copy of what it last applied from it."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from wavewarden.config.loader import environment_keys, parse_config, read_text
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.storage.files import write_atomically
from wavewarden_schemas.config.root import Config

_log = logging.getLogger("settings")


class SettingsFile:
    """Loads the file, and keeps the last good text for a start at which the file cannot be used.

    The copy lies beside the file, since a broken one cannot say where the data folder is. If a
    variable names that folder, as in a container, whose settings are read-only, it lies there.
    """

    def __init__(self, path: Path, environment: Mapping[str, str]) -> None:
        self._path, self._environment = path, environment
        folder = path.resolve().parent / environment_keys(environment).get(("data_dir",), "")
        self._copy, self._text = folder / f".{path.name}.last-good", ""

    @property
    def is_blank(self) -> bool:
        """Whether the file held nothing when it was last loaded, as after a save that failed."""
        return not self._text.strip()

    def load(self) -> Config:
        self._text = read_text(self._path)
        return self._parse(self._text)

    def load_last_good(self) -> Config | None:
        """None also if the file is gone: it was then given wrongly, or deleted in order to start afresh."""
        with suppress(WavewardenError, OSError):
            return self._parse(read_text(self._copy)) if self._path.exists() else None
        return None

    def keep_as_last_good(self) -> None:
        """Copy the text that was last loaded. A folder that cannot be written stops nothing."""
        with suppress(WavewardenError):
            if read_text(self._copy) == self._text:
                return
        try:
            write_atomically(self._copy, self._text.encode())
        except WavewardenError as error:
            _log.info("no copy of the settings is kept, so a broken file will stop a start: %s", error)

    def _parse(self, text: str) -> Config:
        try:
            return parse_config(text, self._path, self._environment)
        except WavewardenError:
            raise
        except Exception as error:  # noqa: BLE001  # no file may stop the alarm; the text may hold a password
            raise UsageError(f"reading {self._path} failed with {type(error).__name__}") from None

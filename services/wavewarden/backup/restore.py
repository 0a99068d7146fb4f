"""Putting a backup in place of an installation's settings and data.

The backup is first unpacked and checked inside the data folder. Services that run from one process
notice it there, stop, and start again on it. What it replaces is kept in `before-restore`.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from wavewarden.alarm_router.storage.paths import database_file, locked
from wavewarden.alarm_router.storage.restore import forget_live_state
from wavewarden.backup.archive import named_models, unpack_backup
from wavewarden.backup.placing import (
    DATA,
    MODELS,
    OFFERED,
    PLACING,
    SETTINGS,
    TAKEN,
    finish_restore,
    give_to_owner_of,
    make_folder,
    take_offer,
)
from wavewarden.config.document import ConfigDocument, Edit
from wavewarden.config.loader import load_config, parse_config, read_text, read_values
from wavewarden.errors import WavewardenError

_OF_THIS_MACHINE = ("mqtt", "home_assistant", "data_dir", "console")
_IN_USE = "the alarm is armed, or runs as several processes; disarm it, or stop them, and restore again"
_NOTICE_SECONDS = 3.0  # for running services to notice the backup and learn that the panel is disarmed
_PLACING_SECONDS = 60.0  # for them to stop and move its files, on a slow memory card


def restore(file: Path, backup: IO[bytes], environment: Mapping[str, str] = os.environ) -> None:
    """Restore to the configuration `file`. If that exists, it keeps the sections about this machine.

    It blocks for a few seconds. The restored panel is disarmed, whatever it was when backed up.
    """
    try:
        with tempfile.TemporaryDirectory() as scratch:
            unpack_backup(backup, unpacked := Path(scratch, "backup"))
            data_dir = _prepare(unpacked, file.resolve(), environment)
            make_folder(data_dir)
            with tempfile.TemporaryDirectory(dir=data_dir, prefix=".restore-") as near:
                offer = Path(shutil.move(unpacked, near))
                give_to_owner_of(data_dir, [offer, *offer.rglob("*")])
                shutil.rmtree(data_dir / OFFERED, ignore_errors=True)  # left by a command that was killed
                offer.touch()
                offer.rename(data_dir / OFFERED)
        _hand_over(file, data_dir)
    except OSError as error:
        raise WavewardenError(f"cannot restore to {error.filename or file}: {error.strerror}") from None


def _prepare(unpacked: Path, file: Path, environment: Mapping[str, str]) -> Path:
    """Fit the unpacked backup to this machine, and return the data folder that it belongs in."""
    settings = unpacked / SETTINGS
    if file.exists():
        here, document = read_values(read_text(file), file), ConfigDocument(settings, environment)
        document.save([Edit((key,), here.get(key)) for key in _OF_THIS_MACHINE], document.version)
    load_config(settings, environment)  # so that an error names the backup, and not this machine's file
    config = parse_config(read_text(settings), file, environment)
    wanted = {
        unpacked / MODELS / it.relative_to(file.parent)
        for it in named_models(config)
        if it.is_relative_to(file.parent)
    }
    for model in list((unpacked / MODELS).rglob("*")):
        if model.is_file() and (model not in wanted or model.suffix != ".json"):
            model.unlink()
    forget_live_state(unpacked / DATA)
    return config.data_dir


def _hand_over(file: Path, data_dir: Path) -> None:
    """Let running services take the backup. If none does, and no router runs, put it in place from here."""
    _wait_while(data_dir, _NOTICE_SECONDS, OFFERED)
    if not take_offer(data_dir):
        if not _wait_while(data_dir, _PLACING_SECONDS, TAKEN, PLACING):
            raise WavewardenError("the services could not put the backup in place", "see their log")
        return
    is_new = not database_file(data_dir).parent.exists()
    try:
        with locked(lock := database_file(data_dir).with_name("router.lock"), _IN_USE):
            give_to_owner_of(data_dir, [lock.parent, lock] if is_new else [])
            finish_restore(file, data_dir)
    except WavewardenError:
        shutil.rmtree(data_dir / TAKEN, ignore_errors=True)
        raise


def _wait_while(data_dir: Path, seconds: float, *names: str) -> bool:
    """Wait for these folders to go, and say whether they have."""
    deadline = time.monotonic() + seconds
    while any((data_dir / name).exists() for name in names):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.05)
    return True

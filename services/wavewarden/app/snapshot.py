"""Consistent copies of the databases for Home Assistant's backups, which do not stop the app.

Supervisor packs the data folder while the databases are being written. So it first has the app take a
snapshot, and after a restore the app puts the snapshot in the databases' place.
"""

import shutil
import sqlite3
from pathlib import Path

from wavewarden.storage.sqlite import copy_database

_FOLDER = "snapshot"
NOT_RESTORED = "not-restored"
"""A file that `config.yaml` keeps out of backups. It tells a leftover snapshot from a restored one."""


def take_snapshot(data: Path) -> None:
    drop_snapshot(data)
    databases = list(data.rglob("*.sqlite"))
    (data / _FOLDER).mkdir(mode=0o700, parents=True)
    (data / NOT_RESTORED).touch()
    for database in databases:
        copy = data / _FOLDER / database.relative_to(data)
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            copy_database(database, copy)
        except sqlite3.DatabaseError:  # a damaged one is backed up as it is, and must not fail the backup
            copy.unlink(missing_ok=True)


def drop_snapshot(data: Path) -> None:
    shutil.rmtree(data / _FOLDER, ignore_errors=True)


def adopt_restored_snapshot(data: Path) -> None:
    """Call it before any database is opened. It is safe to interrupt."""
    if not (data / NOT_RESTORED).exists():
        for copy in list((data / _FOLDER).rglob("*.sqlite")):
            database = data / copy.relative_to(data / _FOLDER)
            database.parent.mkdir(parents=True, exist_ok=True)
            for suffix in ("-wal", "-shm", "-journal"):
                Path(f"{database}{suffix}").unlink(missing_ok=True)
            copy.replace(database)
    drop_snapshot(data)

"""Upgrading and copying SQLite files."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from wavewarden.errors import WavewardenError


def stored_version(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> int:
    """How many of the migrations the file has had. A file from a newer release is refused."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise WavewardenError(f"{path} was written by a newer release of Wavewarden; upgrade")
    return version


def migrate(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> None:
    """Run the SQL scripts that the file has not had, each all or nothing. Script N makes version N."""
    done = stored_version(connection, path, migrations)
    for version, script in enumerate(migrations[done:], done + 1):
        with connection:  # which rolls back what a failed script has begun
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {version}; COMMIT")


def copy_database(source: Path, target: Path) -> None:
    """Make a consistent copy of a database that a service may be writing."""
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)

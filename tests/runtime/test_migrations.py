"""Upgrading an SQLite file."""

import sqlite3
from contextlib import closing

import pytest

from wavewarden.errors import WavewardenError
from wavewarden.storage.sqlite import migrate

FIRST = "CREATE TABLE rooms (name TEXT); INSERT INTO rooms VALUES ('hall')"
SECOND = "ALTER TABLE rooms ADD floor INTEGER DEFAULT 0"


def opened(path, *migrations):
    with closing(sqlite3.connect(path)) as database:
        migrate(database, path, migrations)
        return database.execute("SELECT * FROM rooms").fetchall()


def test_each_migration_runs_once(tmp_path):
    assert opened(tmp_path / "db", FIRST) == [("hall",)]
    assert opened(tmp_path / "db", FIRST, SECOND) == opened(tmp_path / "db", FIRST, SECOND) == [("hall", 0)]


def test_a_migration_that_fails_changes_nothing(tmp_path):
    with pytest.raises(sqlite3.OperationalError):
        opened(tmp_path / "db", FIRST, "DELETE FROM rooms; SELECT nonsense")
    assert opened(tmp_path / "db", FIRST) == [("hall",)]


def test_a_file_of_a_newer_release_is_refused(tmp_path):
    opened(tmp_path / "db", FIRST, SECOND)
    with pytest.raises(WavewardenError, match="newer release"):
        opened(tmp_path / "db", FIRST)

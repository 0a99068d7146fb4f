"""The walks that the service learns from, in SQLite."""

import itertools
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.storage.sqlite import migrate
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording

MAX_HISTORY_EVENTS = 500_000  # limits that bound the memory and time of training
MAX_DRAWINGS = 1000

_CREATE_EVENTS = """
CREATE TABLE IF NOT EXISTS events (
    drawing INTEGER NOT NULL,  -- 0 for what really happened
    time REAL NOT NULL,
    sensor TEXT NOT NULL,
    person TEXT,
    PRIMARY KEY (drawing, time, sensor)
) WITHOUT ROWID"""
_INSERT_EVENT = """
INSERT INTO events VALUES (?, ?, ?, ?)
ON CONFLICT (drawing, time, sensor) DO UPDATE SET person = coalesce(excluded.person, person)
"""


@dataclass(frozen=True)
class WalkHistory:
    """The stored events and drawings. Each call opens the file, so a training process can use it too."""

    folder: Path

    @property
    def exists(self) -> bool:
        return (self.folder / "history.sqlite").exists()

    def add(self, events: Iterable[SensorEvent]) -> None:
        with self._open() as database:
            database.executemany(_INSERT_EVENT, ((0, *event) for event in events))

    def add_drawing(self, events: Iterable[SensorEvent]) -> None:
        with self._open() as database:
            (number,) = database.execute("SELECT coalesce(max(drawing), 0) + 1 FROM events").fetchone()
            database.executemany(_INSERT_EVENT, ((number, *event) for event in events))

    def trim(self, days: int) -> None:
        """Keep the newest days that have events, so that a holiday does not empty the history."""
        with self._open() as database:
            database.execute(
                """DELETE FROM events WHERE drawing = 0 AND time < 86400 * (
                    SELECT DISTINCT CAST(time / 86400 AS INTEGER) FROM events WHERE drawing = 0
                    ORDER BY 1 DESC LIMIT 1 OFFSET ?)""",
                (days - 1,),
            )
            database.execute(
                """DELETE FROM events WHERE drawing = 0 AND time <= (
                    SELECT time FROM events WHERE drawing = 0 ORDER BY time DESC LIMIT 1 OFFSET ?)""",
                (MAX_HISTORY_EVENTS,),
            )
            database.execute(
                "DELETE FROM events WHERE drawing BETWEEN 1 AND (SELECT max(drawing) FROM events) - ?",
                (MAX_DRAWINGS,),
            )

    def people(self) -> list[str]:
        with self._open() as database:
            return [name for (name,) in database.execute("SELECT DISTINCT person FROM events") if name]

    def forget(self, person: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM events WHERE person = ?", (person,))

    def read(self) -> tuple[list[SensorEvent], list[WalkRecording]]:
        """What really happened, and the drawings."""
        with self._open() as database:
            rows = database.execute("SELECT * FROM events ORDER BY drawing, time")
            groups = itertools.groupby(rows, lambda row: row[0])
            found = {number: [SensorEvent(*row[1:]) for row in group] for number, group in groups}
        return found.pop(0, []), [WalkRecording(events, drawn=True) for events in found.values()]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / "history.sqlite"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            with closing(sqlite3.connect(path)) as database, database:
                migrate(database, path, [_CREATE_EVENTS])
                database.execute("PRAGMA secure_delete = ON")  # a forgotten person's walks must be gone
                yield database
        except (OSError, sqlite3.Error) as error:
            raise WavewardenError(f"cannot use {path}: {error}") from None

"""The router's SQLite file: the panel, its sensors' last states, incidents and unsent notifications."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from wavewarden.errors import UsageError, WavewardenError
from wavewarden.storage.sqlite import migrate, stored_version
from wavewarden_schemas.messages.alarm import Incident

Table = Literal["panel", "sensors", "incidents", "letters"]
Changes = Mapping[tuple[Table, str], str | None]  # JSON by table and key; None deletes the row
NOTIFICATIONS: Table = "letters"
RECENT_INCIDENTS = 10  # as many as `alarm/incidents` shows

_IS_ALARM = "json_extract(json, '$.outcome') != 'entry'"
_IS_OPEN = "json_extract(json, '$.ended') IS NULL"
# Homecomings go first, so that they never push an alarm out. The latest stay whatever they are.
_PRUNE = f"""DELETE FROM incidents WHERE rowid IN (SELECT rowid FROM incidents INDEXED BY incident_ranks
    ORDER BY rowid > (SELECT max(rowid) FROM incidents) - ? OR {_IS_OPEN} DESC, {_IS_ALARM} DESC, rowid DESC
    LIMIT -1 OFFSET ?)"""
_CREATE_TABLE = "CREATE TABLE IF NOT EXISTS {} (key TEXT PRIMARY KEY, json TEXT NOT NULL)"
_MIGRATIONS = (
    ";".join(map(_CREATE_TABLE.format, ("panel", "sensors", "incidents", "letters"))),
    # The panel becomes the main area's, and what areas share moves out of it.
    """UPDATE panel SET json = json_object('now', json_extract(json, '$.now'), 'state', json_object(
        'areas', json_object('main', json_remove(json_extract(json, '$.panel'), '$.lockout', '$.damage')),
        'lockout', json_extract(json, '$.panel.lockout'), 'damage', json_extract(json, '$.panel.damage')))""",
    # So that pruning, which comes with each alarm, reads no incident.
    f"CREATE INDEX incident_ranks ON incidents ({_IS_OPEN}, {_IS_ALARM})",
)


class Database:
    """An open database. Each table holds JSON documents by key, in the order of their first writing."""

    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        self._connection = connection = sqlite3.connect(path, timeout=0.05)
        try:
            stored_version(connection, path, _MIGRATIONS)
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise ValueError("its pages do not add up")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA cache_size = -256")
            migrate(connection, path, _MIGRATIONS)
        except BaseException:
            connection.close()
            raise

    def read(self, table: Table, newest: int = -1) -> dict[str, str]:
        """Oldest first."""
        query = f"SELECT key, json FROM {table} ORDER BY rowid DESC LIMIT ?"
        return dict(reversed(self._connection.execute(query, (newest,)).fetchall()))

    def write(self, changes: Changes, keep_incidents: int, *, durable: bool) -> None:
        """All or nothing. Every write survives a crash, and a durable one a power cut too."""
        connection = self._connection
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        with connection:
            for (table, key), json in changes.items():
                if json is None:
                    connection.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
                else:
                    or_update = "ON CONFLICT DO UPDATE SET json = excluded.json"
                    connection.execute(f"INSERT INTO {table} VALUES (?, ?) {or_update}", (key, json))
            if any(table == "incidents" for table, _ in changes):
                connection.execute(_PRUNE, (RECENT_INCIDENTS, keep_incidents))

    def incident(self, key: str) -> str | None:
        """The one incident whose id starts with `key`."""
        query = "SELECT json FROM incidents WHERE key >= ?1 AND key <= ?1 || char(1114111) LIMIT 2"
        rows = self._connection.execute(query, (key,)).fetchall()
        return rows[0][0] if len(rows) == 1 else None

    def incidents(self, before: str | None, *, alarms_only: bool, limit: int) -> list[str]:
        """Newest first, from the one before the incident with this id."""
        older = "(?1 IS NULL OR rowid < (SELECT rowid FROM incidents WHERE key = ?1))"
        wanted = f"{older} AND (NOT ?2 OR {_IS_ALARM})"
        query = f"SELECT json FROM incidents WHERE {wanted} ORDER BY rowid DESC LIMIT ?3"
        return [json for (json,) in self._connection.execute(query, (before, alarms_only, limit))]

    def open_incidents(self) -> dict[str, str]:
        return dict(
            self._connection.execute(f"SELECT key, json FROM incidents WHERE {_IS_OPEN} ORDER BY rowid")
        )

    def close(self) -> None:
        self._connection.close()


@contextmanager
def scratch_copy(path: Path) -> Iterator[Database]:
    """The database in a folder that cannot be written, where SQLite can neither read its log nor migrate."""
    with tempfile.TemporaryDirectory() as folder:
        for file in (path, Path(f"{path}-wal")):
            if file == path or file.exists():
                shutil.copyfile(file, Path(folder, file.name))
        with closing(Database(Path(folder, path.name))) as database:
            yield database


def is_damage(error: Exception) -> bool:
    """Whether the file's content is at fault, and not the disk."""
    code = getattr(error, "sqlite_errorcode", None)
    if code is None:  # what it holds is not text, or not ours
        return not isinstance(error, OSError)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def read_incidents(path: Path, limit: int, id_prefix: str = "") -> Iterable[Incident]:
    """Newest first. Safe beside a running router."""
    query = "SELECT json FROM incidents WHERE substr(key, 1, ?) = ? ORDER BY rowid DESC LIMIT ?"
    try:
        if not path.exists():
            return
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            stored_version(connection, path, _MIGRATIONS)
            for (json,) in connection.execute(query, (len(id_prefix), id_prefix, limit)):
                yield Incident.model_validate_json(json)
    except (sqlite3.Error, PermissionError, ValueError) as error:
        raise WavewardenError(f"cannot read the incidents in {path}: {str(error).splitlines()[0]}") from None


def find_incidents(path: Path, wanted: str, limit: int) -> Iterable[Incident]:
    """The incident whose id starts with `wanted`, the latest for `last`, or with no word the newest."""
    if wanted in ("", "last"):
        return read_incidents(path, 1 if wanted else limit)
    if len(found := list(read_incidents(path, 2, wanted.lower()))) != 1:
        raise UsageError(f"{'several' if found else 'no'} incidents have an id that starts with {wanted}")
    return found

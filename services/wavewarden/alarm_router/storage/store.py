"""What the router remembers across restarts, also when the disk is full or the database damaged."""

import math
import sqlite3
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from wavewarden.alarm_router.core.engine import Restored
from wavewarden.alarm_router.core.state import MAIN_AREA, EngineState, PanelState, armed_in
from wavewarden.alarm_router.outputs.notifications import Notification
from wavewarden.alarm_router.storage.database import (
    NOTIFICATIONS,
    RECENT_INCIDENTS,
    Database,
    Table,
    is_damage,
)
from wavewarden.alarm_router.storage.paths import database_file, mode_file
from wavewarden.errors import WavewardenError
from wavewarden.sensors.state import SensorState
from wavewarden.storage.files import StoredModel, write_atomically
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident, Mode

_FAILURES = (sqlite3.Error, OSError, ValueError)
_DISARMED = "disarmed"
_MODES: dict[str | None, Mode | None] = {_DISARMED: None, **{mode: mode for mode in Mode}}
_CHECKPOINT_SECONDS = 0.9  # just under the period of housekeeping, so a running delay is saved each time


class _Snapshot(StoredModel):
    state: EngineState
    now: float


class _Sensor(StoredModel):
    wiring: str
    state: SensorState


class AlarmStore:
    """Holds the stored data in memory and mirrors it to disk, so a failing disk stops only arming."""

    def __init__(self, config: Config) -> None:
        self.sensors: dict[str, SensorState] = {}
        self.notifications: dict[str, Notification] = {}
        self.incidents: dict[str, Incident] = {}
        """The latest, oldest first."""
        self.failure: str | None = None
        """Why the last attempt to save failed."""
        self._path, self._mode_path = database_file(config.data_dir), mode_file(config.data_dir)
        self._settings = config.alarm or Alarm()
        self._wiring = {name: sensor.wiring for name, sensor in config.sensors.items()}
        self._saved: EngineState | None = None
        self._saved_at = -math.inf
        self._database: Database | None = None
        self._unsaved: dict[tuple[Table, str], str | None] = {}
        self._mode_on_disk: str | None = None
        self._is_new = not self._path.exists() or not self._path.stat().st_size

    def load(self, now: float) -> Restored:
        """The engine as it was left, with what remained of its delays."""
        state = self._load_state(now)
        still_open = (incident for incident in reversed(self.incidents.values()) if incident.ended is None)
        return Restored(state, self.sensors, next(still_open, None))

    def stage_sensor(self, name: str, state: SensorState) -> None:
        state = replace(state, unavailable="")  # availability is told anew at each start
        if state != self.sensors.get(name):
            self.sensors[name] = state
            self._unsaved["sensors", name] = _Sensor(wiring=self._wiring[name], state=state).model_dump_json()

    def stage_notification(self, key: str, notification: Notification) -> None:
        self.notifications[key] = notification
        self._unsaved[NOTIFICATIONS, key] = notification.model_dump_json()

    def remove_notification(self, key: str) -> None:
        self.notifications.pop(key, None)
        self._unsaved[NOTIFICATIONS, key] = None

    def stage_incidents(self, incidents: list[Incident]) -> None:
        for incident in incidents:
            self._unsaved["incidents", incident.id] = incident.model_dump_json()
            self.incidents[incident.id] = incident
        self.incidents = dict(list(self.incidents.items())[-RECENT_INCIDENTS:])

    def find_incident(self, key: str | None) -> Incident | None:
        """The incident with this id, or with None the latest alarm."""
        if key is None:
            return next(iter(self.list_incidents(None, alarms_only=True, limit=1)), None)
        with suppress(*_FAILURES):
            if key not in self.incidents and self._database and (json := self._database.incident(key)):
                return Incident.model_validate_json(json)
        return self.incidents.get(key)

    def list_incidents(self, before: str | None, *, alarms_only: bool, limit: int) -> list[Incident]:
        """Newest first. With a failing disk, only the latest are known."""
        with suppress(*_FAILURES):
            if self._database and not self.failure:
                rows = self._database.incidents(before, alarms_only=alarms_only, limit=limit)
                return [Incident.model_validate_json(json) for json in rows]
        older = list(takewhile(lambda it: it.id != before, self.incidents.values()))
        return [it for it in reversed(older) if not alarms_only or it.outcome != "entry"][:limit]

    def save_if_due(self, state: EngineState, now: float) -> None:
        """Save what has changed, and each second what remains of a running delay."""
        changed = state != self._saved or any(table == NOTIFICATIONS for table, _ in self._unsaved)
        overdue = now - self._saved_at >= _CHECKPOINT_SECONDS
        if self.failure:
            due = overdue or state != self._saved
        else:
            running = state.lockout.remaining(now) > 0 or any(it.deadline for it in state.areas.values())
            due = changed or bool(self._unsaved) or (running and overdue)
        if due:  # flushing for every footstep would wear out a memory card
            self.save(state, now, durable=changed)

    def save(self, state: EngineState, now: float, *, durable: bool) -> bool:
        """Write the state and all that was staged. After a failure, the next call tries it all again."""
        self._unsaved["panel", "panel"] = _Snapshot(state=state, now=now).model_dump_json()
        self._saved, self._saved_at = state.model_copy(deep=True), now
        try:
            self._database = self._database or Database(self._path)
            self._database.write(self._unsaved, self._settings.keep_incidents, durable=durable)
            self._unsaved = {}
            self._write_mode(_mode_word(state))
        except _FAILURES as error:
            self.failure = self._quarantine(error)
            if is_damage(error):
                state.data_loss = f"{self.failure}; older incidents are lost"
        except WavewardenError as error:
            self.failure = str(error)
        else:
            self.failure = None
        return self.failure is None

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _load_state(self, now: float) -> EngineState:
        self._mode_on_disk = self._read_mode()
        try:
            self._database = database = Database(self._path)
            self._read(database)
            if saved := database.read("panel").get("panel"):
                snapshot = _Snapshot.model_validate_json(saved)
                snapshot.state.shift(now - snapshot.now)
                # SQLite drops a damaged log without a word, and with it the latest changes.
                if self._mode_on_disk in _MODES and self._mode_on_disk != _mode_word(snapshot.state):
                    return self._recover("the database had lost its latest changes")
                return snapshot.state
        except _FAILURES as error:
            return self._recover(self._quarantine(error))
        return EngineState() if self._mode_on_disk is None else self._recover("the database was missing")

    def _read(self, database: Database) -> None:
        """Leaves out what the configuration no longer has."""
        for name, json in database.read("sensors").items():
            if (sensor := _Sensor.model_validate_json(json)).wiring == self._wiring.get(name):
                self.sensors[name] = sensor.state
            else:
                self._unsaved["sensors", name] = None
        for key, json in database.read(NOTIFICATIONS).items():
            self.notifications[key] = Notification.model_validate_json(json)
            if self.notifications[key].recipient not in self._settings.notify:
                self.remove_notification(key)
        for key, json in database.read("incidents", RECENT_INCIDENTS).items():
            self.incidents[key] = Incident.model_validate_json(json)

    def _read_mode(self) -> str | None:
        try:
            return self._mode_path.read_text(errors="replace").strip()
        except FileNotFoundError:
            return None
        except OSError:
            return ""

    def _write_mode(self, mode: str) -> None:
        if mode != self._mode_on_disk:
            write_atomically(self._mode_path, f"{mode}\n".encode())
            self._mode_on_disk = mode

    def _quarantine(self, error: Exception) -> str:
        """Set a damaged file aside, so that the next save starts a new one, and say what is wrong."""
        if not is_damage(error):
            return f"cannot use {self._path}: {getattr(error, 'strerror', None) or error}"
        self.close()
        for ending in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._path}{ending}").replace(f"{self._path}.damaged{ending}")
        self._stage_everything()
        return f"the database was damaged, and is set aside as {self._path}.damaged"

    def _stage_everything(self) -> None:
        sensors, self.sensors = self.sensors, {}
        for key, state in sensors.items():
            self.stage_sensor(key, state)
        for key, notification in list(self.notifications.items()):
            self.stage_notification(key, notification)
        self.stage_incidents(list(self.incidents.values()))

    def _recover(self, loss: str) -> EngineState:
        """With no record at all, `home` watches the doors and cannot take residents for intruders."""
        word = _DISARMED if self._is_new and self._mode_on_disk is None else self._mode_on_disk
        mode = _MODES.get(word, Mode.HOME)
        why = "as it last was" if word in _MODES else "because its last state is unknown"
        detail = f"{loss}. The panel is {armed_in(mode)}, {why}. Disarm it to clear this message"
        return EngineState(areas={MAIN_AREA: PanelState(state=armed_in(mode), mode=mode)}, data_loss=detail)


def _mode_word(state: EngineState) -> str:
    return state.areas[MAIN_AREA].mode or _DISARMED

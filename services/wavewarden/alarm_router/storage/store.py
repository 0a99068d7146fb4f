"""What the router remembers across restarts, also when the disk is full or the database damaged."""

import math
import os
import sqlite3
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from wavewarden.alarm_router.core import protection_gaps
from wavewarden.alarm_router.core.engine import Restored
from wavewarden.alarm_router.core.state import MAIN_AREA, EngineState, PanelState, armed_in
from wavewarden.alarm_router.outputs.notification_text import Notification
from wavewarden.alarm_router.storage.database import (
    NOTIFICATIONS,
    RECENT_INCIDENTS,
    Database,
    Table,
    is_damage,
    scratch_copy,
)
from wavewarden.alarm_router.storage.modes import Modes, encode_modes, modes_of, read_modes
from wavewarden.alarm_router.storage.paths import database_file, mode_file
from wavewarden.alarm_router.storage.records import RouterRecord, Snapshot, StoredSensor
from wavewarden.errors import WavewardenError
from wavewarden.sensors.state import SensorState, Unverified
from wavewarden.storage.files import write_atomically
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident, Mode
from wavewarden_schemas.messages.service import Problem

_FAILURES = (sqlite3.Error, OSError, ValueError)
_CHECKPOINT_SECONDS = 0.9  # just under the period of housekeeping, so a running delay is saved each time
_FLUSH_SECONDS = 0.2  # ample for an alarm to be published and its sirens to be told
_BOOT_SECONDS = 30.0  # a router that is back sooner has crashed alone, since no machine boots so fast
_ALIVE_SECONDS = 60.0  # how closely the start of a power cut is known; more writes would wear a memory card


class AlarmStore:
    """Holds the stored data in memory and mirrors it to disk, so a failing disk stops only arming."""

    def __init__(self, config: Config, epoch: float = 0) -> None:
        self.epoch = epoch
        """Unix time at the steady clock's zero."""
        self.record = RouterRecord()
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
        self._saved_at, self._flush_at = -math.inf, math.inf
        self._database: Database | None = None
        self._unsaved: dict[tuple[Table, str], str | None] = {}
        self._modes_on_disk: Modes | None = None
        self._found: Snapshot | None = None
        self._protection = protection_gaps.fingerprints(config)
        self._is_new = not os.path.exists(self._path) or not self._path.stat().st_size  # noqa: PTH110  # never raises

    def load(self, now: float) -> Restored:
        """The engine as it was left, with what remained of its delays. No sensor's state is verified."""
        state = self._load_state(now)
        since = self._found.time if self._found else None
        sensors = {name: it.doubted(Unverified.GAP, since) for name, it in self.sensors.items()}
        unix = self.epoch + now
        if self._found and since and not self._found.stopped and not 0 <= unix - since < _BOOT_SECONDS:
            # A power cut stops the sensors' bridges too, and they may have been back before us.
            sensors = {name: replace(it, cached_since=unix) for name, it in sensors.items()}
        return Restored(state, sensors, [it for it in self.incidents.values() if it.ended is None])

    def losses(self, state: EngineState, now: float, *, reloaded: bool) -> dict[str, str]:
        """What an armed house has lost since the last router stopped, in words, by its event's reason."""
        found, lost = self._found, {}
        if not any(modes_of(state).values()):
            return {}
        if not reloaded:
            seconds = self.epoch + now - found.time if found and found.time else None
            planned = bool(found and (found.stopped or found.time is None))
            lost[protection_gaps.INTERRUPTED] = protection_gaps.describe_restart(seconds, planned=planned)
        if changes := protection_gaps.describe_changes(self.record.protection, self._protection):
            lost[protection_gaps.PROTECTION_CHANGED] = changes
        return lost

    def note_protection(self) -> None:
        """Take the present settings as those that users know of."""
        self.update_record(protection=self._protection)

    def problem(self, state: EngineState) -> Problem | None:
        code, cause = ("save_failed", self.failure) if self.failure else ("data_loss", state.data_loss)
        return Problem(subject="storage", code=code, cause=cause[:1000]) if cause else None

    def update_record(self, **fields: object) -> None:
        if any(getattr(self.record, name) != value for name, value in fields.items()):
            self.record = self.record.model_copy(update=fields)
            self._unsaved["panel", "router"] = self.record.model_dump_json()

    def stage_sensor(self, name: str, state: SensorState) -> None:
        state = replace(state, unavailable="")  # availability is told anew at each start
        if state != self.sensors.get(name):
            self.sensors[name] = state
            self._unsaved["sensors", name] = StoredSensor(
                wiring=self._wiring[name], state=state
            ).model_dump_json()

    def stage_notification(self, key: str, notification: Notification) -> None:
        self.notifications[key] = notification
        self._unsaved[NOTIFICATIONS, key] = notification.model_dump_json()

    def remove_notification(self, key: str) -> None:
        self.notifications.pop(key, None)
        self._unsaved[NOTIFICATIONS, key] = None

    def stage_incidents(self, incidents: list[Incident]) -> None:
        for incident in incidents:
            self._unsaved["incidents", incident.id] = incident.model_dump_json()
            # An old one is staged when it is marked as a false alarm, and must not pass for the latest.
            if incident.id in self.incidents or not self._is_stored(incident.id):
                self.incidents[incident.id] = incident
        if incidents:
            self._keep_recent_incidents()

    def find_incident(self, key: str | None) -> Incident | None:
        """The incident whose id starts with `key`, or with None the latest alarm."""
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
            unseen = now - self._saved_at >= _ALIVE_SECONDS and any(modes_of(state).values())
            due = changed or bool(self._unsaved) or (running and overdue) or unseen
        # An alarm must not wait for the disk. It survives a crash at once, and a power cut a moment later.
        urgent = any(it.alert for it in state.areas.values()) and modes_of(state) == self._modes_on_disk
        if changed and urgent:
            self._flush_at = min(self._flush_at, now + _FLUSH_SECONDS)
        if due or now >= self._flush_at:  # flushing for every footstep would wear out a memory card
            self.save(state, now, durable=(changed and not urgent) or now >= self._flush_at)

    def save(self, state: EngineState, now: float, *, durable: bool, stopped: bool = False) -> bool:
        """Write the state and all that was staged. After a failure, the next call tries it all again."""
        snapshot = Snapshot(state=state, now=now, time=round(self.epoch + now, 3), stopped=stopped)
        self._unsaved["panel", "panel"] = snapshot.model_dump_json()
        self._saved, self._saved_at = state.model_copy(deep=True), now
        self._flush_at = math.inf if durable else self._flush_at
        try:
            self._database = self._database or Database(self._path)
            self._database.write(self._unsaved, self._settings.keep_incidents, durable=durable)
            self._unsaved = {}
            self._write_modes(modes_of(state))
        except _FAILURES as error:
            self.failure = self._quarantine(error)
            if is_damage(error):
                state.data_loss = f"{self.failure}; older incidents are lost"
        except WavewardenError as error:
            self.failure = str(error)
        else:
            self.failure = None
        return self.failure is None

    def save_at_stop(self, state: EngineState, now: float) -> None:
        self.save(state, now, durable=False, stopped=True)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _load_state(self, now: float) -> EngineState:
        self._modes_on_disk = read_modes(self._mode_path)
        try:
            self._open_and_read()
        except _FAILURES as error:
            self._found = None
            return self._recover(self._quarantine(error))
        if self._found is None:
            return EngineState() if self._modes_on_disk is None else self._recover("the database was missing")
        state = self._found.state
        state.shift(now - self._found.now)
        # SQLite drops a damaged log without a word, and with it the latest changes.
        if self._modes_on_disk and self._modes_on_disk != modes_of(state):
            self._found = None
            return self._recover("the database had lost its latest changes")
        return state

    def _open_and_read(self) -> None:
        try:
            self._database = Database(self._path)
        except _FAILURES as error:
            if is_damage(error):
                raise
            if not self._is_new:
                with scratch_copy(self._path) as database:
                    self._read(database)
        else:
            self._read(self._database)

    def _read(self, database: Database) -> None:
        """Leaves out what the configuration no longer has."""
        for name, json in database.read("sensors").items():
            if (sensor := StoredSensor.model_validate_json(json)).wiring == self._wiring.get(name):
                self.sensors[name] = sensor.state
            else:
                self._unsaved["sensors", name] = None
        for key, json in database.read(NOTIFICATIONS).items():
            self.notifications[key] = Notification.model_validate_json(json)
            if self.notifications[key].recipient not in self._settings.notify:
                self.remove_notification(key)
        for key, json in (database.open_incidents() | database.read("incidents", RECENT_INCIDENTS)).items():
            self.incidents[key] = Incident.model_validate_json(json)
        self._keep_recent_incidents()
        rows = database.read("panel")
        self.record = RouterRecord.model_validate_json(rows.get("router", "{}"))
        self._found = Snapshot.model_validate_json(rows["panel"]) if "panel" in rows else None

    def _is_stored(self, key: str) -> bool:
        return self.find_incident(key) is not None

    def _keep_recent_incidents(self) -> None:
        by_age = list(self.incidents.values())
        older, recent = by_age[:-RECENT_INCIDENTS], by_age[-RECENT_INCIDENTS:]
        self.incidents = {it.id: it for it in (*(it for it in older if it.ended is None), *recent)}

    def _write_modes(self, modes: Modes) -> None:
        if modes != self._modes_on_disk:
            write_atomically(self._mode_path, encode_modes(modes))
            self._modes_on_disk = modes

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
        self._unsaved["panel", "router"] = self.record.model_dump_json()

    def _recover(self, loss: str) -> EngineState:
        """With no record at all, `home` watches the doors and cannot take residents for intruders."""
        never_ran = self._is_new and self._modes_on_disk is None
        modes: Modes = self._modes_on_disk or {MAIN_AREA: None if never_ran else Mode.HOME}
        why = "as it last was" if self._modes_on_disk or never_ran else "because its last state is unknown"
        states = " and ".join(dict.fromkeys(map(armed_in, modes.values())))
        detail = f"{loss}. The panel is {states}, {why}. Disarm it to clear this message"
        areas = {name: PanelState(state=armed_in(mode), mode=mode) for name, mode in modes.items()}
        return EngineState(areas=areas, data_loss=detail)

"""Making a restored copy of the router's data fit to start from."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from wavewarden.alarm_router.core.state import Lockout, PanelState
from wavewarden.alarm_router.storage.database import NOTIFICATIONS, Database, Table
from wavewarden.alarm_router.storage.paths import database_file, mode_file
from wavewarden.alarm_router.storage.records import RouterRecord, Snapshot
from wavewarden.errors import WavewardenError


def forget_live_state(data_dir: Path) -> None:
    """Leave the panel disarmed, with no unsent notification and no sensor's state. No router may be running.

    The incidents stay, and so does what was learnt, such as which sources are suspect.
    """
    path = database_file(data_dir)
    try:
        mode_file(data_dir).unlink(missing_ok=True)
        if path.exists():
            with closing(Database(path)) as database:
                database.write(_forgetting(database), sys.maxsize, durable=True)
    except (sqlite3.Error, OSError, ValueError) as error:
        raise WavewardenError(f"cannot reset the panel in {path}: {str(error).splitlines()[0]}") from None


def _forgetting(database: Database) -> dict[tuple[Table, str], str | None]:
    live: tuple[Table, ...] = ("sensors", NOTIFICATIONS)
    changes: dict[tuple[Table, str], str | None] = {
        (it, key): None for it in live for key in database.read(it)
    }
    rows = database.read("panel")
    if "panel" in rows:
        snapshot = Snapshot.model_validate_json(rows["panel"])
        state = snapshot.state
        state.areas, state.lockout, state.data_loss = {it: PanelState() for it in state.areas}, Lockout(), ""
        changes["panel", "panel"] = snapshot.model_dump_json()
    if "router" in rows:
        devices = RouterRecord.model_validate_json(rows["router"]).devices
        changes["panel", "router"] = RouterRecord(devices=devices).model_dump_json()
    return changes

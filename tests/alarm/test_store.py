"""What the router keeps on disk."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.alarm.rig import configuration
from wavewarden.alarm_router.core.state import Alert, EngineState, PanelState
from wavewarden.alarm_router.storage.database import Database, read_incidents
from wavewarden.alarm_router.storage.paths import database_file
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.errors import WavewardenError
from wavewarden.sensors.state import SensorState
from wavewarden_schemas.messages.alarm import Incident


@pytest.fixture
def config(tmp_path):
    database_file(tmp_path).parent.mkdir()
    return configuration(keep_incidents=10).model_copy(update={"data_dir": tmp_path})


def opened(config):
    store = AlarmStore(config)
    store.load(0)
    return closing(store)


def test_only_the_latest_incidents_are_kept(config):
    with opened(config) as store:
        for number in range(25):
            store.stage_incidents([Incident(started=number, ended=number, cause="door opened")])
            assert store.save(EngineState(), 0, durable=False)
    kept = read_incidents(database_file(config.data_dir), 100)
    assert [incident.started for incident in kept] == list(range(24, 14, -1))


def test_homecomings_never_push_an_alarm_out_and_pages_follow_each_other(config):
    config = config.model_copy(update={"alarm": config.alarm.model_copy(update={"keep_incidents": 15})})
    with opened(config) as store:
        for number in range(40):
            outcome = "confirmed" if number < 3 else "entry"
            store.stage_incidents([Incident(started=number, ended=number, cause="door", outcome=outcome)])
            assert store.save(EngineState(), 0, durable=False)
        first = store.list_incidents(None, alarms_only=False, limit=10)
        second = store.list_incidents(first[-1].id, alarms_only=False, limit=10)
        assert [it.started for it in first + second] == [*range(39, 27, -1), 2, 1, 0]
        alarm = store.find_incident(None)
        assert (alarm.started, store.find_incident(alarm.id[:8])) == (2, alarm)
        store.stage_incidents([alarm.model_copy(update={"false_alarm": "ann"})])
        assert alarm.id not in store.incidents


def test_an_alarm_is_written_at_once_and_flushed_a_moment_later(config, monkeypatch):
    flushed, write = [], Database.write
    monkeypatch.setattr(
        Database, "write", lambda *it, durable: flushed.append(durable) or write(*it, durable=durable)
    )
    state = EngineState(areas={"main": PanelState(state="armed_away", mode="away")})
    with opened(config) as store:
        store.save_if_due(state, 0)
        state.areas["main"].alert = Alert(cause="door opened")
        for now in (1, 1.01, 2, 3):
            store.save_if_due(state, now)
    assert flushed == [True, False, True]


def test_a_sensors_state_is_forgotten_when_it_is_wired_anew(config):
    with opened(config) as store:
        store.stage_sensor("door", SensorState(active=False, unavailable="offline"))
        store.stage_sensor("window", SensorState(active=False))
        store.save_if_due(EngineState(), 0)
    config.sensors["window"] = config.sensors["window"].model_copy(update={"topic": "elsewhere"})
    with opened(config) as store:
        assert store.sensors == {"door": SensorState(active=False)}


def test_a_newer_releases_database_is_left_alone(config):
    with closing(sqlite3.connect(database_file(config.data_dir))) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(WavewardenError, match="newer release"):
        opened(config)


def test_a_version_1_database_opens_with_its_alarm_delay_and_lockout(config):
    alert = {"cause": "door opened", "confirmation": "door opened", "loud": True, "sources": ["sensor:door"]}
    panel = {"state": "pending", "mode": "away", "deadline": 112.5, "user": "ann", "alert": alert}
    panel |= {"bypassed": ["sensor:window"], "prolonged": True, "damage": "some was lost"}
    panel["lockout"] = {"wrong": 5, "last_wrong": 99.0, "until": 129.0}
    incident = Incident(started=1, cause="door opened")
    with closing(sqlite3.connect(database_file(config.data_dir))) as connection, connection:
        for table in ("panel", "sensors", "incidents", "letters"):
            connection.execute(f"CREATE TABLE {table} (key TEXT PRIMARY KEY, json TEXT NOT NULL)")
        connection.execute("PRAGMA user_version = 1")
        connection.execute(
            "INSERT INTO panel VALUES ('panel', ?)", [json.dumps({"panel": panel, "now": 100.0})]
        )
        connection.execute("INSERT INTO incidents VALUES (?, ?)", [incident.id, incident.model_dump_json()])
    assert list(read_incidents(database_file(config.data_dir), 5)) == [incident]
    for _ in ("migrated", "as saved afterwards"):
        with closing(AlarmStore(config)) as store:
            state, _, still_open = store.load(0)
            assert store.save(state, 0, durable=False)
        main = state.areas["main"]
        assert (main.state, main.mode, main.deadline, main.user) == ("pending", "away", 12.5, "ann")
        assert (main.alert.sounds_siren, main.prolonged, main.bypassed[0].name) == (True, True, "window")
        assert (state.lockout.wrong, state.lockout.remaining(0), state.data_loss) == (5, 29, "some was lost")
        assert still_open == [incident]

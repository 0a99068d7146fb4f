"""What the router keeps on disk."""

import sqlite3
from contextlib import closing

import pytest

from tests.alarm.rig import configuration
from wavewarden.alarm_router.core.state import PanelState
from wavewarden.alarm_router.storage.database import read_incidents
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
    memory = AlarmStore(config, config.alarm)
    memory.load(0)
    return closing(memory)


def test_only_the_latest_incidents_are_kept(config):
    with opened(config) as memory:
        for number in range(25):
            memory.note_incidents([Incident(started=number, cause="door opened")])
            assert memory.save(PanelState(), 0, durable=False)
    kept = read_incidents(database_file(config.data_dir), 100)
    assert [incident.started for incident in kept] == list(range(24, 14, -1))


def test_a_sensors_state_is_forgotten_when_it_is_wired_anew(config):
    with opened(config) as memory:
        memory.note_sensor("door", SensorState(active=False, unavailable="offline"))
        memory.note_sensor("window", SensorState(active=False))
        memory.keep_up(PanelState(), 0)
    config.sensors["window"] = config.sensors["window"].model_copy(update={"topic": "elsewhere"})
    with opened(config) as memory:
        assert memory.sensors == {"door": SensorState(active=False)}


def test_a_newer_releases_database_is_left_alone(config):
    with closing(sqlite3.connect(database_file(config.data_dir))) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(WavewardenError, match="newer release"):
        opened(config)

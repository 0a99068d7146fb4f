"""Users' logs of sensor states, Home Assistant's history download, and lists of armed periods."""

from collections.abc import Iterator
from pathlib import Path

from wavewarden.offline.replay.history import LoggedState, Names, Period
from wavewarden.offline.replay.player import LOGGED_STATES
from wavewarden.tables.reader import TIME_ALIASES, read_table
from wavewarden_schemas.config.root import Config

_LOG_COLUMNS = {
    "time": TIME_ALIASES,
    "sensor": ("entity_id", "entity", "sensor_id", "sensor_name"),
    "state": ("value", "status"),
}
_PERIOD_COLUMNS = {"start": ("from", "start_time", "begin"), "end": ("to", "end_time", "until", "stop")}


def read_log(path: Path, config: Config) -> Iterator[LoggedState]:
    """Every row. A configured sensor's state must be a known word, or a break-in could go unseen."""
    names = Names(config)
    for block in read_table(path, _LOG_COLUMNS, zone=config.zone_info):
        sensors, states = block.text("sensor"), block.text("state")
        for sensor, state in dict.fromkeys(zip(sensors, states, strict=True)):
            if not sensor:
                raise block.error(sensors.index(""), "sensor", "is empty; name the sensor or delete the row")
            if state.lower() not in LOGGED_STATES and names.sensors(sensor):
                row = list(zip(sensors, states, strict=True)).index((sensor, state))
                raise block.error(row, "state", "is not a state; write on or off")
        yield from zip(block.times("time").tolist(), sensors, states, strict=True)


def read_periods(path: Path, config: Config) -> list[Period]:
    periods = []
    for block in read_table(path, _PERIOD_COLUMNS, zone=config.zone_info):
        for row, period in enumerate(map(Period, block.times("start").tolist(), block.times("end").tolist())):
            if period.end < period.start:
                raise block.error(row, "end", "is before its start; swap the two")
            periods.append(period)
    return periods

"""Users' files of sensor events, Home Assistant's history download, and sensor positions."""

import re
from collections.abc import Iterator, Mapping
from datetime import tzinfo
from operator import itemgetter
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.sensors.payloads import NO_STATE, STATE_WORDS
from wavewarden.tables.reader import TIME_ALIASES, Block, read_table
from wavewarden.trajectory_identifier.activity import walk_events
from wavewarden.trajectory_identifier.household import person_is_home
from wavewarden.trajectory_identifier.walks import InferredEvent, SensorEvent
from wavewarden_schemas.config.walks import Resident

MAX_FILE_EVENTS = 5_000_000  # a limit that bounds memory

_SENSOR_ALIASES = ("entity_id", "entity", "sensor_id", "sensor_name")
_EVENT_COLUMNS = {"time": TIME_ALIASES, "sensor": _SENSOR_ALIASES, "state": ("value", "status")}
_PERSON_COLUMN = {"person": ("resident", "who", "label")}
_FILE_STATES = {
    **STATE_WORDS,
    **dict.fromkeys(("yes", "1.0", "present", "occupied"), True),
    **dict.fromkeys(("no", "0.0", "absent", "unoccupied", "vacant"), False),
}
_METER_READING = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?")
_NOBODY = ("", "-", "?", "n/a", "#n/a", "na", "nan", "null", *NO_STATE)
_NAME_LIMIT = 255


class EventReader:
    """Reads files of events. Names that differ only in letter case are one name, in all its files."""

    def __init__(self, tz: tzinfo | None, residents: Mapping[str, Resident] = {}) -> None:
        """A `person` entity is named as the resident that has it, or else by the end of its id."""
        self._tz = tz
        self._residents = {resident.entity: name for name, resident in residents.items() if resident.entity}
        self._spellings: dict[tuple[str, str], str] = {}
        self.meters: set[str] = set()
        """Sensors that gave a reading, such as a temperature. From then on their 1 is a reading too."""

    def read(self, path: Path) -> list[SensorEvent]:
        """The file's `on` rows, and the movement that its sensors show by staying on, in order of time."""
        changes: list[tuple[SensorEvent, bool | None]] = []
        presence: list[tuple[float, str, bool | None]] = []
        for block in read_table(path, _EVENT_COLUMNS, _PERSON_COLUMN, zone=self._tz):
            changes += self._changes(block, presence)
            if len(changes) + len(presence) > 2 * MAX_FILE_EVENTS:
                raise WavewardenError(f"{path} has over {MAX_FILE_EVENTS:,} events", "split it")
        events = list(walk_events(sorted(changes, key=lambda change: change[0].time)))
        return list(labelled_by_presence(events, presence)) if presence else events

    def _changes(
        self, block: Block, presence: list[tuple[float, str, bool | None]]
    ) -> Iterator[tuple[SensorEvent, bool | None]]:
        entities = block.header.names[block.header.places["sensor"]] == "entity_id"
        columns = block.times("time").tolist(), self._names(block, "sensor"), self._names(block, "person")
        for row, (time, sensor, person, state) in enumerate(zip(*columns, block.text("state"), strict=True)):
            domain, dot, name = sensor.casefold().partition(".") if entities else ("", "", "")
            word = state.lower()
            if dot and domain != "binary_sensor":
                if domain == "person" or sensor.casefold() in self._residents:
                    presence.append(
                        (time, self._residents.get(sensor.casefold(), name), person_is_home(state))
                    )
            elif not sensor:
                raise block.error(row, "sensor", "is empty; name the sensor or delete the row")
            elif _METER_READING.fullmatch(word) and (word not in _FILE_STATES or sensor in self.meters):
                self.meters.add(sensor)
            elif word in _FILE_STATES or word in NO_STATE:
                yield (
                    SensorEvent(time, sensor, None if person.lower() in _NOBODY else person),
                    _FILE_STATES.get(word),
                )
            else:
                raise block.error(row, "state", "is not a state; write on or off")

    def _names(self, block: Block, column: str) -> list[str]:
        names, codes = block.labels(column)
        for code, name in enumerate(names):
            if len(name) > _NAME_LIMIT:
                raise block.error(int((codes == code).argmax()), column, f"is over {_NAME_LIMIT} characters")
        spelt = [self._spellings.setdefault((column, name.casefold()), name) for name in names]
        return [spelt[code] for code in codes.tolist()]


def labelled_by_presence(
    events: list[SensorEvent], presence: list[tuple[float, str, bool | None]]
) -> Iterator[SensorEvent]:
    """As in the live service, an event is theirs who is home alone."""
    changes = sorted(presence, key=itemgetter(0), reverse=True)
    home: dict[str, bool | None] = dict.fromkeys(name for _, name, _ in presence)
    for event in events:
        while changes and changes[-1][0] <= event.time:
            _, name, home[name] = changes.pop()
        maybe = [name for name, there in home.items() if there is not False]
        alone = maybe[0] if len(maybe) == 1 and home[maybe[0]] else None
        yield event if isinstance(event, InferredEvent) else event._replace(person=event.person or alone)


def read_positions(path: Path) -> dict[str, tuple[float, float]]:
    return {
        sensor: (x, y)
        for block in read_table(path, {"x": (), "y": (), "sensor": (*_SENSOR_ALIASES, "name")})
        for sensor, x, y in zip(
            block.text("sensor"), block.numbers("x").tolist(), block.numbers("y").tolist(), strict=True
        )
    }


def csv_files(path: Path) -> list[Path]:
    """The file, or those in the folder."""
    files = sorted(path.glob("*.[cC][sS][vV]")) if path.is_dir() else [path]
    if not files:
        raise WavewardenError(f"{path} holds no CSV file")
    return files

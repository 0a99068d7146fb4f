"""Recorded states, matched to the configuration, and the periods in which everybody was away."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from wavewarden.errors import WavewardenError
from wavewarden.sensors.payloads import NO_STATE, ZIGBEE_FIELDS
from wavewarden.trajectory_identifier.household import person_is_home
from wavewarden_schemas.config.root import Config

MAX_STATES = 20_000_000  # a limit that bounds memory, at about 2 GB

LoggedState = tuple[float, str, str]
"""A time, a sensor's name or an entity of Home Assistant, and its state."""


class Period(NamedTuple):
    """A time for which the panel is armed away, in the inputs' own seconds."""

    start: float
    end: float


@dataclass
class History:
    """Recorded states in order of time. Sensors and movers go by their names in the configuration."""

    sensors: Sequence[LoggedState] = ()
    movers: list[LoggedState] = field(default_factory=list)
    people: list[LoggedState] = field(default_factory=list)
    unknown: set[str] = field(default_factory=set)
    """Names that the configuration lacks, whose states are left out."""

    @classmethod
    def of(cls, config: Config, states: Iterable[LoggedState]) -> "History":
        sensors: list[LoggedState] = []
        history, names = cls(sensors), Names(config)
        places: dict[str, list[tuple[list[LoggedState], str]]] = {}
        for count, (time, name, state) in enumerate(states):
            if name not in places:
                places[name] = history._places_for(name, names, sensors)
            for rows, ours in places[name]:
                rows.append((time, ours, state))
            if count == MAX_STATES:
                raise WavewardenError(f"the input has over {MAX_STATES:,} rows", "replay it in parts")
        for rows in (sensors, history.movers, history.people):
            rows.sort(key=itemgetter(0))
        return history

    def absences(self) -> list[Period]:
        """When every person was away. A phone that drops out leaves its owner where they last were."""
        home = dict.fromkeys((name for _, name, _ in self.people), True)
        periods, left = [], None
        for time, name, state in self.people:
            if state.lower() not in NO_STATE and (is_home := person_is_home(state)) is not None:
                home[name] = is_home
            if left is None and not any(home.values()):
                left = time
            elif left is not None and any(home.values()):
                periods.append(Period(left, time))
                left = None
        if left is not None:
            periods.append(Period(left, max(rows[-1][0] for rows in (self.people, self.sensors) if rows)))
        return [period for period in periods if period.end > period.start]

    def _places_for(
        self, name: str, names: "Names", sensors: list[LoggedState]
    ) -> list[tuple[list[LoggedState], str]]:
        places = [(sensors, it) for it in names.sensors(name)]
        places += [(self.movers, it) for it in names.movers(name)]
        if name.casefold().startswith("person."):
            places.append((self.people, name.casefold()))
        if not places:
            self.unknown.add(name)
        return places


class Names:
    """Finds the configured sensors and movers that a recorded name stands for, in any letter case."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._exact: dict[str, list[str]] = {}
        self._likely: dict[str, list[str]] = {}
        for name, sensor in config.sensors.items():
            for key in dict.fromkeys(filter(None, (name.casefold(), sensor.entity))):
                self._exact.setdefault(key, []).append(name)
            # Home Assistant names an entity after its device, with or without what it senses.
            levels = (sensor.topic or name).removesuffix("/state").split("/")
            devices = [levels[-1], *(" ".join(levels[start:]) for start in range(1, len(levels)))]
            stems = dict.fromkeys(map(_object_id, (name, *devices)))
            endings = ["", *(f"_{it}" for it in ZIGBEE_FIELDS[sensor.kind])]
            for key in () if sensor.entity else (stem + ending for stem in stems for ending in endings):
                self._likely.setdefault(f"binary_sensor.{key}", []).append(name)

    def sensors(self, recorded: str) -> list[str]:
        if recorded in self._config.sensors:
            return [recorded]
        key = unicodedata.normalize("NFKC", recorded).casefold()
        return self._exact.get(key) or self._likely.get(key, [])[:1]

    def movers(self, recorded: str) -> list[str]:
        movers = self._config.alarm.movers if self._config.alarm else {}
        return [name for name, it in movers.items() if recorded.casefold() in (it.entity, name.casefold())]


def _object_id(name: str) -> str:
    """A name as it stands in an entity's id, with no accents or punctuation."""
    letters = (it for it in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(it))
    return "_".join(re.findall(r"[^\W_]+", "".join(letters)))

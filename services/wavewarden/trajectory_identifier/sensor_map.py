"""The home's sensors and links, by the names that walks use, and where they are."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence

from wavewarden.errors import WavewardenError
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.walks import Point, Walks, contains
from wavewarden_schemas.messages.walks import Spot
from wavewarden_schemas.names import SourceId

_WALKING_SPEED = 1.0  # metres a second, a stroll, since a mouse has no pace worth learning
_WALL = 0.1  # metres, half the thickness of a wall


class SensorMap:
    """The sensors that walks are made of. Models name a sensor bare, and a link by its `SourceId`."""

    def __init__(self, config: Config, walks: Walks) -> None:
        plan = walks.floor_plan
        sensors = {
            name: sensor
            for name, sensor in config.sensors.items()
            if sensor.kind in ("motion", "door") and name not in walks.ignore
        }
        links = {name: SourceId.of("link", name) for name in config.links if name not in walks.ignore}
        self.zones = {name: sensor.zone for name, sensor in sensors.items()}
        """The zone of everything that walks are made of."""
        self.zones |= {link: config.links[name].zone for name, link in links.items()}
        self.motion_sensors = {
            *links.values(),
            *(name for name, it in sensors.items() if it.kind == "motion"),
        }
        self.places = {name: place for name, place in plan.sensors.items() if name in sensors}
        for name, (a, b) in plan.links.items():
            if name in links:
                self.places[links[name]] = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
        self._rooms = plan.rooms
        self._names: dict[str, str] = {
            f"{config.mqtt.prefix}_{it.name}".casefold(): it for it in links.values()
        }
        self._names |= {sensor.entity: name for name, sensor in sensors.items() if sensor.entity}
        self._names |= {name.casefold(): name for name in self.zones}

    def resolve(self, name: str) -> str | None:
        """Our name for one in a user's file, which may be a Home Assistant entity."""
        name = name.casefold()
        bare = name.removeprefix("binary_sensor.")
        spellings = name, bare, re.sub(r"_(contact|door|motion|occupancy|presence)$", "", bare)
        return next((self._names[spelling] for spelling in spellings if spelling in self._names), None)

    def room_at(self, point: Point) -> str | None:
        return next((name for name, outline in self._rooms.items() if contains(outline, point)), None)

    def retrace(
        self, drawing: Sequence[Spot], start: float
    ) -> Iterator[tuple[str | None, SensorEvent | None]]:
        """Each point's nearest sensor in its room, with an event where the drawn walker would set it off."""
        if not self.places:
            raise WavewardenError("no sensor has a place", "add them under walks.floor_plan")
        rooms = {name: self._rooms_near(place) for name, place in self.places.items()}
        time, last, before = start, None, (drawing[0].x, drawing[0].y)
        for here in ((spot.x, spot.y) for spot in drawing):
            time += min(math.dist(before, here) / _WALKING_SPEED, 60)
            room = self.room_at(here)
            seeing = (name for name in self.places if room is None or room in rooms[name])
            sensor = min(seeing, key=lambda name: (math.dist(self.places[name], here), name), default=None)
            yield sensor, SensorEvent(time, sensor) if sensor and sensor != last else None
            last, before = sensor, here

    def _rooms_near(self, place: Point) -> set[str | None]:
        """The room of a sensor, or both rooms of one that is drawn on a wall."""
        x, y = place
        return {self.room_at((x + dx, y + dy)) for dx, dy in itertools.product((-_WALL, _WALL), repeat=2)}


def source_id(sensor: str) -> SourceId:
    """The id by which evidence names a sensor or link."""
    return SourceId(sensor) if SourceId(sensor).name else SourceId.of("sensor", sensor)


def in_words(sensor: str) -> str:
    """The name of a sensor or link as people read it."""
    source = source_id(sensor)
    return source.name.replace("_", " ") + (" (Wi-Fi)" if source.family == "link" else "")

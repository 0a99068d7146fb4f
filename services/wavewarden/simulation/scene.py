"""What the flat's sensors, scanners and links report as people move. It reads no clock."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import FRONT_DOOR, LINKS, PIRS, ROOMS, SCANNERS, room_at
from wavewarden.simulation.radio import BodyTrack, WifiLink, ble_strength
from wavewarden_schemas.config.walks import Point

DOOR = "front_door"
TAG = "ann_keys"
TAG_ADDRESS = "c0ffee112233"
READINGS_PER_SECOND = 2  # of the tag, by each scanner; invented
HOLD_SECONDS = 30.0  # a motion sensor stays on this long after the last motion; real ones take 10 to 180
_DOOR_SECONDS = 1.0  # until the door has swung shut behind someone; invented


@dataclass
class Scene:
    """The people in the flat. `tag` is who carries the tag, or where it lies."""

    seed: int = 0
    people: list[Person] = field(default_factory=list)
    tag: Person | Point | None = None

    def __post_init__(self) -> None:
        self._random = np.random.default_rng(self.seed)
        self.links = {
            room: WifiLink(ends, node, self.seed) for node, (room, ends) in enumerate(LINKS.items(), 1)
        }
        self._held_until = dict.fromkeys([DOOR, *PIRS], -math.inf)
        self._active: dict[str, bool] = {}

    def sensor_changes(self, now: float) -> Iterator[tuple[str, bool]]:
        """The sensors that have changed since the last call; at first, all of them."""
        for place in (person.place(now) for person in self.people if person.moving(now)):
            tripped = [name for name, view in PIRS.items() if view.holds(place)]
            self._held_until |= dict.fromkeys(tripped, now + HOLD_SECONDS)
            if math.dist(place, FRONT_DOOR) < 0.7:
                self._held_until[DOOR] = now + _DOOR_SECONDS
        for name, until in self._held_until.items():
            if self._active.get(name) is not (active := now < until):
                self._active[name] = active
                yield name, active

    def is_at_rest(self) -> bool:
        """Whether every sensor has reported that it is clear."""
        return not any(self._active.values())

    def tag_strengths(self, now: float) -> dict[str, int]:
        """What each scanner hears of the tag, if it is in the flat."""
        place = self.tag.place(now) if isinstance(self.tag, Person) else self.tag
        if place is None or room_at(place) is None:
            return {}
        return {name: ble_strength(place, scanner, self._random) for name, scanner in SCANNERS.items()}

    def tracks_in(self, room: str, times: NDArray[np.float64]) -> list[BodyTrack]:
        """Where the people in a room are at these times. Walls hide those in other rooms from its link."""
        return [it.track(times) for it in self.people if ROOMS[room].holds(it.place(times[-1]))]

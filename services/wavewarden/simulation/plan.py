"""The simulated flat: its rooms, and where its radios and sensors hang. Lengths are in metres."""

from typing import NamedTuple

from wavewarden_schemas.config.walks import Point


class Room(NamedTuple):
    """A rectangle of the flat, by its four walls."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    @property
    def circuit(self) -> list[Point]:
        """A way around it, clear of the walls."""
        middle_x, middle_y = self.centre
        return [((x + middle_x) / 2, (y + middle_y) / 2) for x, y in self.corners]

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom


ROOMS = {
    "living_room": Room(0, 0, 5, 3),
    "kitchen": Room(5, 0, 8, 3),
    "hall": Room(0, 3, 8, 4.4),
    "bedroom": Room(0, 4.4, 3, 7),
    "box_room": Room(3, 4.4, 5, 7),
    "study": Room(5, 4.4, 8, 7),
}
FRONT_DOOR: Point = (0, 3.7)
PORCH: Point = (-1, 3.7)
STUDY_WINDOW: Point = (7.9, 6.2)

LINKS: dict[str, tuple[Point, Point]] = {
    "living_room": ((0.3, 0.5), (4.7, 2.5)),
    "hall": ((0.4, 3.2), (7.6, 4.2)),
    "study": ((5.2, 6.7), (7.8, 4.7)),
}
"""The transmitter and receiver of the Wi-Fi link in each of these rooms."""

PIRS: dict[str, Room] = {
    **{f"{name}_motion": ROOMS[name] for name in ("living_room", "kitchen", "bedroom", "box_room")},
    "hall_west_motion": Room(0, 3, 3, 4.4),
    "hall_middle_motion": Room(3, 3, 5, 4.4),
    "hall_east_motion": Room(5, 3, 8, 4.4),
}
"""What each motion sensor sees. The study has none, so only Wi-Fi watches it."""

SCANNERS: dict[str, Point] = {name: room.centre for name, room in ROOMS.items()}


def room_at(point: Point) -> str | None:
    return next((name for name, room in ROOMS.items() if room.holds(point)), None)


def way(start: Point, end: Point) -> list[Point]:
    """The corners between two places. Every room opens on the hall, opposite its centre."""
    if room_at(start) == room_at(end):
        return [end]
    return [*_to_hall(start), *reversed(_to_hall(end)), end]


def _to_hall(point: Point) -> list[Point]:
    name, middle = room_at(point), ROOMS["hall"].centre[1]
    if name is None or name == "hall":
        return []
    x, y = ROOMS[name].centre
    return [(x, middle + (1 if y > middle else -1)), (x, middle)]

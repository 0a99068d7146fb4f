"""The floor plan: as configured, with a place found for whatever has none. Lengths are in metres."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.walks import FloorPlan, Point
from wavewarden_schemas.names import SourceId

_BOX_WIDTH, _BOX_HEIGHT, _GAP = 3.0, 2.2, 0.25  # metres: a small room, for a zone that is not drawn


@dataclass(frozen=True)
class RoomView:
    """A room's outline. A sketched one only stands for a zone that is not on the plan."""

    name: str
    corners: Sequence[Point]
    sketched: bool


@dataclass(frozen=True)
class SourceMarker:
    """Where a sensor or link is drawn. A link also has its two ends."""

    source: SourceId
    kind: str
    zone: str
    at: Point
    ends: tuple[Point, Point] | None = None


@dataclass(frozen=True)
class FloorPlanView:
    """What the page draws. Walks are `drawable` if trajectory-identifier knows where any sensor is."""

    rooms: list[RoomView]
    markers: list[SourceMarker]
    drawable: bool


def lay_out(config: Config) -> FloorPlanView:
    plan = config.walks.floor_plan if config.walks else FloorPlan()
    rooms = {name: RoomView(name, corners, sketched=False) for name, corners in plan.rooms.items()}
    markers, unplaced = [], defaultdict(list)
    for source, (kind, zone) in config.alarm_sources.items():
        if zone and kind == "link" and (ends := plan.links.get(source.name)):
            markers.append(SourceMarker(source, kind, zone, _middle(ends), ends))
        elif kind != "link" and zone and source.name in plan.sensors:
            markers.append(SourceMarker(source, kind, zone, plan.sensors[source.name]))
        elif zone:
            unplaced[zone].append((source, kind))

    drawn = [corner for room in rooms.values() for corner in room.corners]
    drawn += [point for marker in markers for point in marker.ends or [marker.at]]
    missing = [zone for zone in unplaced if zone not in rooms]
    for zone, box in zip(missing, _boxes(len(missing), below=drawn), strict=True):
        rooms[zone] = RoomView(zone, box, sketched=True)
    for zone, sources in unplaced.items():
        points = _spread(len(sources), rooms[zone].corners)
        markers += [
            SourceMarker(source, kind, zone, at) for (source, kind), at in zip(sources, points, strict=True)
        ]
    return FloorPlanView(list(rooms.values()), markers, drawable=bool(plan.sensors or plan.links))


def _bounds(points: Sequence[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _middle(points: Sequence[Point]) -> Point:
    left, top, right, bottom = _bounds(points)
    return (left + right) / 2, (top + bottom) / 2


def _boxes(count: int, below: Sequence[Point]) -> Iterator[list[Point]]:
    left, _, right, bottom = _bounds(below or [(0, 0)])
    columns = max(math.ceil(math.sqrt(count)), int((right - left) / (_BOX_WIDTH + _GAP)))
    for index in range(count):
        row, column = divmod(index, columns)
        x, y = left + column * (_BOX_WIDTH + _GAP), bottom + 2 * _GAP + row * (_BOX_HEIGHT + _GAP)
        yield [(x, y), (x + _BOX_WIDTH, y), (x + _BOX_WIDTH, y + _BOX_HEIGHT), (x, y + _BOX_HEIGHT)]


def _spread(count: int, corners: Sequence[Point]) -> Iterator[Point]:
    """Points in rows, all inside the room whatever its shape."""
    left, top, right, bottom = _bounds(corners)
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    for index in range(count):
        row, column = divmod(index, columns)
        y = top + (bottom - top) * (row + 1) / (rows + 1)
        if any(math.isclose(y, level) for _, level in corners):  # it could run along a wall
            y += (bottom - top) / (rows + 1) / math.pi
        start, end = max(_stretches(corners, y), key=lambda it: it[1] - it[0], default=(left, right))
        yield start + (end - start) * (column + 1) / (columns + 1), y


def _stretches(corners: Sequence[Point], y: float) -> Iterator[tuple[float, float]]:
    """From where to where a level line is inside the room."""
    crossings = sorted(
        x1 + (y - y1) * (x2 - x1) / (y2 - y1)
        for (x1, y1), (x2, y2) in itertools.pairwise([*corners, corners[0]])
        if (y1 > y) != (y2 > y)
    )
    return zip(crossings[::2], crossings[1::2], strict=True)

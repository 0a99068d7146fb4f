"""The floor plan: as configured, with a place found for whatever has none. Lengths are in metres."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.walks import FloorPlan, Point

_BOX_WIDTH, _BOX_HEIGHT, _GAP = 3.0, 2.2, 0.25


@dataclass(frozen=True)
class RoomView:
    name: str
    corners: Sequence[Point]
    sketched: bool
    """Whether it only stands for a zone that is not on the plan."""


@dataclass(frozen=True)
class SourceMarker:
    source: str
    kind: str
    at: Point
    ends: tuple[Point, Point] | None = None


@dataclass(frozen=True)
class FloorPlanView:
    rooms: list[RoomView]
    spots: list[SourceMarker]
    drawable: bool
    """Whether trajectory-identifier knows where any sensor is, so that it can follow a drawn walk."""


def lay_out(config: Config) -> FloorPlanView:
    plan = config.walks.floor_plan if config.walks else FloorPlan()
    rooms = {name: RoomView(name, corners, sketched=False) for name, corners in plan.rooms.items()}
    spots, unplaced = [], defaultdict(list)
    for source, (kind, zone) in config.alarm_sources.items():
        name = source.partition(":")[2]
        if kind == "link" and (ends := plan.links.get(name)):
            spots.append(SourceMarker(source, kind, _middle(ends), ends))
        elif kind != "link" and zone and name in plan.sensors:
            spots.append(SourceMarker(source, kind, plan.sensors[name]))
        elif zone:
            unplaced[zone].append((source, kind))

    drawn = [corner for room in rooms.values() for corner in room.corners]
    drawn += [point for spot in spots for point in spot.ends or [spot.at]]
    missing = [zone for zone in unplaced if zone not in rooms]
    for zone, box in zip(missing, _boxes(len(missing), below=drawn), strict=True):
        rooms[zone] = RoomView(zone, box, sketched=True)
    for zone, sources in unplaced.items():
        points = _spread(len(sources), rooms[zone].corners)
        spots += [SourceMarker(source, kind, at) for (source, kind), at in zip(sources, points, strict=True)]
    return FloorPlanView(list(rooms.values()), spots, drawable=bool(plan.sensors or plan.links))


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
    left, top, right, bottom = _bounds(corners)
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    for index in range(count):
        row, column = divmod(index, columns)
        yield (
            left + (right - left) * (column + 1) / (columns + 1),
            top + (bottom - top) * (row + 1) / (rows + 1),
        )

"""A simulated person, who walks the flat at a pace of their own."""

import math

import numpy as np
from numpy.typing import NDArray

from wavewarden.simulation.plan import PORCH, way
from wavewarden.simulation.radio import BodyTrack
from wavewarden_schemas.config.walks import Point


class Person:
    """Someone who walks from corner to corner, at `speed` metres a second."""

    def __init__(self, speed: float, place: Point = PORCH) -> None:
        self.speed = speed
        self.appear(0.0, place)

    @property
    def arrival(self) -> float:
        """When the present walk ends."""
        return float(self._corners[-1, 0])

    def walk(self, now: float, *places: Point) -> None:
        """Set off through these places, by the doors."""
        corners = [[now, *self.track(np.array([now]))[0]]]
        for place in places:
            for corner in way((corners[-1][1], corners[-1][2]), place):
                time, x, y, walked = corners[-1]
                step = math.dist((x, y), corner)
                corners.append([time + step / self.speed, *corner, walked + step])
        self._corners = np.array(corners)

    def appear(self, now: float, place: Point) -> None:
        """Be somewhere without passing a door, as through a window."""
        self._corners = np.array([[now, *place, 0.0]])  # time, x, y, distance walked

    def track(self, times: NDArray[np.float64]) -> BodyTrack:
        corners = self._corners
        return np.column_stack([np.interp(times, corners[:, 0], column) for column in corners.T[1:]])

    def place(self, now: float) -> Point:
        x, y, _ = self.track(np.array([now]))[0]
        return float(x), float(y)

    def moving(self, now: float) -> bool:
        return now < self.arrival

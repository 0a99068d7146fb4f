"""The simulated residents' habits, and the past days that the demo learns them from."""

import csv
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import PORCH, ROOMS, Point
from wavewarden.simulation.scene import READINGS_PER_SECOND, TAG, Scene

_DAYS = 8
_WALKS_A_DAY = 8
_ENROLMENT_SECONDS = 900


class Habit(NamedTuple):
    speed: float
    haunts: tuple[Point, ...]


HABITS = {
    "ann": Habit(1.4, (ROOMS["living_room"].centre, ROOMS["kitchen"].centre, PORCH)),
    "ben": Habit(1.1, (ROOMS["bedroom"].centre, ROOMS["living_room"].centre, PORCH)),
}


def write_walks(path: Path, until: float) -> None:
    """A week of sensor events for `wavewarden walk learn`."""
    _write(path, ("time", "sensor", "state", "person"), _walks(until))


def write_enrolment(path: Path, until: float) -> None:
    """A quarter of an hour of Ann carrying her keys, for `wavewarden tag learn`."""
    _write(path, ("time", "tag", "receiver", "rssi"), _enrolment(until))


def _walks(until: float) -> Iterator[tuple[float, str, str, str]]:
    chance = random.Random(0)
    slots = _DAYS * _WALKS_A_DAY * len(HABITS)
    scene = Scene()
    for start in np.linspace(until - _DAYS * 86_400, until, slots, endpoint=False):
        name, habit = chance.choice(list(HABITS.items()))
        first, *others = chance.sample(habit.haunts, len(habit.haunts)) * 2
        others += [ROOMS["box_room"].centre] * (chance.random() < 0.02)
        person = Person(habit.speed * chance.uniform(0.9, 1.1), first)
        person.walk(start, *others)
        scene.people = [person]
        for now in np.arange(start, person.arrival + 2, 0.2):
            for sensor, active in scene.sensor_changes(now):
                yield round(now, 2), sensor, "on" if active else "off", name


def _enrolment(until: float) -> Iterator[tuple[float, str, str, int]]:
    chance, habit = random.Random(0), HABITS["ann"]
    ann = Person(habit.speed)
    scene = Scene(seed=1, people=[ann], tag=ann)
    for now in np.arange(until - _ENROLMENT_SECONDS, until, 1 / READINGS_PER_SECOND):
        if not ann.moving(now) and chance.random() < 0.1:
            ann.walk(now, chance.choice(habit.haunts))
        for scanner, rssi in scene.tag_strengths(now).items():
            yield round(now, 2), TAG, scanner, rssi


def _write(path: Path, header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])

"""The simulated residents' habits, and the past days that the demo learns them from."""

import csv
import itertools
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import LINKS, PORCH, ROOMS, Point, room_at
from wavewarden.simulation.scene import READINGS_PER_SECOND, TAG, Scene

_DAYS = 14
_WALKS_A_SPELL = 6
_SPELL_HOURS = 3
_LINK_ONSET_SECONDS = 0.7
_ENROLMENT_SECONDS = 900
_LIVING_ROOM, _KITCHEN, _BEDROOM, _BOX_ROOM, _STUDY = (
    ROOMS[name].centre for name in ("living_room", "kitchen", "bedroom", "box_room", "study")
)


class Habit(NamedTuple):
    speed: float
    by_day: tuple[Point, ...]
    """Where they go around the hour at which the demo runs, whatever that is."""
    by_night: tuple[Point, ...]


HABITS = {
    "ann": Habit(1.4, by_day=(_LIVING_ROOM, _KITCHEN, PORCH), by_night=(_BEDROOM, _BOX_ROOM)),
    "ben": Habit(1.1, by_day=(_LIVING_ROOM, PORCH), by_night=(_BEDROOM, _STUDY)),
}


def write_walks(path: Path, until: float) -> None:
    """Two weeks of sensor events for `wavewarden walk learn`."""
    _write(path, ("time", "sensor", "state", "person"), _walks(until))


def write_enrolment(path: Path, until: float) -> None:
    """A quarter of an hour of Ann carrying her keys, for `wavewarden tag learn`."""
    _write(path, ("time", "tag", "receiver", "rssi"), _enrolment(until))


def _walks(until: float) -> Iterator[tuple[float, str, str, str]]:
    chance, scene = random.Random(0), Scene()
    for half_day, turn in itertools.product(range(2 * _DAYS, 0, -1), range(_WALKS_A_SPELL)):
        start = until + 3600 * (_SPELL_HOURS * ((turn + 0.5) / _WALKS_A_SPELL - 0.5) - 12 * half_day)
        name, habit = chance.choice(list(HABITS.items()))
        haunts = habit.by_night if half_day % 2 else habit.by_day
        first, *others = chance.sample(haunts, len(haunts)) * 2
        person = Person(habit.speed * chance.uniform(0.9, 1.1), first)
        person.walk(start, *others)
        scene.people = [person]
        room: str | None = None
        for now in np.arange(start, person.arrival + 2, 0.25):
            changes = list(scene.sensor_changes(now))
            before, room = room, room_at(person.place(now - _LINK_ONSET_SECONDS))
            if room != before:
                changes += [(f"link:{link}", link == room) for link in LINKS if link in (before, room)]
            yield from ((round(now, 2), sensor, "on" if on else "off", name) for sensor, on in changes)


def _enrolment(until: float) -> Iterator[tuple[float, str, str, int]]:
    chance, habit = random.Random(0), HABITS["ann"]
    ann = Person(habit.speed)
    scene = Scene(seed=1, people=[ann], tag=ann)
    for now in np.arange(until - _ENROLMENT_SECONDS, until, 1 / READINGS_PER_SECOND):
        if not ann.moving(now) and chance.random() < 0.1:
            ann.walk(now, chance.choice(habit.by_day))
        for scanner, rssi in scene.tag_strengths(now).items():
            yield round(now, 2), TAG, scanner, rssi


def _write(path: Path, header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])

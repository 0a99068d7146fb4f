"""The simulated residents' habits, and the past days that the demo learns them from."""

import itertools
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import LINKS, PORCH, ROOMS, room_at
from wavewarden.simulation.scene import HOLD_SECONDS, READINGS_PER_SECOND, TAG, Scene
from wavewarden_schemas.names import SourceId

_HISTORY_DAYS = 14  # these five are invented: enough for the services to learn from
_WALKS_PER_HALF_DAY = 6
_ACTIVE_HOURS = 3  # of each half day
_LINK_ONSET_SECONDS = 0.7  # from entering a room until its link reports motion
_ENROLMENT_SECONDS = 3600
_STAY_SECONDS = (3, 10, 30, 90)  # how long Ann stays in one place; invented
_PLACES = {"porch": PORCH} | {name: room.centre for name, room in ROOMS.items()}


class Habit(NamedTuple):
    """A resident's metres a second and usual places. Day is the hour at which the demo runs."""

    speed: float
    by_day: tuple[str, ...]
    by_night: tuple[str, ...]


HABITS = {
    "ann": Habit(1.4, by_day=("living_room", "kitchen", "porch"), by_night=("bedroom", "box_room")),
    "ben": Habit(1.1, by_day=("living_room", "porch"), by_night=("bedroom", "study")),
}


def walk_rows(until: float) -> Iterator[tuple[object, ...]]:
    """A table of two weeks of sensor events, for `wavewarden walk learn`."""
    yield "time", "sensor", "state", "person"
    chance, scene = random.Random(0), Scene()
    for half_day, turn in itertools.product(range(2 * _HISTORY_DAYS, 0, -1), range(_WALKS_PER_HALF_DAY)):
        start = until + 3600 * (_ACTIVE_HOURS * ((turn + 0.5) / _WALKS_PER_HALF_DAY - 0.5) - 12 * half_day)
        name, habit = chance.choice(list(HABITS.items()))
        haunts = habit.by_night if half_day % 2 else habit.by_day
        first, *others = [_PLACES[it] for it in chance.sample(haunts, len(haunts))] * 2
        person = Person(habit.speed * chance.uniform(0.9, 1.1), first)
        person.walk(start, *others)
        scene.people = [person]
        room: str | None = None
        end = person.arrival + 2
        for now in (*np.arange(start, end, 0.25), *np.arange(end, end + HOLD_SECONDS, 2)):
            changes = list(scene.sensor_changes(now))
            before, room = room, room_at(person.place(now - _LINK_ONSET_SECONDS))
            if room != before:
                changes += [
                    (SourceId.of("link", link), link == room) for link in LINKS if link in (before, room)
                ]
            yield from ((round(now, 2), sensor, "on" if on else "off", name) for sensor, on in changes)


def enrolment_rows(until: float) -> Iterator[tuple[object, ...]]:
    """A table of an hour of Ann carrying her keys, for `wavewarden tag learn`."""
    yield "time", "tag", "receiver", "rssi"
    chance, habit = random.Random(0), HABITS["ann"]
    ann = Person(habit.speed)
    scene, leaves = Scene(seed=1, people=[ann], tag=ann), 0.0
    for now in np.arange(until - _ENROLMENT_SECONDS, until, 1 / READINGS_PER_SECOND):
        if now > leaves:
            ann.walk(now, _PLACES[chance.choice(habit.by_day)])
            leaves = ann.arrival + chance.choice(_STAY_SECONDS)
        for scanner, rssi in scene.tag_strengths(now).items():
            yield round(now, 2), TAG, scanner, rssi

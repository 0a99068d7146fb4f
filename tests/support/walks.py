"""A simulated home with six sensors, and residents with routes of their own."""

import csv
import random
from datetime import UTC
from functools import cache

from wavewarden.offline.walks.detect import detect
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording

DAY = 86_400
NOON = 1_700_049_600  # 2023-11-15 12:00 UTC
PLACES = {
    "door": (0, 2),
    "hall": (3, 2),
    "kitchen": (6, 0),
    "lounge": (6, 4),
    "bedroom": (3, 6),
    "study": (0, 6),
}
ROUTES = {
    "ann": ["door", "hall", "kitchen", "hall", "kitchen", "hall", "door"],
    "bob": ["door", "hall", "lounge", "hall", "lounge", "hall", "door"],
    "cat": ["kitchen", "lounge", "kitchen", "lounge", "kitchen", "lounge"],
}
NIGHT = ["hall", "bedroom", "study", "bedroom"]
BURGLAR = ["study", "bedroom", "hall", "bedroom", "study"]


def walk(route, start, person=None, pace=4.0):
    return [SensorEvent(start + pace * step, sensor, person) for step, sensor in enumerate(route)]


def days(count=14, people=("ann", "bob"), until=NOON, routes=ROUTES):
    """Walks within four hours of `until`'s time of day, and one upstairs twelve hours from it."""
    chance, events = random.Random(count), []
    for middle in (until - DAY * back for back in range(count, 0, -1)):
        for slot in range(-8, 9):
            person = chance.choice(people)
            start = middle + 1800 * slot + chance.uniform(0, 1200)
            events += walk(routes[person], start, person, chance.uniform(3, 5))
        events += walk(NIGHT, middle + DAY / 2)
    return events


def learn(events, method="default", tz=UTC):
    return Learner(method, tz).learn([WalkRecording(events)])


def model(people=("ann", "bob"), method="default", until=NOON):
    """Learnt once for all tests, however the arguments are given."""
    return _model(people, method, until)


@cache
def _model(people, method, until):
    return learn(days(people=people, until=until), method)


def verdicts(learnt, events, tz=UTC):
    return [verdict for _, verdict in detect(sorted(events, key=lambda event: event.time), learnt, tz)]


def write(path, events):
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["time", "sensor", "state", "person"])
        for time, sensor, person in events:
            table.writerows(
                [[round(time, 3), sensor, "on", person], [round(time + 1, 3), sensor, "off", person]]
            )
    return path

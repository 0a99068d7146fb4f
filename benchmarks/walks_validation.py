"""Cross-validation on the Kyoto training days alone, in the flat as it is and as poorer homes would see it.

The training days hold no labelled stranger. Their stand-in is a resident's own stay downstairs, moved to
a random hour and seen in an otherwise empty home. Two such stays at once stand in for a pair.

python -m benchmarks.walks_validation DATA/walks/kyoto
"""

import random
import sys
from datetime import UTC
from pathlib import Path
from statistics import fmean

from wavewarden.offline.report import text_table
from wavewarden.offline.walks.detect import detect
from wavewarden.offline.walks.files import EventReader
from wavewarden.offline.walks.scores import WalkResult, cut_trials
from wavewarden.trajectory_identifier.activity import walk_events
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording, hour_and_day
from wavewarden_schemas.method import Method

FOLDS = 4
ROOMS = (  # the numbers of their motion sensors
    range(30, 37),  # a bedroom
    range(44, 51),  # the other
    range(37, 42),  # bathroom
    range(15, 19),  # kitchen
    (*range(6, 11), 13, 14),  # living room
    (1, 23, 24, *range(26, 30)),  # entrance and stairs
)
SIX = {"M31", "M45", "M38", "M17", "M09", "M24"}  # one in each
DOWNSTAIRS = {f"M{number:02}" for number in (*range(1, 27), 51)} | {
    f"D{number:02}" for number in range(7, 16)
}


def same(events):
    return events


def only(wanted):
    return lambda events: [event for event in events if wanted(event)]


def chattering(events):
    times = range(int(events[0].time), int(events[-1].time), 40)
    return sorted(
        [*events, *(SensorEvent(time + 0.0001, "M04") for time in times)], key=lambda event: event.time
    )


def holding(seconds):
    """Motion sensors that stay on for so long after the last movement, and send nothing meanwhile."""

    def lay_over(events):
        changes, clears = [], {}
        for event in events:
            if event.sensor not in clears or clears[event.sensor] < event.time:
                if event.sensor in clears:
                    changes.append((SensorEvent(clears[event.sensor], event.sensor), False))
                changes.append((event, True))
            clears[event.sensor] = event.time + (seconds if event.sensor.startswith("M") else 1)
        return list(walk_events(sorted(changes, key=lambda change: change[0].time)))

    return lay_over


def one_a_room(seed):
    chance = random.Random(seed)
    sensors = {f"M{chance.choice(room):02}" for room in ROOMS}
    return only(lambda event: event.sensor in sensors)


def one_week(events):
    days = sorted({event.time // 86_400 for event in events})
    return [event for event in events if event.time // 86_400 >= days[-7]]


def seldom_named(events):
    return [e._replace(person=None) if e.person == "R2" and e.time // 86_400 % 8 else e for e in events]


def stray_name(events):
    return [e._replace(person="R3") if number % 5000 < 5 else e for number, e in enumerate(events)]


six, first_resident = only(lambda e: e.sensor in SIX), only(lambda e: e.person != "R2")
without_one = only(lambda e: e.sensor != "M16")
HOMES = {  # what is done to the days that are learnt, and to those that are scored
    "as recorded": (same, same),
    "six sensors": (six, six),
    **{f"six at random, draw {seed}": (one_a_room(seed), one_a_room(seed)) for seed in (1, 2, 3)},
    **{f"sensors that hold for {it} s": (holding(it), holding(it)) for it in (60, 180)},
    "seven days to learn from": (one_week, same),
    "a resident named one day in eight": (seldom_named, same),
    "a stray name on a few events": (stray_name, same),
    "one resident": (first_resident, first_resident),
    "a busy sensor dies": (same, without_one),
    "a busy sensor is added": (without_one, same),
    "a rare sensor fires every 40 s": (same, chattering),
}


def stand_ins(events, chance):
    stay = []
    for event in only(lambda e: e.sensor in DOWNSTAIRS)(events):
        if stay and event.time - stay[-1].time > 600:
            for shift in (chance.uniform(0, 86_400) for _ in range(5 * (len(stay) >= 100))):
                yield [step._replace(time=step.time + shift) for step in stay[:150]]
            stay = []
        stay.append(event)


def together(one, other):
    moved = (event._replace(time=event.time - other[0].time + one[0].time) for event in other)
    return sorted([*one, *moved], key=lambda event: event.time)


def caught(visit, model):
    return any(verdict.stranger for _, verdict in detect(visit, model, UTC))


def answered(events, verdicts):
    """All the events, each with the answer at the last sensor that its walker set off in this home."""
    newest = {}
    for event in events:
        if event in verdicts:
            newest[event.person] = event.time, verdicts[event]
        time, verdict = newest.get(event.person, (0, None))
        if event.time - time < 60:
            yield event, verdict


def validate(events, learnt, scored):
    day = {event: hour_and_day(event.time, UTC)[1] for event in events}
    days, chance = sorted(set(day.values())), random.Random(0)
    trials, alerts, alone, pairs = [], set(), [], []
    for fold in range(FOLDS):
        out = set(days[fold * len(days) // FOLDS : (fold + 1) * len(days) // FOLDS])
        model = Learner(Method.DEFAULT, UTC).learn(
            [WalkRecording(learnt([e for e in events if day[e] not in out]))]
        )
        held = [event for event in events if day[event] in out]
        rows = list(detect(scored(held), model, UTC))
        alerts |= {hour_and_day(event.time, UTC)[1] for event, verdict in rows if verdict.stranger}
        trials += cut_trials(answered(held, dict(rows)))
        visits = list(stand_ins(held, chance))
        alone += (caught(scored(visit), model) for visit in visits)
        pairs += (caught(scored(together(*two)), model) for two in zip(visits, visits[5:], strict=False))
    identified = WalkResult(trials).identified if learnt is not first_resident else None
    return identified, f"{len(alerts)} of {len(days)}", 100 * fmean(alone), 100 * fmean(pairs)


if __name__ == "__main__":
    recorded = EventReader(UTC).read(Path(sys.argv[1], "train.csv"))
    table = [(name, *validate(recorded, *changes)) for name, changes in HOMES.items()]
    print(
        text_table(("Home", "Identified %", "Days with an alert", "Stand-ins caught %", "In pairs %"), table)
    )

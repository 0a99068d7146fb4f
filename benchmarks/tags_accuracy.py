"""Error rates of the tag methods on real recordings, by the protocol of docs/accuracy/tags.md.

Beside the main figures it thins the readings, takes receivers away, and splits by person.

python -m benchmarks.tags_accuracy DATA_FOLDER
"""

import bisect
import csv
import itertools
import json
import sys
import tempfile
from datetime import UTC
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from wavewarden.offline.report import text_table
from wavewarden.offline.tags.detect import verdicts
from wavewarden.offline.tags.evaluate import TagResult, figures
from wavewarden.offline.tags.learn import learn
from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden_schemas.config.tags import Paper

RECEIVERS = ["bedroom", "kitchen", "living", "stairs"]
ROOMS = ["bedroom", "kitchen", "livingroom", "stairs"]
TAG = "wrist"


class Degradation(NamedTuple):
    """How a recording is made harder."""

    gap: float = 0
    """The least seconds between one receiver's readings."""
    receiver: str = ""
    shift: float | None = None
    """The dB added at that receiver; None takes it away."""
    gain: float = 0
    """The dB added at every receiver."""


@cache
def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@cache
def excerpt(path, rooms, change):
    """The readings in some rooms, with the time spent elsewhere closed up."""
    lines, cut, previous, due = ["time,tag,receiver,rssi"], 0, None, {}
    for row in (row for row in rows_of(path) if row["room"] in rooms):
        time, receiver, rssi = float(row["time"]), row["receiver"], float(row["rssi"])
        cut += time - previous - 1 if previous and time - previous > 3 else 0
        previous, changed = time, receiver == change.receiver
        if time >= due.get(receiver, 0) and not (changed and change.shift is None):
            due[receiver] = time + change.gap
            level = min(rssi + change.gain + (change.shift if changed else 0), -1)
            lines.append(f"{time - cut:.3f},{TAG},{receiver},{level}")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "excerpt.csv")).write_text("\n".join(lines))
        return RssiFile(file, UTC)


def answers(recordings, models):
    """The newest verdict every 30 s from the 60th second. No verdict counts as the owner."""
    outcome = TagResult()
    for recording in recordings:
        given = list(verdicts(recording, TAG, models))
        for time in range(int(recording.first) + 60, int(recording.last) + 1, 30):
            verdict = given[bisect.bisect_right(given, time, key=lambda it: it.time) - 1]
            outcome.anomalies.append(verdict.anomaly or 0)
            outcome.flagged += bool(verdict.intruder)
    return outcome


def score(folder, trials, method="default", before=Degradation(), after=None):  # noqa: B008
    """The means over trials, with `before` applied to the enrolment and `after` to the rest."""
    results = []
    for trial in trials:
        enrol, owner, other = (
            [excerpt(folder / part["file"], tuple(part["rooms"]), change) for part in trial[role]]
            for role, change in (("enrol", before), ("owner", after or before), ("other", after or before))
        )
        models, _ = learn(enrol, {}, method, Paper(), UTC)
        results.append(list(figures(answers(owner, models), answers(other, models)).values()))
    return average(results)


def average(results):
    return [mean(column) for column in zip(*results, strict=True)]


def single_visits(folder, trials):
    """Enrol on each person who never returned; every other such person stands in for the owner."""
    owners = {trial["enrol"][0]["file"][:3] for trial in trials}
    files = sorted(path.name for path in folder.glob("p*-s1.csv") if path.name[:3] not in owners)
    for file, rooms in itertools.product(files, itertools.combinations(ROOMS, 2)):
        rest, elsewhere = [it for it in files if it != file], [it for it in ROOMS if it not in rooms]
        yield {
            "enrol": [{"file": file, "rooms": rooms}],
            "owner": [{"file": it, "rooms": rooms} for it in rest],
            "other": [{"file": it, "rooms": elsewhere} for it in rest],
        }


def conditions(folder):
    trials = json.loads((folder / "trials.json").read_text())
    yield "Default", *score(folder, trials)
    second = folder.parent / "second-house/tags"
    laps = json.loads((second / "trials.json").read_text())
    yield "Second house", *score(second, laps)
    yield "Second house, one reading in 5 s", *score(second, laps, before=Degradation(5))
    yield "The paper's method", *score(folder, trials, "paper")
    for person, theirs in itertools.groupby(trials, lambda trial: trial["enrol"][0]["file"][:3]):
        yield f"Owner {person} alone", *score(folder, theirs)
    yield "The six other people", *score(folder, single_visits(folder, trials))
    for gap in (1, 5, 10):
        yield f"One reading in {gap} s", *score(folder, trials, before=Degradation(gap))
    for gain in (-12, 15):
        yield f"Every level {gain:+} dB", *score(folder, trials, before=Degradation(gain=gain))
    yield "Three receivers", *average(score(folder, trials, before=Degradation(0, it)) for it in RECEIVERS)
    yield (
        "A receiver lost, with no word",
        *average(score(folder, trials, after=Degradation(0, it)) for it in RECEIVERS),
    )
    moves = itertools.product(RECEIVERS, (-15, 15))
    yield "A receiver 15 dB off", *average(score(folder, trials, after=Degradation(0, *it)) for it in moves)


if __name__ == "__main__":
    columns = ("Condition", "Equal error %", "Owner flagged %", "Others caught %")
    print(text_table(columns, conditions(Path(sys.argv[1], "tags"))))

"""Real recordings through the alarm: one link with no delays, and the sensors of empty homes.

`pytest -s` on this file prints the figures for the link.
"""

import csv
from statistics import median
from typing import NamedTuple

import pytest

from tests.alarm.rig import Rig
from wavewarden.offline.motion.corpus import read_segments
from wavewarden.offline.motion.detect import detect
from wavewarden.offline.motion.learn import draw, examples_of
from wavewarden.offline.replay.recordings import replay_files
from wavewarden.offline.replay.summary import ReplaySummary
from wavewarden.svm_detector.learning import train
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.config.root import Config

HOUSE = {
    "links": {"room": {"source": "serial:/dev/none"}},
    "alarm": {"modes": {"away": {"exit_delay": 0, "entry_delay": 0}}},
}


class Outcome(NamedTuple):
    alarm_after: float | None
    siren: bool


@pytest.fixture(scope="module")
def segments(data):
    return read_segments(data / "csi/recordings.csv")


def play(segment, model, config):
    """Detector and router both start with the stretch. Verdicts travel as they do live."""
    rig, last, siren = Rig(config).armed(), False, False
    began = rig.now
    for row in detect(segment.inside, model):
        rig.wait(began + row.time - segment.row.start - rig.now)
        if row.verdict.motion is not last:
            rig.verdict("link", "room", last := row.verdict.motion)
        siren |= rig.panel.siren
    alarms = [event.time - rig.engine.log.unix(began) for event in rig.said("triggered")]
    return Outcome(min(alarms, default=None), siren)


def check(segments, models, title):
    config = Config.model_validate(HOUSE)
    played = [(segment.row, play(segment, models[segment.row.source], config)) for segment in segments]
    quiet = [(stretch, outcome) for stretch, outcome in played if not stretch.moving]
    alarms = [stretch.source for stretch, outcome in quiet if outcome.alarm_after is not None]
    sirens = sum(outcome.siren for _, outcome in quiet)
    long_walks = [outcome for it, outcome in played if it.moving and it.end - it.start >= 30]
    caught = [after for after, _ in long_walks if after is not None and after <= 30]
    print(  # noqa: T201
        f"\n{title}: of {len(quiet)} quiet stretches {len(alarms)} alarm {alarms}, {sirens} siren; "
        f"of {len(long_walks)} moving {len(caught)} alarm within 30 s, "
        f"median {median(caught):.1f} s, longest {max(caught):.1f} s"
    )
    assert len(quiet) == 105
    assert len(alarms) <= 5
    assert sirens <= 1
    assert len(caught) >= 0.98 * len(long_walks)


def test_the_built_in_model(segments):
    check(
        segments, dict.fromkeys((segment.row.source for segment in segments), MotionModel()), "Built-in model"
    )


def test_models_that_never_saw_the_source(segments):
    samples = draw(segments, "default")
    sources = {segment.row.source for segment in segments}
    models = {name: train(examples_of([it for it in samples if it.source != name])) for name in sources}
    check(segments, models, "Source left out")


@pytest.mark.parametrize(("pets", "sirens_with_a_pet"), [(False, 2), (True, 0)])
def test_real_homes_while_they_were_empty(data, pets, sirens_with_a_pet):
    alarms = 0
    for home in sorted(path for path in (data / "homes").iterdir() if path.is_dir()):
        with (home / "sensors.csv").open() as file:
            sensors = {
                it["sensor"]: {"topic": it["sensor"], "kind": it["kind"]} for it in csv.DictReader(file)
            }
        config = Config.model_validate({"sensors": sensors, "alarm": {"pets": pets}})
        summary = ReplaySummary.of(replay_files(config, [home / "events.csv"], [], home / "away.csv", print))
        assert summary.sirens <= (sirens_with_a_pet if home.name == "sdhar" else 0)
        alarms += len(summary.alarms)
    assert 0 < alarms <= 40


@pytest.mark.parametrize(("file", "alarms"), [("walk-single.csv", 1), ("one-echo-still.csv", 0)])
def test_replay_plays_a_recording_in_place_of_a_link(data, file, alarms):
    events = replay_files(Config.model_validate(HOUSE), [], [f"room={data / 'faults' / file}"], None, print)
    assert [alarm.sources for alarm in ReplaySummary.of(events).alarms] == [["link:room"]] * alarms

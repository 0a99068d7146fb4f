"""The detector on real recordings. Only the first test leaves sources out of the model."""

import numpy as np
import pytest

from tests.motion.rooms import SECOND, Packets, recorded
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.errors import DeclinedError
from wavewarden.feature_service.features import extract
from wavewarden.offline.motion.corpus import read_segments
from wavewarden.offline.motion.evaluate import (
    CALIBRATED_LEFT_OUT,
    DEFAULT_LEFT_OUT,
    PAPER_LEFT_OUT,
    MotionEvaluation,
)
from wavewarden.offline.motion.learn import learn
from wavewarden.svm_detector.calibration import calibrate
from wavewarden.svm_detector.detector import Detector
from wavewarden.svm_detector.model import MotionModel


@pytest.fixture(scope="module")
def segments(data):
    return read_segments(data / "csi/recordings.csv")


@pytest.fixture(scope="module")
def quiet(data):
    return recorded(data / "csi/pulse/vacio_02.csv").between(3, 60)  # something stirs in its first seconds


@pytest.fixture(scope="module")
def walk(data):
    return recorded(data / "csi/pulse/mov_02.csv")


def longest_motion(verdicts):
    """In seconds."""
    return max(map(len, "".join("x" if verdict.motion else " " for verdict in verdicts).split(" "))) / SECOND


def test_the_targets_hold_on_sources_that_the_model_never_saw(segments):
    """Field report 6."""
    results = MotionEvaluation(segments).results
    default, calibrated, paper = (
        results[method].figures for method in (DEFAULT_LEFT_OUT, CALIBRATED_LEFT_OUT, PAPER_LEFT_OUT)
    )
    assert default.false + default.missed <= 4.2 < paper.false + paper.missed
    assert calibrated.false <= 4
    assert calibrated.missed <= 2
    assert calibrated.false_events_per_hour <= 32


def test_the_built_in_model_is_what_learning_gives(segments):
    rebuilt = learn(segments, "default", None).model
    vectors = [
        features.default for segment in segments for features in segment.inside[::20] if features.default
    ]
    differences = [abs(rebuilt.margin(vector) - MotionModel().margin(vector)) for vector in vectors]
    assert np.mean(differences) < 0.05, "rebuild it with the command in docs/accuracy/motion.md"


def test_a_quiet_room_raises_no_alarm_on_any_chip(segments):
    """Field report 5. The ialr source is left aside, as some of its quiet blocks show real movement."""
    rooms = [segment for segment in segments if not segment.row.moving and segment.row.source != "ialr"]
    assert len({segment.row.source for segment in rooms}) == 7
    for segment in rooms:
        assert longest_motion(map(Detector(MotionModel()).judge, segment.inside)) < 5, segment.row


@pytest.mark.parametrize("rate", [6, 10, 25, 50])
def test_fewer_packets_give_the_same_answer(quiet, walk, rate):
    assert quiet.at_rate(rate).flagged() < 0.03
    assert walk.at_rate(rate).flagged() > 0.9


def test_a_walk_at_a_third_of_its_speed_is_seen(walk):
    assert Packets(walk.times * 3, walk.amplitudes).flagged() > 0.9


def test_a_change_of_channel_is_no_motion_and_a_later_walk_is_caught(data, tmp_path):
    """Field report 1."""

    def lines(name, channel, start):
        rows = [line.split(",") for line in (data / "csi/pulse" / name).read_text().splitlines()[1000:2000]]
        for number, row in enumerate(rows, start):
            row[16], row[18], row[23] = str(channel), str(number * 10_000), str(number / 100)
        return [",".join(row) for row in rows]

    spliced = [*lines("resp_vacio.csv", 6, 0), *lines("vacio_02.csv", 1, 1000), *lines("mov_02.csv", 1, 2000)]
    (file := tmp_path / "spliced.csv").write_text("\n".join(spliced) + "\n")
    detector, windows = Detector(MotionModel()), list(CsiFile(file).windows())
    moving = [window.time for window in windows if detector.judge(extract(window)).motion]
    assert len({window.stream for window in windows}) == 2
    assert 20 < min(moving) < 22


def test_gain_steps_and_spikes_change_no_decision(quiet):
    """Field report 3."""
    chance, count = np.random.default_rng(0), len(quiet.times)
    steps = chance.uniform(0.3, 3, count)[np.cumsum(chance.random(count) < 0.01)]
    gains = steps * np.where(chance.random(count) < 0.02, 10, 1)
    scaled = quiet.scaled(gains[:, None, None])
    assert [it.motion for it in scaled.verdicts()] == [it.motion for it in quiet.verdicts()]


@pytest.mark.parametrize("start", [0, 13, 27])
def test_a_tenth_of_motion_in_a_calibration_is_refused(quiet, walk, start):
    """Field report 4."""
    mixed = quiet.between(0, start + 0.1).then(walk.between(10, 13)).then(quiet.between(start, 27.1))
    with pytest.raises(DeclinedError, match="not quiet"):
        calibrate(MotionModel(), [mixed.features()])


def test_no_walk_is_taken_for_an_empty_room(segments):
    for segment in (segment for segment in segments if segment.row.moving):
        with pytest.raises(DeclinedError):
            calibrate(MotionModel(), [segment.inside])


def test_values_in_null_bins_change_no_feature(data, tmp_path):
    """Field report 19."""
    lines = (data / "csi/pulse/mov_02.csv").read_text().splitlines()[:500]
    chance, junked = np.random.default_rng(0), []
    for head, _, values in (line.partition("[") for line in lines):
        pairs = np.array(values.strip("] ").split(), int).reshape(64, 2)
        pairs[np.r_[:6, 32, 59:64]] = chance.integers(-128, 128, (12, 2))
        junked.append(f"{head}[{' '.join(map(str, pairs.ravel()))} ]")
    features = []
    for content in (lines, junked):
        (file := tmp_path / "lines.csv").write_text("\n".join(content) + "\n")
        features.append([(it.default, it.paper) for it in map(extract, CsiFile(file).windows())])
    assert features[0][-1][0]
    assert features[0] == features[1]


def test_gaps_and_bursts_give_no_motion(quiet):
    """Field report 20."""
    chance = np.random.default_rng(0)
    pauses = np.where(chance.random(len(quiet.times)) < 0.003, chance.uniform(1, 20, len(quiet.times)), 0)
    verdicts = Packets(np.floor(quiet.times * 8) / 8 + pauses.cumsum(), quiet.amplitudes).verdicts()
    assert {verdict.motion for verdict in verdicts} == {False, None}


def test_a_transmitter_that_switches_antennas_gives_no_lasting_motion_and_hides_no_walk(quiet, walk):
    def switching(packets):
        other = np.cumsum(np.random.default_rng(0).random(len(packets.times)) < 0.02) % 2
        return packets.scaled(1 + other[:, None, None] * np.linspace(-0.7, 0.7, packets.amplitudes.shape[2]))

    assert longest_motion(switching(quiet).verdicts()) < 3
    assert switching(quiet).flagged() < 0.05
    assert switching(walk).flagged() > 0.8

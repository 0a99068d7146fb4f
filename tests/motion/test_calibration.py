"""Fitting a model to a room."""

import numpy as np
import pytest

from tests.motion.rooms import PLAIN, SECOND, simulated, with_margins
from wavewarden.errors import DeclinedError
from wavewarden.svm_detector.calibration import calibrate, train_guided
from wavewarden.svm_detector.calibration_session import CalibrationSession
from wavewarden.svm_detector.detector import Detector
from wavewarden.svm_detector.model import USUAL_THRESHOLD, MotionModel
from wavewarden.svm_detector.stored import MAX_CALIBRATED_TRANSMITTERS, LinkCalibration
from wavewarden_schemas.messages.motion import Calibrate


def room(typical, count=150, seed=0):
    return list(np.random.default_rng(seed).normal(typical, 0.3, count))


def test_a_restless_room_raises_the_threshold_and_stops_its_false_alarms():
    model, _ = calibrate(PLAIN, [with_margins(room(-0.15))])
    later = with_margins(room(-0.15, 3000, seed=1))
    assert any(verdict.motion for verdict in map(Detector(PLAIN).judge, later))
    assert not any(verdict.motion for verdict in map(Detector(model).judge, later))


def test_noise_that_reads_as_motion_all_the_time_is_calibrated_away():
    model, _ = calibrate(PLAIN, [with_margins(room(0.25), residue=0)])
    later = with_margins(room(0.25, 300, seed=1), residue=0)
    assert np.mean([verdict.motion for verdict in map(Detector(PLAIN).judge, later)]) > 0.9
    assert not any(verdict.motion for verdict in map(Detector(model).judge, later))


def test_calibrating_again_lowers_the_threshold_once_the_room_is_calm():
    model, _ = calibrate(MotionModel(svm=PLAIN.svm, threshold=0.8), [with_margins(room(-1.5))])
    assert model.threshold < USUAL_THRESHOLD


def test_a_room_that_turns_restless_keeps_a_threshold_clear_of_that():
    old = MotionModel(svm=PLAIN.svm, threshold=0.8)
    assert calibrate(old, [with_margins([-2] * 100 + [0.1] * 50)]).model.threshold > 0.3


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (with_margins([-2] * 130 + [1.5] * 20), "not quiet: something moved for 1[34]%"),
        (with_margins(room(0.5)), "not quiet"),
        (with_margins(room(0.25, 130), residue=0) + with_margins([1.5] * 20, start=130), "not quiet"),
        (with_margins(room(1.2), residue=0), "too noisy.*guided training"),
        (with_margins([-2] * 2 * SECOND), "too short"),
        (simulated(30, rate=3).features(), "too slow"),
    ],
)
def test_an_unfit_recording_is_declined_with_the_reason(run, reason):
    with pytest.raises(DeclinedError, match=reason):
        calibrate(PLAIN, [run])


def test_guided_training_replaces_a_model_that_misses_the_walks():
    deaf = MotionModel(svm=PLAIN.svm.model_copy(update={"intercept": -9}))
    walks = [simulated(12, speed).features() for speed in (0.2, 0.7, 1.5)]
    model, detail = train_guided(deaf, simulated(12).features(), walks)
    assert "against 0% and 100% before" in detail
    assert simulated(10, seed=5, rate=20).flagged(model) == 0
    assert simulated(10, speed=1, seed=5, rate=20).flagged(model) > 0.8


def test_guided_training_keeps_a_model_that_is_as_good():
    outcome = train_guided(MotionModel(), simulated(12).features(), [simulated(12, 1).features()] * 3)
    assert outcome.model is None


def test_guided_training_is_declined_if_nobody_walked():
    quiet = simulated(36)
    runs = [quiet.between(start, start + 9).features() for start in (0, 9, 18, 27)]
    with pytest.raises(DeclinedError, match="walking hardly showed"):
        train_guided(MotionModel(), runs[0], runs[1:])


def test_a_guided_session_records_four_steps_and_not_the_way_out_and_in():
    session = CalibrationSession(Calibrate(link="hall", action="guided", delay=10, seconds=20), now=0)
    for features in with_margins([0] * 120 * SECOND):
        session.add(features, features.time + 0.1)
    assert [(round(run[0].time), len(run)) for run in session.runs()] == [
        (10, 20 * SECOND),
        (40, 20 * SECOND),
        (60, 20 * SECOND),
        (80, 20 * SECOND),
    ]
    assert [session.instruction(now) for now in (1, 45, 100)] == [
        "leave the room (9 s)",
        "walk about slowly (15 s)",
        None,
    ]


def test_a_session_that_heard_two_transmitters_is_declined():
    session = CalibrationSession(Calibrate(link="hall", delay=0), now=0)
    for transmitter in "ab":
        session.add(with_margins([0], transmitter=transmitter)[0], 1)
    with pytest.raises(DeclinedError, match="transmitter changed"):
        session.runs()


def test_only_the_newest_transmitters_are_remembered():
    calibration = LinkCalibration()
    for number in range(20):
        calibration = calibration.with_model(str(number), MotionModel(threshold=0.5))
    assert list(calibration.models) == [str(number) for number in range(20 - MAX_CALIBRATED_TRANSMITTERS, 20)]

"""A link's own quiet floor, and motion that stands out from it. All input is simulated."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.motion.rooms import PLAIN, SECOND, with_margins
from wavewarden.errors import DeclinedError
from wavewarden.svm_detector.calibration import calibrate
from wavewarden.svm_detector.detector import MAX_DRIFT, Detector
from wavewarden.svm_detector.floor import QuietFloor
from wavewarden.svm_detector.model import USUAL_THRESHOLD

MINUTE = 60 * SECOND


def judged(margins, detector=None, rate=100, **fields):
    return list(map((detector or Detector(PLAIN)).judge, with_margins(margins, rate, **fields)))


@pytest.mark.parametrize(("quiet", "seen"), [(-2.5, True), (-1.2, False)])
def test_the_same_burst_is_motion_in_a_clean_room_and_not_in_a_restless_one(quiet, seen):
    assert judged([quiet] * MINUTE + [-0.5] * 2 * SECOND)[-1].motion is seen


def test_a_floor_is_learnt_in_a_calm_minute_and_counts_from_the_first_window_after_a_restart():
    detector = Detector(PLAIN)
    judged([-2.5] * 50 * SECOND, detector)
    assert detector.learnt_floor is None
    judged([-2.5] * 20 * SECOND, detector, start=50 * SECOND)
    burst = [-0.5] * 2 * SECOND
    assert judged(burst, Detector(PLAIN, floor=detector.learnt_floor))[-1].motion
    assert not judged(burst)[-1].motion


def test_calibration_finds_the_floor_that_a_link_finds_by_itself():
    run = with_margins(np.random.default_rng(0).normal(-2.3, 0.2, 5 * MINUTE).clip(-2.9), 100)
    detector = Detector(PLAIN)
    last = list(map(detector.judge, run))[-1]
    model, _ = calibrate(PLAIN, [run])
    assert model.floor.score == pytest.approx(detector.learnt_floor.score, abs=0.1)
    assert list(map(Detector(model).judge, run))[-1].threshold == pytest.approx(last.threshold, abs=0.1)


@pytest.mark.parametrize("pattern", [[0.6], [-2.5] * 8 * SECOND + [-0.3] * 3 * SECOND])
def test_a_person_who_is_there_from_the_start_is_never_learnt_as_quiet(pattern):
    detector, margins = Detector(PLAIN), pattern * (30 * MINUTE // len(pattern))
    assert judged(margins, detector)[-1].motion
    assert detector.learnt_floor is None
    with pytest.raises(DeclinedError, match="not quiet"):
        calibrate(PLAIN, [with_margins(margins[: 2 * MINUTE], 100)])


def test_a_restless_spell_is_forgotten_within_minutes():
    detector = Detector(PLAIN, floor=QuietFloor(score=-0.7, strength=0))
    thresholds = [verdict.threshold for verdict in judged([-2.5] * 4 * MINUTE, detector)]
    assert thresholds[0] > USUAL_THRESHOLD
    assert thresholds[-1] < -0.7


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.floats(-2.9, 2.9), st.integers(1, 3 * MINUTE)), max_size=6),
    st.floats(-100, 100),
    st.sampled_from([10, 40, 100]),
)
def test_nothing_that_is_learnt_or_stored_makes_a_link_deafer_than_its_bound(spells, stored, rate):
    margins = [margin for margin, count in spells for _ in range(count)] + [2] * 4 * SECOND
    verdicts = judged(margins, Detector(PLAIN, floor=QuietFloor(score=stored, strength=stored)), rate)
    assert max(verdict.threshold for verdict in verdicts) <= USUAL_THRESHOLD + MAX_DRIFT
    assert verdicts[-1].motion


@pytest.mark.parametrize("moves_on", [True, False])
def test_a_burst_just_under_the_threshold_is_faint_motion_if_it_leaves_new_profiles(moves_on):
    """Without that, the transmitter switches between two antennas."""
    quiet, detector = 20 * SECOND, Detector(PLAIN)
    for number, features in enumerate(with_margins([-2] * quiet + [0.2] * 3 * SECOND, rate=14)):
        place = number if moves_on and number >= quiet else number // 4 % 2
        verdict = detector.judge(features.model_copy(update={"profile": [place], "noise": [0.01]}))
    assert (verdict.motion, verdict.faint) == (moves_on, moves_on)

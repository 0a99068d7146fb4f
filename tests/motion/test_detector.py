"""From margins to verdicts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.motion.rooms import PLAIN, SECOND, simulated, with_margins
from wavewarden.svm_detector.detector import MAX_DRIFT, Detector, SequenceFilter
from wavewarden.svm_detector.model import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, USUAL_THRESHOLD, MotionModel

HOUR = 3600 * SECOND


def motions(margins, detector=None, **fields):
    return [
        verdict.motion
        for verdict in map((detector or Detector(PLAIN)).judge, with_margins(margins, **fields))
    ]


@pytest.mark.parametrize("rate", [10, 30, 100, 200])
@pytest.mark.parametrize("speed", [0, 0.2, 0.7, 1.5])
def test_a_simulated_walker_is_seen_at_the_papers_speeds_and_any_rate(rate, speed):
    verdicts = simulated(8, rate=rate).then(simulated(15, speed, rate)).verdicts()[-12 * SECOND :]
    flagged = sum(verdict.motion for verdict in verdicts) / len(verdicts)
    assert flagged > 0.8 if speed else flagged < 0.05


def test_a_pause_in_a_long_walk_is_bridged_but_its_end_is_not():
    seen = motions([2] * 10 * SECOND + [-0.8] * SECOND + [2] * SECOND + [-2] * 3 * SECOND, rate=100)
    assert all(seen[: 12 * SECOND])
    assert not any(seen[14 * SECOND :])


def test_a_blip_is_not_held():
    assert sum(motions([-2] * 10 + [2] + [-2] * 20)) <= 2


def test_one_wild_window_of_a_slow_link_is_no_motion():
    assert not any(motions([-2] * 10 + [2.9] + [-2] * 20, rate=10))


@pytest.mark.parametrize("change", [{"stream": "two", "start": 50}, {"start": 100}])
def test_motion_is_not_carried_over_a_new_stream_or_a_silence(change):
    detector = Detector(PLAIN)
    assert motions([2] * 50, detector)[-1]
    assert motions([-0.1], detector, **change) == [False]


def test_features_of_another_release_give_no_verdict():
    verdict = Detector(PLAIN).judge(with_margins([2], feature_set=99)[0])
    assert verdict.motion is None
    assert "update" in verdict.reason


def test_slow_drift_is_followed_within_bounds_and_back():
    detector = Detector(PLAIN)
    creeping = [-1 + 1.35 * min(1, window / (3 * HOUR)) for window in range(4 * HOUR)]
    assert not any(motions(creeping, detector))
    assert detector.threshold == pytest.approx(USUAL_THRESHOLD + MAX_DRIFT)
    motions([-2] * HOUR, detector, start=4 * HOUR)
    assert detector.threshold < USUAL_THRESHOLD


@pytest.mark.parametrize("pattern", [[0.3], [0.6] * 5 * SECOND + [-0.3] * 40 * SECOND])
def test_motion_that_goes_on_or_keeps_coming_back_is_never_learnt(pattern):
    detector = Detector(PLAIN)
    seen = motions(pattern * (2 * HOUR // len(pattern)), detector)
    assert any(seen[-len(pattern) :])
    assert detector.threshold == USUAL_THRESHOLD


@given(st.integers(-3, 3), st.floats(LOWEST_THRESHOLD, HIGHEST_THRESHOLD))
def test_no_setting_blinds_a_link_or_makes_it_cry_wolf(sensitivity, threshold):
    detector = Detector(MotionModel(svm=PLAIN.svm, threshold=threshold), sensitivity)
    seen = motions([-1.5] * 20 + [1.5] * 20, detector)
    assert not any(seen[:20])
    assert seen[-1]


def test_sensitivity_decides_weak_motion():
    assert [motions([0.1] * 30, Detector(PLAIN, level))[-1] for level in (-3, 0, 3)] == [False, False, True]


@given(st.lists(st.integers(0, 30)))
def test_only_ever_newer_windows_are_admitted(arrivals):
    order, windows = SequenceFilter(), with_margins([0] * 31)
    admitted = [number for number in arrivals if order.admits(windows[number])]
    assert admitted == sorted(set(admitted))
    assert admitted[-1:] == sorted(arrivals)[-1:]


def test_a_window_of_a_stream_that_has_ended_is_late():
    order, old, new = SequenceFilter(), with_margins([0] * 9), with_margins([0] * 2, stream="two")
    assert [order.admits(it) for it in (old[7], new[0], old[8], new[1])] == [True, True, False, True]

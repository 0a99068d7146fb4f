"""The features of one window, and the SVM that reads them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.svm import SVC

from tests.motion.rooms import Packets, simulated
from wavewarden.feature_service.features import extract
from wavewarden.svm_detector.learning import MotionExamples, train_paper
from wavewarden.svm_detector.model import HIGHEST_THRESHOLD, MotionModel
from wavewarden_schemas.messages.motion import FEATURE_NAMES

WALK = simulated(4, speed=0.7)


@pytest.mark.parametrize("antennas", [1, 3])
def test_the_papers_features_are_its_equations_over_the_last_second(antennas):
    amplitudes = np.random.default_rng(0).normal(500, 2, (60, antennas, 30))
    window = Packets(np.arange(60) * 0.049, amplitudes).window()
    last_second = amplitudes[-21:].mean(axis=1)
    assert extract(window).paper == pytest.approx(
        [last_second.mean(), last_second.var(axis=0).mean()], rel=1e-3
    )


def test_the_papers_method_scores_as_scikit_learn_does():
    chance = np.random.default_rng(0)
    features = chance.uniform((10, 0), (30, 9), (200, 2))
    moving = features[:, 1] + chance.normal(0, 1, 200) > 4
    scaled = (features - features.min(axis=0)) / np.ptp(features, axis=0)
    expected = SVC(C=0.8, gamma=20).fit(scaled, moving).decision_function(scaled)
    margin = train_paper(MotionExamples(features, moving)).margin
    assert [margin(row) for row in features.tolist()] == pytest.approx(expected, abs=0.005)


@given(arrays(float, len(WALK.times), elements=st.floats(1e-3, 1e3)))
def test_the_gain_of_each_packet_changes_no_default_feature(gains):
    """Field report 3."""
    scaled = extract(WALK.scaled(gains[:, None, None]).window())
    assert scaled.default == pytest.approx(extract(WALK.window()).default, abs=0.02)


def test_repeated_packets_do_not_make_noise_look_like_motion():
    quiet = simulated(10, rate=50)
    repeated = Packets(np.arange(1000) / 100, quiet.amplitudes.repeat(2, axis=0))
    assert repeated.flagged() == 0


def only_noise(antennas, tones):
    amplitudes = np.random.default_rng(0).rayleigh(10, (len(WALK.times), antennas, tones))
    return Packets(WALK.times, amplitudes.astype(np.float32))


@pytest.mark.parametrize(
    ("packets", "reason"),
    [
        (WALK.at_rate(3), "too slow"),
        (WALK.keep(slice(30)), "waiting"),
        (WALK.keep(slice(1)), "waiting"),
        (Packets(WALK.times, WALK.amplitudes[:, :, :4]), "too few tones"),
        (Packets(WALK.times, np.ones_like(WALK.amplitudes)), "repeats the same CSI"),
        (WALK.scaled(0), "repeats the same CSI"),
        *[(only_noise(*shape), "mostly noise") for shape in ((1, 51), (3, 30), (1, 242))],
    ],
)
def test_a_window_that_cannot_tell_has_no_features_and_says_why(packets, reason):
    features = extract(packets.window())
    assert (features.default, features.paper) == ([], [])
    assert reason in features.unfit


@given(
    st.integers(1, 128),
    st.integers(1, 3),
    st.integers(1, 300),
    st.floats(1e-4, 2),
    st.floats(-6, 6),
    st.floats(0, 1),
)
def test_any_shape_of_window_gives_finite_features_or_a_reason(count, antennas, tones, pause, power, zeros):
    chance = np.random.default_rng(count)
    amplitudes = (
        chance.random((count, antennas, tones)) * 10**power * (chance.random((count, antennas, 1)) > zeros)
    )
    features = extract(Packets(np.arange(count) * pause, amplitudes).window())
    assert features.unfit or len(features.default) == len(FEATURE_NAMES["default"])


@pytest.mark.parametrize("value", [np.nan, np.inf, -1, 1e30])
def test_a_window_of_impossible_amplitudes_is_rejected(value):
    amplitudes = WALK.amplitudes.copy()
    amplitudes[-3, 0, 5] = value
    with pytest.raises(ValueError, match="amplitudes"):
        extract(Packets(WALK.times, amplitudes).window())


def test_motion_more_violent_than_any_in_training_is_still_motion():
    vector = extract(simulated(4, speed=1.5).window()).default
    vector[FEATURE_NAMES["default"].index("strength")] = 50
    assert MotionModel().margin(vector) > HIGHEST_THRESHOLD

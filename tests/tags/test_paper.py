"""The published method."""

import json

import numpy as np
import pytest

from tests.tags.flat import judged, track
from wavewarden.mold_detector.paper import PaperModel, table_difference
from wavewarden_schemas.config.tags import Paper

RECEIVERS = ["a", "b"]
DESK, DOOR, RARE = [[-72, -55], [-78, -51]], [[-45, -85]], [[-30, -30]]


def learnt(**parameters):
    model = PaperModel(Paper(**parameters))
    model.admit(RECEIVERS)
    model.learn(track(np.array(DESK * 10 + DOOR * 10 + RARE * 4, float), receivers=RECEIVERS))
    return model


def verdict(model, samples):
    return judged(model, np.array(samples, float), receivers=RECEIVERS)[-1]


def test_the_papers_own_counts_give_4_47_and_5_36(data):
    """The paper prints 7.21 for the second, which is the abnormal table against the normal one."""
    counts = json.loads((data / "tags/paper-transition-counts.json").read_text())
    learning, normal, abnormal = (
        np.array(counts[name], float) for name in ("learning", "normal", "abnormal")
    )
    assert round(table_difference(learning, normal), 2) == 4.47
    assert round(table_difference(learning, abnormal), 2) == 5.36
    assert round(table_difference(normal, abnormal), 2) == 7.22


def test_tuples_are_rounded_down_filtered_and_molded():
    model = learnt()
    assert model.common() == [(-8, -6), (-5, -9)]
    assert [(box.low.tolist(), box.high.tolist()) for box in model.mold()] == [
        ([-79, -56], [-71, -50]),
        ([-46, -86], [-44, -84]),
    ]
    assert model.transitions().tolist() == [[19, 1], [0, 9]]


def test_each_parameter_has_its_effect():
    assert len(learnt(epsilon=4).common()) == 3
    assert len(learnt(psi=5).common()) == 3
    assert len(learnt(delta=5).mold()) == 3
    assert learnt(zeta=3).mold()[1].low.tolist() == [-48, -88]
    assert learnt(kappa=1).transitions().tolist() == [[19]]


@pytest.mark.parametrize(("outside", "mu", "intruder"), [(18, 70, False), (19, 70, True), (19, 60, False)])
def test_under_mu_percent_in_the_mold_is_an_intruder(outside, mu, intruder):
    assert verdict(learnt(mu=mu), DOOR * (60 - outside) + [[-49, -85]] * outside).intruder is intruder


def test_another_order_among_the_same_places_is_an_intruder():
    pacing = (DESK[:1] + DOOR) * 30
    assert "transition table" in verdict(learnt(tau=3), pacing).reason
    assert (verdict(learnt(tau=3), pacing).intruder, verdict(learnt(), pacing).intruder) == (True, False)

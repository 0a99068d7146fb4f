"""One tag's enrolment, on a simulated clock."""

from datetime import UTC

import pytest

from tests.tags.flat import ADDRESS, MIDNIGHT, ROOMS, USUAL, tuples, walk
from wavewarden.errors import WavewardenError
from wavewarden.mold_detector.stored import TagFile
from wavewarden.mold_detector.tag import TagDetector
from wavewarden_schemas.config.tags import Tag
from wavewarden_schemas.messages.tags import TagTuple

DAY = 86_400


class Life:
    def __init__(self, **settings):
        self.tag, self.now = Tag(id=ADDRESS, **settings), MIDNIGHT
        self.detector = TagDetector("keys", self.tag, UTC, None)

    def live(self, stays, may_learn=True):
        for sample in tuples(walk(stays, seed=self.now), self.now + 1):
            self.detector.update(sample, may_learn=may_learn)
        self.now = sample.time
        return self.detector.state(self.now, may_learn=may_learn)

    def restart(self):
        self.detector = TagDetector(
            "keys", self.tag, UTC, TagFile.model_validate_json(self.detector.saved().model_dump_json())
        )


def test_enrolment_lasts_seven_days_across_restarts_and_gives_no_verdict_before():
    life = Life()
    for day in range(7):
        life.now = MIDNIGHT + day * DAY
        state = life.live(USUAL * 13)
        assert (state.learning, state.intruder, state.anomaly) == ("learning", None, None)
        assert state.progress == pytest.approx(day / 7, abs=0.01)
        life.restart()
    life.now = MIDNIGHT + 7 * DAY
    state = life.live(USUAL)
    assert (state.learning, state.progress, state.intruder) == ("learnt", 1, False)
    life.restart()
    assert life.live([("lounge", 40), ("attic", 60)]).intruder


def test_a_noisy_tag_that_lies_in_an_unusual_place_raises_nothing_after_a_restart():
    life = Life()
    life.live(USUAL)
    life.detector.stop()
    life.restart()
    states = [life.live([("attic", 20)]) for _ in range(9)]
    assert not any(state.intruder for state in states)
    assert states[-1].reason == "lying still"


@pytest.mark.parametrize(
    ("stays", "reason"),
    [
        ([("lounge", 60), ("attic", 90), ("hall", 20)], "it left the home while it was carried unusually"),
        ([("lounge", 60), ("attic", 90), ("hall", 240)], "away"),
        (USUAL, "away"),
    ],
)
def test_a_tag_that_leaves_with_an_unusual_carrier_is_not_calmly_away(stays, reason):
    life = Life()
    life.live(USUAL)
    life.detector.stop()
    life.live(stays)
    for second in range(1, 200):
        silence = TagTuple(
            tag="keys", time=life.now + second, levels=dict.fromkeys(ROOMS), present=second < 180
        )
        life.detector.update(silence, may_learn=True)
    life.now += 200
    assert life.detector.state(life.now, may_learn=True).reason == reason
    assert life.detector.left_unusually is (reason != "away")
    life.live([("hall", 5)])
    assert not life.detector.left_unusually


def test_a_week_of_absence_is_no_enrolment():
    life = Life()
    life.live(USUAL)
    life.now += 8 * DAY
    assert life.live(USUAL).learning == "learning"


@pytest.mark.parametrize("method", ["default", "paper"])
def test_it_can_be_ended_sooner_but_not_on_too_little(method):
    life = Life(method=method)
    life.live([("hall", 100)])
    assert "no model" in life.detector.stop()
    assert life.live([("hall", 60)]).learning == "stopped"
    life.detector.start()
    life.live(USUAL * 3)
    life.detector.stop()
    assert life.live([("attic", 70)]).intruder


def test_nothing_is_learnt_while_paused():
    life = Life()
    life.live(USUAL)
    assert life.live([("attic", 600)], may_learn=False).learning == "paused"
    life.detector.stop()
    assert life.live([("attic", 70)]).intruder


def test_that_was_me_adds_the_unusual_period_even_an_hour_and_a_restart_later():
    life = Life()
    life.live(USUAL * 5)
    life.detector.stop()
    with pytest.raises(WavewardenError, match="no unusual spell"):
        life.detector.that_was_me()
    assert life.live([("lounge", 60), ("attic", 60)]).intruder
    life.live(USUAL * 10)
    life.restart()
    life.detector.that_was_me()
    life.restart()
    assert life.live([("lounge", 60), ("attic", 90)]).intruder is False


def test_forgetting_starts_anew():
    life = Life()
    life.live(USUAL)
    life.detector.stop()
    life.detector.forget()
    life.live([("attic", 200)])
    life.detector.stop()
    assert life.live([("hall", 70)]).intruder


def test_a_receiver_added_late_in_the_enrolment_raises_nothing_in_the_places_that_it_missed():
    life = Life()
    life.live(USUAL * 3)
    for stays, learning in (([("hall", 70)], True), ([("lounge", 120)], False)):
        for sample in tuples(walk(stays), life.now + 1):
            life.detector.update(
                sample.model_copy(update={"levels": sample.levels | {"new": -50}}), may_learn=True
            )
        life.now = sample.time
        if learning:
            life.detector.stop()
    assert life.detector.verdict.intruder is False

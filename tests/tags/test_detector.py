"""The default method's behaviour, on a simulated flat."""

from datetime import UTC
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tags.flat import MIDNIGHT, ROOMS, USUAL, enrolled, judged, track, walk
from wavewarden.mold_detector import methods
from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.stored import MAX_CELLS


@pytest.fixture(scope="module")
def model():
    return enrolled()


def flagged(verdicts):
    return [verdict for verdict in verdicts if verdict.intruder]


def test_the_owner_passes_and_an_unusual_place_does_not(model):
    verdicts = judged(model, walk([("lounge", 120), ("hall", 120), ("attic", 60)]))
    assert (verdicts[0].intruder, verdicts[7].intruder) == (None, False)
    assert 240 < flagged(verdicts)[0].time - MIDNIGHT <= 285
    assert verdicts[-1].reason == "carried in an unusual place, nearest to attic"


@pytest.mark.parametrize("shift", [-8, 8])
def test_a_weaker_battery_or_another_pocket_is_no_intruder(model, shift):
    assert not flagged(judged(model, walk(USUAL) + shift))


def test_a_tag_lying_still_raises_nothing_wherever_it_lies(model):
    verdicts = judged(model, walk([("attic", 3600)], still=True))
    assert not flagged(verdicts)
    assert (verdicts[-1].reason, verdicts[-1].still, verdicts[-1].anomaly > 1) == ("lying still", True, True)


def test_slow_noisy_scanners_do_not_make_a_still_tag_seem_carried(model):
    levels = walk([("attic", 360)]).repeat(10, axis=0)
    assert not flagged(judged(model, levels)[70:])


def test_many_faint_receivers_do_not_make_a_still_tag_seem_carried():
    random, names = np.random.default_rng(0), [str(number) for number in range(20)]
    model = DefaultModel(UTC)
    model.admit(names)
    model.learn(track(np.linspace(-95, -60, 20) + random.normal(0, 3, (200, 20)), receivers=names))
    levels = np.linspace(-60, -98, 20) + random.normal(0, 3, (720, 20))
    verdicts = judged(model, np.where(levels > -95, levels, np.nan).repeat(5, axis=0), receivers=names)
    assert {verdict.reason for verdict in verdicts[50:]} == {"lying still"}


def test_a_tag_that_sways_in_one_place_stays_carried(model):
    sway = np.random.default_rng(0).normal(0, 8, (240, len(ROOMS)))
    levels = (walk([("attic", 240)]) + sway).repeat(5, axis=0)
    assert np.mean([verdict.intruder for verdict in judged(model, levels)[50:]]) > 0.9


def test_a_tag_put_down_in_an_unusual_place_calms_down_until_it_is_moved(model):
    verdicts = judged(model, walk([("hall", 100), ("attic", 900), ("study", 60)], still=True))
    by_second = {verdict.time - MIDNIGHT: verdict.intruder for verdict in verdicts}
    assert (by_second[160], by_second[1060]) == (True, True)
    assert not any(by_second[second] for second in range(500, 1000, 5))


@pytest.mark.parametrize(("room", "intruder"), [("attic", False), ("study", True)])
def test_a_phone_that_wakes_where_it_fell_asleep_was_not_carried(model, room, intruder):
    """Field report 22."""
    levels = np.concatenate([walk([("attic", 400)]), np.full((900, 5), np.nan), walk([(room, 90)], seed=5)])
    assert judged(model, levels)[-1].intruder is intruder


def test_a_silent_phone_gets_no_verdict(model):
    """Field report 22."""
    verdicts = judged(
        model, np.concatenate([walk([("lounge", 120)]), np.full((900, 5), np.nan), walk(USUAL)])
    )
    assert not flagged(verdicts)
    assert verdicts[100].intruder is None


def test_a_receiver_that_cannot_hear_a_place_is_not_taken_for_lost():
    """Upstairs, the hall's receiver is silent while the others sound much as they do in the hall."""
    model, levels = enrolled([("hall", 240)]), walk([("hall", 170)])
    levels[:, 0] = np.nan
    assert all(verdict.intruder and not verdict.changes for verdict in judged(model, levels)[12:])


@pytest.mark.parametrize("lost", ["kitchen", "lounge"])
def test_a_receiver_that_is_known_to_be_offline_is_no_intruder(model, lost):
    levels, scorer = walk(USUAL * 2), methods.scorer_for(model)
    rest = [room for room in ROOMS if room != lost]
    parts = (
        track(levels[:100]),
        track(np.delete(levels[100:600], ROOMS.index(lost), axis=1), MIDNIGHT + 101, rest),
        track(levels[600:], MIDNIGHT + 601),
    )
    verdicts = [verdict for part in parts for verdict in scorer.feed(part)]
    assert {verdict.intruder for verdict in verdicts[8:]} == {False}


def test_receivers_that_come_in_one_by_one_at_a_start_all_count_as_working(model):
    levels, scorer = walk(USUAL), methods.scorer_for(model)
    parts = [track(levels[it : it + 1, :it], MIDNIGHT + 1 + it, ROOMS[:it]) for it in range(3)]
    verdicts = [
        verdict for part in (*parts, track(levels[3:], MIDNIGHT + 4)) for verdict in scorer.feed(part)
    ]
    assert not [verdict for verdict in verdicts if "receivers" in verdict.reason]
    assert {verdict.intruder for verdict in verdicts[8:]} == {False}


def test_a_receiver_that_still_hears_the_tag_faintly_is_not_lost():
    model, levels = enrolled([("hall", 240)]), walk([("hall", 170)])
    levels[:, 0] = np.where(np.arange(170) % 45 < 25, -92, np.nan)
    assert all(verdict.anomaly > 1 and not verdict.changes for verdict in judged(model, levels)[12:])


def test_offline_receivers_are_left_out(model):
    working = ["lounge", "study", "attic"]
    assert not flagged(judged(model, walk(USUAL)[:, 2:], receivers=working))
    assert flagged(judged(model, walk([("attic", 90)])[:, 2:], receivers=working))
    assert judged(model, walk(USUAL)[:, :1], receivers=["hall"])[-1].intruder is None


def test_an_added_receiver_is_reported_and_changes_nothing(model):
    levels = walk(USUAL)
    verdicts = judged(model, np.column_stack([levels, np.full(len(levels), -40)]), receivers=[*ROOMS, "new"])
    assert [it.anomaly for it in verdicts] == [it.anomaly for it in judged(model, levels)]
    assert verdicts[-1].changes == {"new": "added"}


def test_a_receiver_that_was_unplugged_and_misfits_is_reported_as_moved_and_is_no_intruder(model):
    levels, scorer = (
        walk([("kitchen", 400), ("lounge", 200), ("kitchen", 100), ("attic", 70)]),
        methods.scorer_for(model),
    )
    levels[200:, 3] = levels[200:, 1] - 2  # the study's receiver now stands in the kitchen
    between = [0, 1, 2, 4]
    parts = (
        track(levels[:180]),
        track(levels[180:200, between], MIDNIGHT + 181, [ROOMS[column] for column in between]),
        track(levels[200:], MIDNIGHT + 201),
    )
    verdicts = [verdict for part in parts for verdict in scorer.feed(part)]
    assert scorer.moved == "study"
    assert flagged(verdicts)[0].time - MIDNIGHT > 700  # and a real intruder is still seen


def test_a_receiver_is_no_longer_taken_as_moved_once_all_fits_where_it_is_loudest(model):
    scorer = methods.scorer_for(model, moved="lounge")
    list(scorer.feed(track(walk([("hall", 100)]))))
    assert scorer.moved == "lounge"
    list(scorer.feed(track(walk([("lounge", 200)]), MIDNIGHT + 101)))
    assert scorer.moved is None


def test_a_network_outage_excuses_no_receiver(model):
    levels, scorer = walk([("lounge", 200), ("study", 200)]), methods.scorer_for(model)
    parts = (
        track(levels[:60]),
        track(levels[60:70, :1], MIDNIGHT + 61, ROOMS[:1]),
        track(levels[70:80, :3], MIDNIGHT + 71, ROOMS[:3]),
        track(levels[80:90, [0, 1, 2, 4]], MIDNIGHT + 81, [*ROOMS[:3], "attic"]),
        track(levels[90:], MIDNIGHT + 91),
    )
    verdicts = [verdict for part in parts for verdict in scorer.feed(part)]
    assert (verdicts[60].intruder, scorer.moved) == (True, None)


def test_an_outage_during_enrolment_is_not_learnt():
    model = enrolled()
    model.learn(track(walk([("hall", 600)])[:, 1:], MIDNIGHT + 1000, ROOMS[1:]))
    assert model.mold.centres[:, :3].max(axis=1).min() > -75


def test_an_unusual_route_between_usual_places():
    round_trip = [("hall", 20), ("lounge", 20), ("attic", 20)]
    model = enrolled(round_trip * 120)
    assert not flagged(judged(model, walk(round_trip * 5)))
    assert "unusual route" in flagged(judged(model, walk(round_trip[::-1] * 5)))[-1].reason


@pytest.mark.parametrize(("days", "unusual"), [(2, False), (14, True)])
def test_the_hour_counts_once_there_are_days_of_data(days, unusual):
    model = DefaultModel(UTC)
    model.admit(ROOMS)
    for hour in range(24 * days):
        stays = [("lounge", 60), ("attic", 60)] if 9 <= hour % 24 < 17 else [("lounge", 60), ("hall", 60)]
        model.learn(track(walk(stays, seed=hour), MIDNIGHT + 3600 * hour + 1))
    visit = walk([("lounge", 60), ("attic", 90)])
    assert not flagged(judged(model, visit, start=MIDNIGHT + 12 * 3600))
    at_night = judged(model, visit, start=MIDNIGHT + 3 * 3600)[-1]
    assert (at_night.intruder, "attic at an unusual hour" in at_night.reason) == (unusual, unusual)


def test_the_threshold_is_lower_once_the_owner_has_come_back_to_every_place():
    once = [("hall", 40), ("kitchen", 40), ("lounge", 40), ("study", 40), ("attic", 40)]
    assert enrolled(once * 4).mold.threshold() < 0.7 * enrolled(once).mold.threshold()


def test_the_threshold_follows_the_owners_own_days():
    def threshold(daily_shift):
        model, random = DefaultModel(UTC), np.random.default_rng(0)
        model.admit(ROOMS)
        for day in range(6):
            levels = np.minimum(walk(USUAL * 24, seed=day) + random.normal(0, daily_shift, 5), -20)
            model.learn(track(levels, MIDNIGHT + day * 86_400 + 1))
        return model.mold.threshold()

    assert threshold(0) < threshold(6) <= threshold(12)


def test_the_threshold_follows_the_scatter_of_many_swaying_receivers():
    random, names = np.random.default_rng(0), [str(number) for number in range(20)]

    def swaying():
        return track(random.normal(-70, 10, (60, 20)).repeat(5, axis=0), receivers=names)

    model = DefaultModel(UTC)
    model.admit(names)
    model.learn(swaying())
    assert not flagged(methods.scorer_for(model).feed(swaying()))


def test_a_stored_model_keeps_its_time_zone():
    stored = DefaultModel(ZoneInfo("Asia/Tokyo")).stored()
    assert methods.restore(stored, UTC).tz == ZoneInfo("Asia/Tokyo")


def test_the_mold_stays_bounded_and_loses_no_sample():
    model = DefaultModel(UTC)
    model.admit([str(number) for number in range(12)])
    levels = np.random.default_rng(0).uniform(-100, -50, (600, 12)).repeat(20, axis=0)
    model.learn(track(levels, receivers=model.receivers))
    assert len(model.mold.counts) <= MAX_CELLS
    assert model.mold.counts.sum() == len(levels) / 5 - 1


@pytest.mark.parametrize("method", ["default", "paper"])
@settings(max_examples=15)
@given(cuts=st.sets(st.integers(1, 199), max_size=8))
def test_verdicts_do_not_depend_on_how_the_seconds_arrive(method, cuts):
    model, levels = enrolled(method=method), walk([("hall", 100), ("attic", 100)])
    scorer, starts = methods.scorer_for(model), [0, *sorted(cuts)]
    parts = zip(starts, np.split(levels, starts[1:]), strict=True)
    pieced = [verdict for start, part in parts for verdict in scorer.feed(track(part, MIDNIGHT + 1 + start))]
    assert pieced == judged(model, levels)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_stored_model_judges_as_the_original(method):
    model, levels = enrolled(method=method), walk([("hall", 100), ("attic", 100)])
    stored = model.stored()
    copy = methods.restore(type(stored).model_validate_json(stored.model_dump_json()), UTC)
    anomalies = [[verdict.anomaly or 0 for verdict in judged(it, levels)] for it in (model, copy)]
    assert anomalies[1] == pytest.approx(anomalies[0], abs=0.02)

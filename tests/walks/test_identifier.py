"""Who is walking, and strangers, in a simulated home with six sensors."""

import math
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import walks as home
from tests.support.walks import BURGLAR, DAY, NIGHT, NOON, ROUTES, days, learn, model, verdicts, walk
from wavewarden.errors import DeclinedError, WavewardenError
from wavewarden.trajectory_identifier.features import feature_count
from wavewarden.trajectory_identifier.identifier import Identifier
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.residents import Residents
from wavewarden.trajectory_identifier.sensor_map import in_words
from wavewarden.trajectory_identifier.trace import FadingTrace, strengths
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkCutter
from wavewarden_schemas.method import Method

streams = st.lists(st.tuples(st.floats(0, 700), st.sampled_from([*home.PLACES, "new"])), max_size=60)


def events_of(stream):
    time = NOON
    return [SensorEvent(time := time + gap, sensor) for gap, sensor in stream]


def test_the_trace_follows_the_papers_equation():
    trace = FadingTrace(3)
    for cell in (0, 0, 1):
        trace.step(cell)
    stayed = math.tanh(0.8 * math.tanh(1) + 1)
    assert trace.values.tolist() == pytest.approx([0.8 * stayed, math.tanh(1), 0])
    assert strengths("aab") == pytest.approx([0.64 * math.tanh(1), 0.8 * stayed, math.tanh(1)], abs=1e-3)


def test_quiet_ends_a_walk_and_a_bounce_is_no_point():
    cutter = WalkCutter(UTC)
    points = [cutter.update(NOON + time, "hall") for time in (0, 0.3, 100, 300)]
    assert [point and point.walk for point in points] == [1, None, 1, 2]


def test_a_clock_that_is_set_back_mutes_no_sensor():
    cutter = WalkCutter(UTC)
    assert all(cutter.update(time, "hall") for time in (NOON, NOON - 3600, NOON - 3590))


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("people", [("ann",), ("ann", "bob"), ("ann", "bob", "cat")])
def test_each_resident_is_named(people, method):
    for person in people:
        last = verdicts(model(people, method), walk(ROUTES[person], NOON))[-1]
        assert (last.person, last.stranger) == (person, False if method == "default" else None)


def test_the_shared_start_of_two_routes_is_unknown_until_they_part():
    assert [verdict.person for verdict in verdicts(model(), walk(ROUTES["bob"], NOON))[:3]] == [
        None,
        None,
        "bob",
    ]


@pytest.mark.parametrize(
    ("chances", "named"), [((0.45, 0.2, 0.2, 0.15), "ann"), ((0.35, 0.33, 0.3, 0.02), None)]
)
def test_among_many_residents_a_name_needs_a_lead_over_the_runner_up(chances, named):
    weights = [[0] * feature_count(len(home.PLACES)) + [math.log(chance)] for chance in chances]
    residents = Residents(labels=["ann", "bob", "cat", "dan"], weights=weights)
    fixed = model().model_copy(update={"residents": residents, "habits": None})
    last = verdicts(fixed, walk(ROUTES["ann"], NOON))[-1]
    assert (last.person, last.confidence) == (named, chances[0])


def test_pace_alone_tells_two_residents_apart():
    paces = {"ann": 2, "bob": 9}
    people = ["ann", "bob", "bob", "ann", "bob", "ann", "ann"] * 20
    events = [
        e for n, who in enumerate(people) for e in walk(ROUTES["ann"], NOON + 5000 * n, who, paces[who])
    ]
    learnt = learn(events)
    for person, pace in paces.items():
        assert verdicts(learnt, walk(ROUTES["ann"], NOON - DAY, pace=pace))[-1].person == person


@pytest.mark.parametrize("people", [("ann",), ("ann", "bob", "cat")])
def test_a_stranger_is_flagged_after_some_points_and_gets_no_name(people):
    found = verdicts(model(people), walk(BURGLAR, NOON))
    assert not found[0].stranger
    assert (found[-1].stranger, found[-1].person) == (True, None)


def test_the_residents_later_days_raise_no_alert():
    assert not any(verdict.stranger for verdict in verdicts(model(), days(20, until=NOON + 20 * DAY)))


def test_a_reason_shows_no_raw_id():
    assert [in_words(name) for name in ("link:box_room", "front_door")] == ["box room (Wi-Fi)", "front door"]


def test_an_alert_ends_with_the_visit():
    found = verdicts(model(), walk(BURGLAR, NOON) + walk(ROUTES["ann"], NOON + 700))
    assert not any(verdict.stranger for verdict in found[len(BURGLAR) :])


def test_hours_are_the_homes_own_across_a_change_of_the_clocks():
    """Learnt in winter, 01:00 in Paris is as usual in summer, when it is an hour earlier in UTC."""
    paris, summer = ZoneInfo("Europe/Paris"), NOON + 200 * DAY + DAY / 2
    learnt = learn(days(), tz=paris)
    winter = verdicts(learnt, walk(NIGHT, NOON + DAY / 2), paris)
    assert verdicts(learnt, walk(NIGHT, summer - 3600), paris) == winter
    assert not winter[-1].stranger
    auckland = ZoneInfo("Pacific/Auckland")
    assert verdicts(learnt, walk(NIGHT, summer - 3600), auckland) == winter
    zoneless = learnt.model_copy(update={"timezone": None})
    assert verdicts(zoneless, walk(NIGHT, summer), auckland)[-1].anomaly > 0.5 + winter[-1].anomaly


@given(st.sampled_from(list(home.PLACES)), st.floats(0.1, 400))
@settings(max_examples=30)
def test_one_faulty_sensor_never_makes_a_stranger(sensor, period):
    assert not any(verdict.stranger for verdict in verdicts(model(), walk([sensor] * 300, NOON, pace=period)))


def test_a_resident_is_named_through_the_chatter_of_another_sensor():
    chatter = walk(["study"] * 1750, NOON - 1900, pace=1.1)
    found = verdicts(model(), chatter + walk(ROUTES["bob"], NOON))
    assert (found[-1].person, any(verdict.stranger for verdict in found)) == ("bob", False)


@pytest.mark.parametrize("dead", ["door", "hall"])
def test_a_dead_sensor_makes_no_stranger(dead):
    later = [event for event in days(5, until=NOON + 5 * DAY) if event.sensor != dead]
    assert not any(verdict.stranger for verdict in verdicts(model(), later))
    assert verdicts(model(), walk([name for name in ROUTES["bob"] if name != dead], NOON))[-1].person == "bob"


def test_a_new_sensor_changes_no_verdict():
    usual = walk(ROUTES["ann"], NOON)
    both = verdicts(model(), usual + walk(["landing"] * len(usual), NOON + 2))
    assert both[::2] == both[1::2] == verdicts(model(), usual)


def test_the_one_learnt_resident_of_two_does_not_get_every_walk():
    identifier = Identifier(model(("ann",)), UTC, unlearnt=1)
    for time, sensor, _ in walk(ROUTES["ann"], NOON):
        identifier.update(time, sensor)
    assert identifier.verdict(time).person is None


@given(streams, st.integers(0, 60))
def test_a_verdict_rests_only_on_the_past_and_stays_in_range(stream, cut):
    found = verdicts(model(), events := events_of(stream))
    assert verdicts(model(), events[:cut]) == found[:cut]
    for verdict in found:
        assert 0 <= (verdict.confidence or 0) <= 1
        assert verdict.anomaly >= 0
        assert not (verdict.stranger and verdict.person)


def test_without_labels_it_still_knows_strangers():
    last = verdicts(learn([event._replace(person=None) for event in days()]), walk(BURGLAR, NOON))[-1]
    assert (last.person, last.stranger) == (None, True)


def test_one_day_names_people_but_calls_nobody_a_stranger():
    found = verdicts(learn(days(1)), walk(ROUTES["ann"], NOON) + walk(BURGLAR, NOON + 900))
    assert found[len(ROUTES["ann"]) - 1].person == "ann"
    assert {verdict.stranger for verdict in found} == {None}


@pytest.mark.parametrize("events", [[], walk(["hall"] * 50, NOON, "ann"), walk(ROUTES["ann"], NOON)])
def test_too_little_is_declined(events):
    with pytest.raises(DeclinedError):
        learn(events)


def test_too_many_sensors_are_refused_at_once():
    with pytest.raises(WavewardenError, match="251 different sensors"):
        learn(walk([f"s{number}" for number in range(251)], NOON, "ann"))


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_forgotten_person_is_never_named(method):
    rest = model(method=method).without("bob")
    assert "bob" not in rest.model_dump_json()
    assert "bob" not in {verdict.person for verdict in verdicts(rest, walk(ROUTES["bob"], NOON))}


def test_new_habits_replace_the_model():
    swapped = {"ann": ROUTES["bob"], "bob": ROUTES["cat"]}
    later = days(12, until=NOON + 12 * DAY, routes=swapped)
    new = Learner(Method.DEFAULT, UTC).challenge(model(), later, [])
    assert verdicts(new, walk(ROUTES["cat"], NOON))[-1].person == "bob"
    assert new.until == later[-1].time


def test_a_worse_model_does_not():
    """Some days were labelled the wrong way round, as when two residents swap their keys."""
    wrong = days(6, until=NOON + 6 * DAY, routes={"ann": ROUTES["bob"], "bob": ROUTES["ann"]})
    assert Learner(Method.DEFAULT, UTC).challenge(model(), wrong + days(3, until=NOON + 9 * DAY), []) is None


def test_no_model_is_judged_on_days_that_it_was_learnt_from():
    assert Learner(Method.DEFAULT, UTC).challenge(model(), days(), []) is None

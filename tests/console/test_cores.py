"""The console's parts that need no broker or browser."""

import base64

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tests.console.served import PASSWORD, PLAN, SENSORS, links, window
from wavewarden.console import login as limits
from wavewarden.console.floor_plan import lay_out
from wavewarden.console.login import Login
from wavewarden.console.state_cache import RECENT_EVENTS, TRAIL_LENGTH, Publisher, StateCache
from wavewarden.console.waterfall import STRIP_COLUMNS, STRIP_ROWS, strip
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Event
from wavewarden_schemas.messages.motion import Motion
from wavewarden_schemas.messages.service import SILENCE_SECONDS, Status


def detector(run, *claims, state="online"):
    return Status(service="svm-detector", instance=run, state=state, run=run, claims=claims)


@pytest.fixture
def tracker():
    return ServiceTracker(Config(links=links("hall", "study")))


@pytest.fixture
def cache(tracker):
    cache = StateCache(tracker)
    for link in ("hall", "study"):
        quiet = Motion(link=link, time=0, motion=False, score=-1, threshold=0)
        cache.put(link, quiet, Publisher("svm-detector", link))
    return cache


def shown(cache, now):
    return {key for key, state in cache.news(0, [], now)["states"].items() if state} - {"services"}


def test_a_state_is_shown_only_while_its_own_instance_has_a_heartbeat(tracker, cache):
    assert shown(cache, 0) == set()
    tracker.update(detector("a", "hall"), 0)
    tracker.update(detector("b", "study"), 5)
    assert shown(cache, 5) == {"hall", "study"}
    assert shown(cache, SILENCE_SECONDS) == {"study"}
    assert cache.news(0, [], SILENCE_SECONDS)["states"]["services"][-1]["problems"] == [
        "no instance serves hall"
    ]


def test_a_predecessors_late_will_does_not_hide_a_living_service(tracker, cache):
    tracker.update(detector("new", "hall"), 0)
    tracker.update(detector("old", "hall", state="offline"), 0)
    assert shown(cache, 1) == {"hall"}


def test_a_state_from_before_the_broker_was_lost_does_not_come_back(tracker, cache):
    cache.lose_broker()
    tracker.update(detector("a", "hall"), 0)
    assert shown(cache, 0) == set()


def test_a_page_is_sent_only_changes_and_is_told_of_a_loss(tracker, cache):
    tracker.update(detector("a", "hall"), 0)
    cursor = cache.news(0, [], 0)["cursor"]
    assert cache.news(cursor, [], 1)["states"] == {}
    assert cache.news(cursor, [], 60)["states"]["hall"] is None


def test_a_page_that_falls_behind_gets_only_the_newest(cache):
    for number in range(10 * TRAIL_LENGTH):
        cache.extend("score/hall", {"score": number}, number)
        event = Event(id=str(number), event_type="armed", time=number, detail="", state="armed_away")
        cache.add_event(event)
        cache.add_event(event)
    news = cache.news(0, ["score/hall"], 0)
    assert [it["score"] for it in news["trails"]["score/hall"]] == list(range(number + 1))[-TRAIL_LENGTH:]
    assert len({it["id"] for it in news["states"]["events"]}) == RECENT_EVENTS


def levels(amplitudes):
    return np.frombuffer(base64.b64decode(strip(window("hall", amplitudes))), np.int8).reshape(
        STRIP_COLUMNS, STRIP_ROWS
    )


def test_the_waterfall_shows_a_changed_tone_and_not_a_jump_in_gain():
    still = np.outer(np.tile([1, 3], 50), np.linspace(5, 20, STRIP_ROWS))
    assert not levels(still).any()
    still[-1, 10] *= 2
    assert np.unravel_index(levels(still).argmax(), (STRIP_COLUMNS, STRIP_ROWS)) == (STRIP_COLUMNS - 1, 10)


@pytest.mark.filterwarnings("error")
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=70)))
def test_any_window_gives_a_whole_strip(amplitudes):
    assert levels(amplitudes).shape == (STRIP_COLUMNS, STRIP_ROWS)


def inside(point, corners):
    return all(
        min(axis) < value < max(axis) for value, axis in zip(point, zip(*corners, strict=True), strict=True)
    )


@given(st.lists(st.sampled_from(["hall", "attic", "shed", "porch", "cellar"]), max_size=30), st.booleans())
def test_whatever_has_no_place_gets_its_own_in_its_zone(zones, planned):
    loose = {f"s{n}": {"topic": f"z/{n}", "kind": "door", "zone": zone} for n, zone in enumerate(zones)}
    layout = lay_out(Config(sensors=SENSORS | loose, walks={"floor_plan": PLAN} if planned else {}))
    places = {marker.source: marker.at for marker in layout.markers}
    for name, sensor in (SENSORS | loose).items():
        holders = [room.name for room in layout.rooms if inside(places[f"sensor:{name}"], room.corners)]
        assert holders == [sensor["zone"]]
    assert len({places[f"sensor:{name}"] for name in loose}) == len(loose)
    assert layout.drawable is planned


@given(st.integers(1, 40), st.integers(1, 7), st.integers(1, 7))
def test_sensors_with_no_place_stay_inside_an_l_shaped_room(count, arm_width, arm_depth):
    outline = [[0, 0], [8, 0], [8, arm_depth], [arm_width, arm_depth], [arm_width, 8], [0, 8]]
    sensors = {f"s{n}": {"topic": f"z/{n}", "kind": "motion", "zone": "hall"} for n in range(count)}
    layout = lay_out(Config(sensors=sensors, walks={"floor_plan": {"rooms": {"hall": outline}}}))
    places = {marker.at for marker in layout.markers}
    assert len(places) == count
    assert all(inside(it, [(0, 0), (8, arm_depth)]) or inside(it, [(0, 0), (arm_width, 8)]) for it in places)


def test_a_long_incident_does_not_push_out_the_other_events(cache):
    for number, incident in enumerate([None, *["burglary"] * RECENT_EVENTS]):
        cache.add_event(
            Event(event_type="armed", time=number, detail="", state="armed_away", incident=incident)
        )
    assert [it["time"] for it in cache.news(0, [], 0)["states"]["events"]] == [0]


def test_one_address_gets_few_guesses_and_is_forgiven_in_time():
    login = Login(PASSWORD)
    for _ in range(limits.GUESSES_PER_ADDRESS):
        assert not login.sign_in("wrong", "guesser", 0)
    assert not login.sign_in(PASSWORD, "guesser", 1)
    assert login.sign_in(PASSWORD, "resident", 1)
    assert login.sign_in(PASSWORD, "guesser", limits.GUESSING_SECONDS)


def test_many_addresses_share_a_limit_which_signs_nobody_out():
    login = Login(PASSWORD)
    token = login.sign_in(PASSWORD, "resident", 0)
    for address in map(str, range(limits.GUESSES_IN_ALL)):
        login.sign_in("wrong", address, 0)
    assert login.barred("another", 1)
    assert login.admits(token, 1)
    assert not login.admits(token, limits.TOKEN_SECONDS)

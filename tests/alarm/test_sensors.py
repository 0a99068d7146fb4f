"""Other products' sensor payloads, and what in them is news."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from pydantic import ValidationError

from wavewarden.sensors.reader import SensorReader
from wavewarden.sensors.state import CountsAs, SensorState, Unverified
from wavewarden.sensors.topics import availability_topics, state_topic
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.messages.bridge import SensorCheck

DOOR = {"topic": "zigbee2mqtt/door", "kind": "door"}
PIR = {"topic": "zigbee2mqtt/pir", "kind": "motion"}
STREAMED = {"topic": "ha/binary_sensor/door", "format": "statestream", "kind": "door"}
FORWARDED = {"entity": "binary_sensor.door", "kind": "door"}
BARE = {"topic": "shed/door", "format": "value", "kind": "door"}
OPEN, CLOSED = b'{"contact": false}', b'{"contact": true}'


def reader(settings, state=None):
    return SensorReader("it", Sensor.model_validate(settings), state)


@pytest.mark.parametrize(
    ("settings", "active", "inactive"),
    [
        (DOOR, OPEN, CLOSED),
        (PIR, b'{"occupancy": true, "battery": 88}', b'{"occupancy": false}'),
        (PIR, b'{"presence": true}', b'{"presence": false}'),
        (DOOR | {"kind": "Tamper"}, b'{"tamper": true, "contact": true}', b'{"tamper": false}'),
        (DOOR | {"value_path": "contact"}, OPEN, CLOSED),
        (PIR, b'{"presence_state": "presence"}', b'{"presence_state": "none"}'),
        (
            PIR | {"value_path": "presence_state"},
            b'{"presence_state": "peaceful"}',
            b'{"presence_state": "NONE"}',
        ),
        (DOOR | {"topic": "zigbee2mqtt/door/contact"}, b"false", b"true"),
        (DOOR | {"kind": "water"}, b'{"water_leak": true}', b'{"water_leak": false}'),
        (DOOR | {"kind": "vibration"}, b'{"vibration": true}', b'{"vibration": false}'),
        (STREAMED, b"on", b"off"),
        (FORWARDED, b'{"state": "on"}', b'{"state": "off"}'),
        (BARE, b"OPEN\n", b"0"),
        (BARE | {"value_path": "in.1.on"}, b'{"in": [0, {"on": 1}]}', b'{"in": [0, {"on": false}]}'),
        (BARE | {"active": "OFF", "inactive": "ON"}, b"off", b"on"),
    ],
)
def test_each_format_gives_an_edge_for_a_change_and_none_for_a_repeat(settings, active, inactive):
    sensor = reader(settings)
    for payload, expected in [(inactive, False), (active, True), (inactive, False)]:
        change = sensor.read(payload)
        assert (change.happened, change.state.active) == (True, expected)
        assert sensor.read(payload) is None


def test_a_retained_or_repeated_state_did_not_just_happen():
    assert not reader(DOOR).read(OPEN, retained=True).happened
    assert not reader(FORWARDED).read(b'{"state": "on", "repeat": true}').happened


def test_a_state_found_changed_after_a_restart_is_an_edge():
    change = reader(STREAMED, SensorState(active=False)).read(b"on", retained=True)
    assert (change.edge, change.replayed, change.first) == (True, True, False)


def test_a_report_left_retained_long_ago_is_not_believed_twice():
    door = reader(DOOR)
    door.read(OPEN, retained=True)
    door.read(CLOSED)
    assert reader(DOOR, door.state).read(OPEN, retained=True) is None


def test_a_start_of_home_assistant_is_no_edge():
    door = reader(STREAMED, SensorState(active=True))
    assert door.read_availability("homeassistant/status", b"offline").state.unavailable
    changes = [door.read(word) for word in (b"unavailable", b"unknown", b"on")]
    assert not any(change.edge for change in changes if change)
    assert not door.state.unavailable


def test_a_sensor_is_unavailable_until_both_it_and_its_bridge_are_back():
    door = reader(DOOR)
    own, bridge = availability_topics(Sensor.model_validate(DOOR), Config())
    assert (own, bridge) == ("zigbee2mqtt/door/availability", "zigbee2mqtt/bridge/state")
    door.read_availability(own, b'{"state": "offline"}')
    door.read_availability(bridge, b"offline")
    assert bridge in door.read_availability(own, b'{"state": "online"}').state.unavailable
    assert not door.read_availability(bridge, b"online").state.unavailable


def test_an_open_cover_and_a_low_battery_are_warnings():
    state = reader(DOOR).read(b'{"contact": true, "tamper": true, "battery_low": true}').state
    assert state.warnings == ("cover_open", "battery_low")


def test_topics():
    assert state_topic(Sensor.model_validate(STREAMED), Config()) == "ha/binary_sensor/door/state"
    assert (
        state_topic(Sensor.model_validate(FORWARDED), Config()) == "wavewarden/forwarded/binary_sensor.door"
    )


@pytest.mark.parametrize(
    "settings",
    [{"kind": "door"}, FORWARDED | {"topic": "a"}, BARE | {"active": "1"}, STREAMED | {"value_path": "a"}],
)
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(ValidationError):
        Sensor.model_validate(settings)


JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["contact", "state", "a"]), inner),
    max_leaves=5,
)


@given(
    st.sampled_from([DOOR, STREAMED, FORWARDED, BARE | {"value_path": "a.0"}]),
    st.binary() | JUNK.map(lambda value: json.dumps(value).encode()),
)
def test_junk_is_at_worst_rejected(settings, payload):
    sensor = reader(settings)
    with suppress(ValueError):
        sensor.read(payload)
    assert sensor.state.active in (None, True, False)


def test_a_sensor_that_is_forwarded_at_last_but_has_no_state_yet_is_no_trouble():
    door = reader(FORWARDED)
    assert door.no_longer_forwarded().state.unreadable
    assert door.read(b'{"state": "unknown", "repeat": true}').state == SensorState()


def test_a_battery_level_warns_at_10_percent_and_does_not_flap():
    door, lows = reader(DOOR), []
    for level in (50, 10, 14, None, 9, 100):
        door.read(json.dumps({"contact": True, "battery": level}).encode())
        lows.append(bool(door.state.warnings))
    assert lows == [False, True, True, True, True, False]


def test_a_report_with_no_state_is_no_fault_if_the_device_is_known_to_have_one():
    door = reader(DOOR, SensorState(active=False))
    assert door.read(b'{"battery": 90, "linkquality": 3}') is None
    with pytest.raises(ValueError, match="no 'contact'"):
        door.read(b'{"temperature": 20}')
    door.exposed = {"contact", "temperature"}
    assert door.read(b'{"temperature": 20}') is None


@pytest.mark.parametrize(
    ("settings", "payload", "armed_before_gap", "armed_after_gap"),
    [
        (DOOR, OPEN, "fact", "hint"),
        (BARE, b"on", "fact", "hint"),
        (STREAMED, b"on", "fact", "fact"),  # which sends nothing but changes
        (FORWARDED, b'{"state": "on"}', "fact", "fact"),
        (FORWARDED, b'{"state": "on", "repeat": true}', "fact", "hint"),
        (FORWARDED | {"kind": "motion"}, b'{"state": "on", "repeat": true}', "nothing", "nothing"),
    ],
)
def test_what_an_activation_after_a_gap_counts_as(settings, payload, armed_before_gap, armed_after_gap):
    change = reader(settings, SensorState(active=False).doubted(Unverified.GAP, 100)).read(payload, 200)
    assert (change.counts_as(50), change.counts_as(150)) == (armed_before_gap, armed_after_gap)
    assert change.state.verified


@pytest.mark.parametrize(("changed", "counts_as"), [(160, "fact"), (120, "hint")])
def test_home_assistant_dates_an_opening_only_if_it_saw_the_device_report(changed, counts_as):
    door = reader(DOOR, SensorState(active=False).doubted(Unverified.GAP, 100))
    assert door.read_check(SensorCheck(active=True, changed=changed, reported=False), 200) is None
    assert (
        door.read_check(SensorCheck(active=True, changed=changed, reported=True), 200).counts_as(150)
        == counts_as
    )


def test_a_change_that_the_bridge_missed_is_dated_by_home_assistant():
    late = b'{"state": "on", "repeat": true, "changed": 120}'
    change = reader(FORWARDED, SensorState(active=False)).read(late, 200)
    assert (change.counts_as(100), change.counts_as(150)) == ("fact", "hint")


def test_the_first_state_on_statestream_may_be_an_old_one():
    assert reader(STREAMED).read(b"on", 200).counts_as(100) == "hint"


CLOSED_WITH_BATTERY = b'{"contact": true, "battery": 90}'


def door_after_outage(topic="zigbee2mqtt/bridge/state", *, swung=False):
    door = reader(DOOR)
    for payload in [OPEN, CLOSED] if swung else [CLOSED]:
        door.read(payload, 90)
    door.read_availability(topic, b"offline", 100)
    door.read_availability(topic, b"online", 110)
    door.read(CLOSED_WITH_BATTERY, 111)
    return door


@pytest.mark.parametrize("topic", ["zigbee2mqtt/bridge/state", "zigbee2mqtt/door/availability"])
@pytest.mark.parametrize(
    ("reports", "verified"),
    [
        ([(CLOSED_WITH_BATTERY, 200), (CLOSED_WITH_BATTERY, 7000)], False),
        ([(CLOSED_WITH_BATTERY, 7000), (CLOSED_WITH_BATTERY, 7400)], True),
        ([(b'{"contact": true, "linkquality": 80}', 200)], True),
        ([(OPEN, 200), (CLOSED_WITH_BATTERY, 205)], True),
    ],
    ids=["a battery report", "one two hours on", "a report of nothing else", "opened and closed"],
)
def test_what_verifies_a_door_whose_bridge_may_have_missed_an_opening(topic, reports, verified):
    door = door_after_outage(topic)
    for payload, time in reports:
        door.read(payload, time)
    assert door.read(OPEN, 8000).counts_as(7500) == ("fact" if verified else "hint")


def test_a_cache_that_says_closed_cannot_bring_back_the_owners_leaving():
    assert door_after_outage(swung=True).read(OPEN, 200).counts_as(95) == "fact"


class DoorBehindBridge:
    """A door, its bridge's cache, and a router that comes and goes but sees the bridge restart."""

    STEPS = ("swing", "routine", "battery", "save", "toggle_router", "arm", "wait")
    STEPS += ("restart_bridge", "swing_while_the_bridge_is_down")

    def __init__(self):
        self.reader, self.now, self.listening = reader(DOOR), 1, True
        self.is_open = self.cached = self.saved = False
        self.armed_at, self.opened_at, self.saved_at = None, -1, 0
        self.battery()

    def swing(self):
        self.is_open = not self.is_open
        self.opened_at = self.now if self.is_open else self.opened_at
        self.routine()

    def routine(self):
        self.cached = self.is_open
        self.battery()

    def battery(self):
        report = json.dumps({"contact": not self.cached, "battery": 90}).encode()
        change = self.reader.read(report, self.now) if self.listening else None
        if change and self.armed_at and change.counts_as(self.armed_at) is CountsAs.FACT:
            assert self.opened_at >= self.armed_at

    def save(self):
        self.saved, self.saved_at = self.cached, self.now

    def restart_bridge(self):
        if self.listening and self.reader.state.verified:
            self.cached = self.saved
            for word in (b"offline", b"online"):
                self.reader.read_availability("zigbee2mqtt/bridge/state", word, self.now)
            self.battery()

    def swing_while_the_bridge_is_down(self):
        if self.listening and self.reader.state.verified:
            self.is_open = not self.is_open
            self.opened_at = self.now if self.is_open else self.opened_at
            self.restart_bridge()

    def toggle_router(self):
        self.listening = not self.listening
        self.reader.doubt(Unverified.GAP, self.now)

    def arm(self):
        self.armed_at = self.now if self.listening else self.armed_at

    def wait(self):
        self.now += 100
        if self.now - self.saved_at >= 200:
            self.save()


@given(st.lists(st.sampled_from(DoorBehindBridge.STEPS), min_size=10, max_size=40))
@hypothesis_settings(max_examples=500)
def test_only_a_door_that_opened_while_armed_counts_as_a_fact(steps):
    door = DoorBehindBridge()
    for step in steps:
        door.now += 1
        getattr(door, step)()

"""Other products' sensor payloads, and what in them is news."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from wavewarden.sensors.reader import SensorReader, SensorState, availability_topics, state_topic
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor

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
    assert state.warning == "its cover is open and its battery is low"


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
    assert door.no_longer_forwarded().state.warning
    assert door.read(b'{"state": "unknown", "repeat": true}').state == SensorState()

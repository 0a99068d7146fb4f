"""`wavewarden replay`, and replay of history in memory and of stored incidents. The inputs are made up."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.alarm.rig import Rig, configuration
from tests.support.house import wavewarden
from wavewarden.offline.replay.history import History, Period
from wavewarden.offline.replay.incidents import replay_incident
from wavewarden.offline.replay.player import Player
from wavewarden.offline.replay.summary import ReplaySummary
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident

HOUSE = {
    "timezone": "UTC",
    "sensors": {
        "door": {"topic": "zigbee2mqtt/Front Door", "kind": "door"},
        "window": {"entity": "binary_sensor.sash", "kind": "window"},
        "pir": {"topic": "zigbee2mqtt/pir", "kind": "motion"},
    },
    "links": {"hall": {"source": "serial:/dev/null"}},
    "alarm": {"movers": {"robot": {"entity": "vacuum.robot"}}},
}
HISTORY = """entity_id,state,last_changed
person.ann,home,2027-01-04T07:00:00.000Z
person.ann,not_home,2027-01-04T08:00:00.000Z
person.ann,home,2027-01-04T18:00:00.000Z
person.bob,home,2027-01-04T07:00:00.000Z
person.bob,Work,2027-01-04T09:00:00.000Z
person.bob,unavailable,2027-01-04T10:00:00.000Z
binary_sensor.front_door_contact,on,2027-01-04T08:30:00.000Z
binary_sensor.front_door_contact,off,2027-01-04T08:31:00.000Z
binary_sensor.front_door_contact,on,2027-01-04T17:58:00.000Z
vacuum.robot,cleaning,2027-01-04T10:00:00.000Z
vacuum.robot,docked,2027-01-04T11:00:00.000Z
binary_sensor.pir_occupancy,on,2027-01-04T10:30:00.000Z
binary_sensor.pir_occupancy,unavailable,2027-01-04T11:30:00.000Z
binary_sensor.pir_occupancy,on,2027-01-04T11:31:00.000Z
binary_sensor.pir_occupancy,off,2027-01-04T11:32:00.000Z
binary_sensor.pir_occupancy,on,2027-01-04T12:00:00.000Z
sensor.kitchen_temperature,19.5,2027-01-04T12:00:00.000Z
"""


@pytest.fixture
def replay(tmp_path):
    def run(log, *arguments, armed=None):
        files = {"wavewarden.yaml": json.dumps(HOUSE), "log.csv": log, "armed.csv": armed}
        for name, text in files.items():
            (tmp_path / name).write_text(text or "")
        inputs = [tmp_path / "log.csv"] * bool(log) + ["--armed", tmp_path / "armed.csv"] * bool(armed)
        done = wavewarden("replay", *inputs, "--config", tmp_path / "wavewarden.yaml", *arguments)
        assert {path.name for path in tmp_path.iterdir()} == set(files)
        return done

    return run


def times(done, event_type):
    return [it["time"] for it in map(json.loads, done.stdout.splitlines()) if it["event_type"] == event_type]


def test_events_come_in_the_inputs_time_with_what_is_open_bypassed(replay):
    log = "time,sensor,state\n500,door,on\n50,window,on\n120,door,on\n121,door,off\n2000,door,off\n"
    done = replay(log, "--json", armed="start,end\n100,600\n550,1000\n")
    expected = {
        "armed": 160,
        "pending": 500,
        "triggered": 530,
        "siren_on": 530,
        "siren_off": 710,
        "disarmed": 1000,
    }
    assert {kind: times(done, kind) for kind in expected} == {kind: [at] for kind, at in expected.items()}
    assert json.loads(done.stdout.splitlines()[0])["sources"] == ["sensor:window"]


def test_home_assistants_history_is_armed_while_everybody_was_away(replay):
    done = replay(HISTORY)
    assert done.stdout.splitlines() == [
        "Armed 1 time, for 9.0 hours in all: 2 alarms, 1 with the siren.",
        "  2027-01-04 12:00:30  silent  pir saw motion; not confirmed by a second source",
        "  2027-01-04 17:58:30  siren   door opened (just before somebody came home)",
        "",
        "Sources to blame:",
        "  door: 1 alarm, 1 siren",
        "  pir: 1 alarm, 0 sirens",
    ]
    assert "sensor.kitchen_temperature" in done.stderr


@pytest.mark.parametrize(
    ("device", "entity"),
    [("Küche Fenster", "kuche_fenster"), ("Attic/Window (left)", "attic_window_left"), ("a-b", "a_b")],
)
def test_a_zigbee_device_is_found_under_the_entity_that_is_named_after_it(device, entity):
    config = Config.model_validate({"sensors": {"it": {"topic": f"zigbee2mqtt/{device}", "kind": "window"}}})
    assert History.of(config, [(1, f"binary_sensor.{entity}_contact", "on")]).sensors == [(1, "it", "on")]


def test_an_empty_log_does_not_pass_for_a_quiet_home(replay):
    assert "no state of a sensor" in replay("time,sensor,state\n", armed="start,end\n0,100\n").stderr


def test_with_nothing_to_say_when_it_is_armed_throughout(replay):
    done = replay("time;sensor;state\n0;pir;OFF\n100;Door;open\n", "--json")
    assert (times(done, "triggered"), "armed throughout" in done.stderr) == ([130], True)


@pytest.mark.parametrize(
    ("log", "arguments", "armed", "status", "complaint"),
    [
        (None, [], None, 2, "nothing to replay"),
        (None, ["--csi", "walk.csv"], None, 2, "names no file"),
        (None, ["--csi", "attic=walk.csv"], None, 2, "no link is named attic"),
        (None, ["--csi", "hall=a", "--csi", "hall=b"], None, 2, "hall twice"),
        ("time,sensor,state\n1,door,ajar\n", [], None, 1, "line 2: state 'ajar'"),
        ("time,sensor,state\n1,,on\n", [], None, 1, "line 2: sensor '' is empty"),
        ("time,sensor,state\n1,dor,on\n", [], None, 1, "no row is of a configured sensor"),
        ("time,sensor,state\n1,door,on\n", [], "start,end\n9,1\n", 1, "before its start"),
    ],
)
def test_bad_input_is_named(replay, log, arguments, armed, status, complaint):
    done = replay(log, *arguments, armed=armed)
    assert (done.returncode, done.stdout) == (status, "")
    assert complaint in done.stderr


def test_history_in_memory_names_the_suspect_and_reports_progress():
    states = [(hour * 3600 + up, "pir", word) for hour in range(1, 9) for up, word in ((0, "on"), (5, "off"))]
    shares = []
    config = configuration()
    events = Player(config).play(History.of(config, states), [Period(0, 40_000)], on_progress=shares.append)
    summary = ReplaySummary.of(events)
    assert (summary.blame, summary.suspects, shares[-1]) == ([("sensor:pir", 2, 0)], ["sensor:pir"], 1)


def test_a_stored_incident_shows_what_other_settings_would_have_done():
    rig = Rig().armed()
    rig.pulse("garage_pir")
    rig.wait(10)
    rig.move("study", 8)
    rig.wait(60)
    rig.command("DISARM")
    incident = Incident.model_validate_json(next(iter(rig.incidents.values())).model_dump_json())
    assert replay_incident(rig.config, incident) == "siren"
    assert replay_incident(configuration(pets=True), incident) == "silent alarm"
    assert replay_incident(configuration(away={"zones": ["hall"]}), incident) == "no alarm"
    assert replay_incident(rig.config, incident, frozenset(incident.sources)) == "silent alarm"
    assert replay_incident(rig.config, incident.model_copy(update={"changes": []})) is None


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([1, 15, 100, 400]), st.sampled_from(["pir", "garage_pir", "door"])),
        max_size=12,
    )
)
def test_skipping_idle_time_decides_as_ticking_does(trips):
    config = configuration().model_copy(update={"links": {}, "tags": {}, "walks": None})
    rig, states = Rig(config), []
    rig.command("ARM_AWAY")
    for pause, name in trips:
        rig.wait(pause, step=1)
        rig.pulse(name)
        states += [(rig.now, name, "on"), (rig.now, name, "off")]
    rig.wait(301, step=1)
    rig.command("DISARM")
    played = Player(config).play(History.of(config, states), [Period(1000, rig.now)])

    def story(events, epoch):
        return [(it.time - epoch, it.event_type, it.source) for it in events if it.source or it.delay]

    assert story(played, 0) == story(rig.events, rig.engine.log.epoch)

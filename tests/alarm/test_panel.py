"""Modes, delays, roles and outages, in the core."""

import pytest

from tests.alarm.rig import Rig
from wavewarden.alarm_router.core.commands import CommandRefusedError
from wavewarden.alarm_router.core.incidents import MAX_TIMELINE
from wavewarden.alarm_router.core.panel import BROKER_WAIT_SECONDS
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import SourceId


def test_leaving_entering_siren_and_rearming():
    rig = Rig()
    rig.command("ARM_AWAY")
    rig.pulse("door")
    rig.wait(29.5)
    assert rig.state == "arming"
    rig.wait(1)
    assert rig.state == "armed_away"
    rig.pulse("door")
    rig.wait(19.5)
    assert (rig.state, rig.panel.siren) == ("pending", False)
    rig.wait(1)
    assert (rig.state, rig.panel.siren) == ("triggered", True)
    rig.wait(180)
    assert (rig.state, rig.panel.siren) == ("armed_away", False)
    rig.pulse("window")
    rig.command("DISARM")
    [incident] = rig.incidents.values()
    assert (incident.zones, incident.outcome, incident.disarmed_by) == (["hall", "study"], "confirmed", "ann")


@pytest.mark.parametrize(("sensor", "state"), [("door", "disarmed"), ("pir", "armed_away")])
def test_the_panel_may_disarm_after_a_siren_but_not_after_a_silent_alarm(sensor, state):
    rig = Rig(disarm_after_siren=True).armed()
    rig.pulse(sensor)
    rig.wait(201)
    [ended] = rig.said("alarm_ended")
    assert rig.state == ended.state == state
    assert (rig.area.recorder.incident is None) is (state == "disarmed")


def test_a_resident_leaves_and_comes_home_without_an_alarm():
    rig = Rig()
    rig.sensor("pir", True)
    rig.verdict("link", "hall", True)
    rig.wait(100)
    rig.command("ARM_AWAY")
    rig.pulse("door")
    rig.wait(32)  # the link lets go a little late
    rig.verdict("link", "hall", False)
    rig.sensor("pir", True)
    rig.wait(600, step=1)
    rig.sensor("pir", False)
    assert rig.state == "armed_away"

    rig.sensor("pir", True)  # it sees them before the door's message arrives
    rig.pulse("door")
    rig.move("hall", 19)
    assert rig.state == "pending"
    rig.command("DISARM")
    assert [incident.outcome for incident in rig.incidents.values()] == ["entry"]
    assert not rig.said("triggered")


def test_a_window_ends_the_entry_delay_but_motion_never_does():
    rig = Rig(sources={"pir": {"role": "instant"}, "garage_pir": {"entry_delay": 1}}).armed()
    rig.pulse("door")
    rig.pulse("pir")
    rig.pulse("garage_pir")
    rig.wait(10)
    assert rig.state == "pending"
    rig.pulse("window")
    assert rig.said("triggered")[0].source == "sensor:window"


def test_motion_that_comes_first_does_not_cost_a_door_its_longer_delay():
    rig = Rig(sources={"back_door": {"entry_delay": 90}}).armed()
    rig.pulse("garage_pir")
    for _ in range(2):
        rig.wait(5)
        rig.pulse("back_door")
    rig.wait(79)
    assert rig.state == "pending"
    rig.wait(2)
    assert rig.state == "triggered"


def test_a_second_door_never_prolongs_the_entry_delay():
    rig = Rig(sources={"back_door": {"entry_delay": 90}}).armed()
    for name in ("pir", "door", "back_door"):
        rig.pulse(name)
    rig.wait(21)
    assert rig.state == "triggered"


@pytest.mark.parametrize("mode", ["home", "night"])
def test_home_and_night_leave_out_motion_but_for_listed_zones(mode):
    rig = Rig(modes={"night": {"motion_zones": ["garage"]}}).armed(mode)
    rig.pulse("pir")
    rig.move("hall", 120)
    assert rig.state == f"armed_{mode}"
    rig.pulse("garage_pir")
    assert (rig.state == "pending") is (mode == "night")
    rig.pulse("window")
    assert rig.panel.siren


def test_a_mode_watches_only_its_zones_and_the_sources_that_name_it():
    rig = Rig(modes={"home": {"zones": ["hall"]}}, sources={"back_door": {"modes": ["home"]}})
    rig.sensor("window", True)
    rig.armed("home").pulse("window")
    assert rig.state == "armed_home"
    rig.pulse("back_door")
    assert rig.state == "pending"


def test_an_always_on_sensor_triggers_a_disarmed_panel():
    rig = Rig(sources={"box": {"role": "always_on"}})
    rig.pulse("box")
    assert rig.panel.siren
    rig.wait(181)
    assert rig.state == "disarmed"
    assert all(incident.ended for incident in rig.incidents.values())


def test_a_refusal_names_what_is_open_or_faulty_and_a_bypass_lasts_one_arming():
    rig = Rig()
    rig.sensor("window", True)
    rig.available("pir", False)
    with pytest.raises(CommandRefusedError, match="window is open; pir is unavailable"):
        rig.command("ARM_AWAY")
    rig.command("ARM_AWAY", force=True, skip_delay=True)
    assert rig.panel.data.bypassed == ["sensor:window", "sensor:pir"]
    rig.command("DISARM")
    assert rig.commands.not_ready(rig.area, "home") == "window is open"


@pytest.mark.parametrize("mode", ["AWAY", "HOME", "NIGHT", "VACATION"])
def test_any_mode_can_be_armed_anyway_and_the_bypass_ends_when_its_sensor_closes(mode):
    rig = Rig()
    rig.sensor("window", True)
    rig.command(f"ARM_{mode}", force=True, skip_delay=True)
    rig.sensor("window", False)
    assert rig.said("bypass_ended")[0].sources == ["sensor:window"]
    rig.sensor("window", True)
    assert rig.panel.siren


def test_a_bypassed_motion_sensor_stays_out_until_that_is_undone():
    rig = Rig()
    rig.command("ARM_AWAY", bypass=["pir"], skip_delay=True)
    rig.pulse("pir")
    rig.pulse("pir")
    assert rig.state == "armed_away"
    rig.command("UNDO_BYPASS", bypass=["pir"])
    rig.pulse("pir")
    assert rig.state == "pending"


@pytest.mark.parametrize(("disarms", "sirens"), [(True, 0), (False, 1)])
def test_whoever_comes_home_to_a_silent_alarm_has_the_entry_delay(disarms, sirens):
    rig = Rig().armed()
    rig.pulse("garage_pir")
    rig.wait(30)
    rig.pulse("door")
    rig.pulse("pir")
    rig.wait(19)
    assert (rig.state, rig.panel.siren) == ("pending", False)
    if disarms:
        rig.command("DISARM")
    rig.wait(2)
    assert len(rig.said("siren_on")) == sirens


def test_an_entry_delay_waits_for_a_lost_broker_only_so_long():
    rig = Rig().armed()
    rig.pulse("door")
    rig.connection(False)
    rig.wait(20 + BROKER_WAIT_SECONDS - 1)
    assert rig.state == "pending"
    rig.wait(2)
    assert "the broker is lost" in rig.said("triggered")[0].detail


@pytest.mark.parametrize(("before", "state"), [("home", "triggered"), (None, "arming")])
def test_a_watched_window_stays_watched_in_the_exit_delay_of_another_mode(before, state):
    rig = Rig().armed(before) if before else Rig()
    rig.command("ARM_AWAY")
    rig.pulse("door")
    assert rig.state == "arming"
    rig.pulse("window")
    assert rig.state == state


def test_a_door_left_open_is_trouble_and_is_watched_once_closed():
    rig = Rig()
    rig.command("ARM_AWAY")
    rig.sensor("door", True)
    rig.wait(40)
    assert (rig.state, list(rig.troubles)) == ("armed_away", ["sensor:door"])
    rig.sensor("door", False)
    rig.sensor("door", True)
    assert rig.state == "pending"


def test_a_door_may_be_open_at_arming_and_arm_by_closing():
    rig = Rig(sources={"door": {"allow_open": True, "arm_on_close": True}})
    rig.sensor("door", True)
    rig.command("ARM_AWAY")
    rig.sensor("door", False)
    rig.wait(5.1)
    assert rig.state == "armed_away"


def test_a_sensor_may_have_to_stay_active():
    rig = Rig(sources={"window": {"min_active": 2}}).armed()
    rig.pulse("window")
    rig.wait(5)
    rig.sensor("window", True)
    rig.wait(1.5)
    assert rig.state == "armed_away"
    rig.wait(1)
    assert rig.state == "triggered"


@pytest.mark.parametrize(
    ("name", "before", "state"),
    [("door", False, "pending"), ("door", None, "armed_away"), ("pir", False, "armed_away")],
)
def test_only_a_door_known_to_have_been_closed_counts_when_found_active(name, before, state):
    rig = Rig(heard=False)
    if before is not None:
        rig.sensor(name, before)
    rig.armed().restart(down=60)
    rig.connection(True)
    rig.sensor(name, True, retained=True)
    assert rig.state == state


def test_a_motion_sensor_that_powers_up_active_needs_a_new_edge():
    pir = {"kind": "motion", "format": "statestream", "topic": "ha/binary_sensor/pir"}
    rig = Rig(Config.model_validate({"sensors": {"pir": pir}, "alarm": {}}), heard=False).armed()
    for word in (b"off", b"unavailable", b"unknown", b"on", b"off"):
        rig.hear("pir", word)
    assert rig.state == "armed_away"
    rig.hear("pir", b"on")
    assert rig.state == "pending"


def test_an_interrupted_entry_delay_resumes_with_15_s_once():
    rig = Rig().armed()
    rig.pulse("door")
    rig.wait(18)
    rig.connection(False)
    rig.wait(25, step=1)
    assert "door opened" in rig.said("broker_lost")[0].detail
    rig.connection(True)
    rig.wait(14)
    assert rig.state == "pending"
    rig.restart(down=5)
    rig.connection(True)
    rig.wait(1.1)
    assert rig.state == "triggered"


def test_motion_from_the_exit_delay_that_an_outage_held_up_does_not_count():
    rig = Rig()
    rig.command("ARM_AWAY")
    rig.connection(False)
    rig.wait(50)
    rig.connection(True)
    rig.wait(3)
    rig.pulse("pir")
    rig.pulse("door")
    rig.wait(3)
    assert rig.state == "armed_away"


def test_a_long_incident_keeps_its_start_and_its_end():
    rig = Rig(away={"siren_time": 1}).armed()
    for _ in range(MAX_TIMELINE):
        rig.pulse("window")
        rig.wait(1.2)
    rig.command("DISARM")
    [incident] = rig.incidents.values()
    assert (len(incident.timeline), incident.omitted) == (MAX_TIMELINE, 3 * MAX_TIMELINE + 1)
    assert (incident.timeline[0].event_type, incident.timeline[-1].event_type) == ("triggered", "disarmed")


def test_an_arming_that_is_taken_back_leaves_no_mark_on_the_incident():
    rig = Rig(away={"siren_time": 1}).armed()
    rig.pulse("window")
    rig.wait(2)
    before, roll_back = rig.area.recorder.incident, rig.engine.checkpoint()
    rig.panel.bypass([SourceId("sensor:window")], "ann", rig.now)
    roll_back()
    assert (rig.area.recorder.incident, rig.engine.log.drain()) == (before, ([], []))
    assert rig.panel.data is rig.engine.state.areas["main"]
    assert rig.panel.data.bypassed == []

"""Codes, rights and the lock-out, in the core."""

from contextlib import suppress

import pytest

from tests.alarm.rig import Rig
from wavewarden.alarm_router.core.commands import CodeOwner, CommandRefusedError
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.commands import Command

AREAS = {"house": {"zones": ["hall", "kitchen", "study"]}, "garage": {"zones": ["garage"]}}


def refusal(rig, *command, **options):
    with pytest.raises(CommandRefusedError) as caught:
        rig.command(*command, **options)
    return caught.value.reason


@pytest.mark.parametrize(
    ("action", "options"),
    [("DISARM", {}), ("ARM_HOME", {}), ("ARM_AWAY", {"bypass": ["door"]}), ("START_WALK_TEST", {})],
)
@pytest.mark.parametrize(
    ("code", "reason"),
    [(None, "code_required"), ("", "code_required"), ("9999", "wrong_code"), ("1111", "not_allowed")],
)
def test_every_change_once_armed_needs_the_right_to_disarm(action, options, code, reason):
    rig = Rig(code_arm_required=False).armed()
    assert refusal(rig, action, code, **options) == reason
    assert (rig.state, rig.panel.data.bypassed) == ("armed_away", [])
    rig.command(action, **options)
    assert (rig.state, rig.panel.data.bypassed) != ("armed_away", [])


def test_arming_needs_a_code_with_that_right_unless_configured_otherwise():
    assert refusal(Rig(), "ARM_AWAY", None) == "code_required"
    assert refusal(Rig(), "ARM_AWAY", "2222") == "not_allowed"
    assert "arming" in Rig().command("ARM_AWAY", "1111")
    assert "arming" in Rig(code_arm_required=False).command("ARM_AWAY", None)


@pytest.mark.parametrize("sensor", ["door", "window"])
def test_arming_never_cancels_an_alarm(sensor):
    rig = Rig().armed()
    rig.pulse(sensor)
    assert {refusal(rig, action) for action in ("ARM_AWAY", "ARM_HOME", "ARM_CUSTOM_BYPASS")} == {
        "alarm_active"
    }


def test_unknown_sources_and_disabled_modes_are_refused():
    rig = Rig(modes={"night": {"enabled": False}})
    assert refusal(rig, "ARM_NIGHT") == "mode_disabled"
    assert refusal(rig, "ARM_AWAY", bypass=["dor"]) == "unknown_source"


def test_a_user_can_set_off_the_alarm():
    rig = Rig()
    assert refusal(rig, "TRIGGER", None) == "code_required"
    rig.command("TRIGGER")
    assert (rig.panel.siren, rig.said("triggered")[0].detail) == (True, "ann set off the alarm")


def test_the_lockout_grows_to_a_bound_and_guessing_meanwhile_does_not_prolong_it():
    rig = Rig().armed()
    for seconds in (30, 60, 120, 240, 300, 300):
        assert [refusal(rig, "DISARM", "9999") for _ in range(6)] == ["wrong_code"] * 5 + ["locked_out"]
        rig.wait(seconds - 1, step=10)
        rig.restart(down=1000)
        assert refusal(rig, "DISARM", "0123") == "locked_out"
        rig.wait(1)
    rig.command("DISARM")
    assert [event.delay for event in rig.said("locked_out")] == [30, 60, 120, 240, 300, 300]


def test_a_code_that_only_arms_buys_no_fresh_guesses():
    rig = Rig()
    for code in ("9", "8", "7", "6", "1111", "5"):
        with suppress(CommandRefusedError):
            rig.command("STOP_WALK_TEST", code)
    assert rig.said("locked_out")


def test_arming_a_mode_that_watches_nothing_says_so():
    rig = Rig(Config.model_validate({"links": {"hall": {"source": "serial:/dev/none"}}, "alarm": {}}))
    assert "no link or sensor can raise an alarm" in rig.command("ARM_HOME")
    assert "no link or sensor" not in rig.command("ARM_AWAY")


def test_a_walk_test_never_cancels_an_alarm():
    rig = Rig().armed()
    rig.pulse("window")
    assert (refusal(rig, "START_WALK_TEST"), rig.panel.siren) == ("alarm_active", True)


def states(rig):
    return [area.panel.state for area in rig.engine.areas.values()]


def mistype(rig, times):
    return [refusal(rig, "DISARM", f"999{number}") for number in range(times)]


def test_a_lockout_leaves_one_try_for_the_entry_delay():
    rig = Rig().armed()
    rig.pulse("door")
    assert mistype(rig, 5) == ["wrong_code"] * 5
    assert refusal(rig, "DISARM", "9994") == "locked_out"  # a double tap does not use it up
    rig.command("DISARM")
    assert (rig.state, rig.commands.locked_for(rig.now)) == ("disarmed", 0)


def test_the_spare_try_gives_a_guesser_nothing():
    rig = Rig().armed()
    rig.pulse("door")
    assert mistype(rig, 8) == ["wrong_code"] * 6 + ["locked_out"] * 2
    rig.restart()
    rig.connection(True)
    assert refusal(rig, "DISARM") == "locked_out"
    rig.wait(31)
    assert mistype(rig, 5) == ["wrong_code"] * 4 + ["locked_out"]


def test_a_code_that_only_arms_goes_up_but_never_down_or_round():
    rig = Rig().armed("home")
    for mode, lower in (("NIGHT", "HOME"), ("AWAY", "NIGHT"), ("VACATION", "AWAY")):
        rig.command(f"ARM_{mode}", "1111")
        assert rig.state == ("arming" if mode == "AWAY" else f"armed_{mode.lower()}")
        rig.wait(31)
        assert refusal(rig, f"ARM_{lower}", "1111") == "not_allowed"


def test_going_up_must_not_leave_out_anything_that_is_watched():
    assert refusal(Rig().armed("home"), "ARM_AWAY", "1111", bypass=["door"]) == "not_allowed"
    assert (
        refusal(Rig(modes={"night": {"zones": ["hall"]}}).armed("home"), "ARM_NIGHT", "1111") == "not_allowed"
    )
    assert refusal(Rig(code_arm_required=False).armed("home"), "ARM_AWAY", None) == "code_required"


@pytest.mark.parametrize("again", [None, "0123"])
@pytest.mark.parametrize("action", ["ARM_AWAY", "ARM_NIGHT", "DISARM", "TRIGGER", "START_WALK_TEST"])
def test_a_double_tap_is_not_refused_and_does_nothing_twice(action, again):
    rig = Rig().armed("home")
    rig.command(action)
    told = len(rig.events)
    rig.command(action, again)
    assert len(rig.events) == told


@pytest.mark.parametrize("areas", [{}, AREAS])
def test_an_area_that_does_not_exist_is_refused(areas):
    rig = Rig(areas=areas).armed()
    assert {refusal(rig, "DISARM", area=name) for name in ("shed", "main", " ")} == {"unknown_area"}
    assert set(states(rig)) == {"armed_away"}


def test_the_master_arms_every_area_or_none():
    rig = Rig(areas=AREAS)
    rig.sensor("window", False)
    rig.sensor("window", True)
    assert (refusal(rig, "ARM_NIGHT"), states(rig)) == ("not_ready", ["disarmed", "disarmed"])
    rig.command("ARM_NIGHT", area="Garage")
    assert states(rig) == ["disarmed", "armed_night"]
    assert "house is armed night; bypassed: window" in rig.command("ARM_NIGHT", force=True)
    rig.command("UNDO_BYPASS", "1111", bypass=["window"])
    assert rig.engine.areas["house"].panel.data.bypassed == []


def test_a_user_keeps_to_their_areas_and_buys_no_guesses_at_others():
    def as_gardener(action, **fields):
        owner = CodeOwner("gardener", areas=("garage",))
        return rig.commands.execute(Command(action=action, code="3333", **fields), owner, rig.now)

    rig = Rig(areas=AREAS).armed()
    for action, fields in (("DISARM", {}), ("DISARM", {"area": "house"}), ("START_WALK_TEST", {})):
        with pytest.raises(CommandRefusedError, match="may only use garage"):
            as_gardener(action, **fields)
    mistype(rig, 4)
    as_gardener("DISARM", area="garage")
    assert states(rig) == ["armed_away", "disarmed"]
    refusal(rig, "DISARM", "1234", area="house")
    assert refusal(rig, "ARM_AWAY", area="garage") == "locked_out"


@pytest.mark.parametrize(
    ("payload", "fields"),
    [
        ('{"Command": "disarm", "AREA": "garage", "Pin": 123}', {"area": "garage", "code": "123"}),
        ('{"cmd": "arm_away", "area": "", "skip_delay": null}', {"area": None, "skip_delay": False}),
        ('{"state": "arm_home", "force": true, "bypass_open_sensors": false}', {"bypass_open_sensors": True}),
    ],
)
def test_commands_are_read_as_alarmo_reads_them(payload, fields):
    assert Command.model_validate_json(payload).model_dump(include=set(fields)) == fields


@pytest.mark.parametrize("field", ["areas", "area_id", "entity_id", "aera", "are"])
def test_an_area_named_in_another_way_is_not_taken_for_all(field):
    with pytest.raises(ValueError, match="name one area with `area`"):
        Command.model_validate({"action": "DISARM", field: "garage"})

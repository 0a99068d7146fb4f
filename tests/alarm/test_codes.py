"""Codes, rights and the lock-out, in the core."""

from contextlib import suppress

import pytest

from tests.alarm.rig import Rig
from wavewarden.alarm_router.core.commands import CommandRefusedError
from wavewarden_schemas.config.root import Config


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

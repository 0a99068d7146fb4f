"""What a home shows while it is empty, suspect sources, and "that was a false alarm"."""

import pytest

from tests.alarm.rig import Rig
from wavewarden.alarm_router.core.commands import CommandRefusedError
from wavewarden.alarm_router.core.trust import QUIET_SECONDS

MORE = {"attic_pir": ("motion", "attic"), "loft_pir": ("motion", "loft"), "den_pir": ("motion", "den")}


def house(**alarm):
    config = Rig(away={"entry_delay": 0, "siren_time": 60}, sensors=MORE, **alarm).config
    return Rig(config.model_copy(update={"links": {}, "tags": {}, "walks": None}))


def glitch(rig, *names):
    for name in names:
        rig.pulse(name)
        rig.wait(400, step=20)


def move_about(rig, name, times):
    for _ in range(times):
        rig.pulse(name)
        rig.wait(12, step=4)


def suspicions(rig, reason="suspect"):
    return [event.source for event in rig.said("trouble") if event.reason == reason]


def rearm(rig):
    rig.command("DISARM")
    rig.events.clear()
    return rig.armed()


def test_a_source_that_keeps_alarming_alone_is_named_once_and_then_held_back():
    rig = house().armed()
    glitch(rig, *["pir"] * 10)
    assert (len(rig.said("triggered")), suspicions(rig)) == (2, ["sensor:pir"])
    assert rig.said("noted")[0].reason == "suspect"
    assert (rig.detail().suspects, rig.status("sensor:pir").trust) == (["sensor:pir"], "suspect")


def test_a_sensor_that_never_stops_chattering_is_named_too():
    rig = house().armed()
    move_about(rig, "pir", 80)
    alarms = len(rig.said("triggered"))
    move_about(rig, "pir", 200)
    assert (len(rig.said("triggered")), suspicions(rig)) == (alarms, ["sensor:pir"])


def test_a_suspect_stays_one_across_restarts_and_armings_but_alarms_for_lasting_motion():
    rig = house().armed()
    glitch(rig, "pir", "pir")
    rig.restart(down=86_400 * 30)
    rig.connection(True)
    move_about(rearm(rig), "pir", 2)
    assert rig.state == "armed_away"
    move_about(rig, "pir", 1)
    assert (rig.state, rig.panel.siren) == ("triggered", False)


@pytest.mark.parametrize("order", [("pir", "garage_pir"), ("garage_pir", "pir")])
def test_a_suspect_still_counts_with_another_source(order):
    rig = house().armed()
    glitch(rig, "pir", "pir")
    for name in order:
        rig.pulse(name)
    assert rig.panel.siren


def test_two_suspects_raise_an_alarm_but_no_siren():
    rig = house().armed()
    glitch(rig, "pir", "pir", "garage_pir", "garage_pir")
    rig.pulse("pir")
    rig.pulse("garage_pir")
    assert (rig.state, rig.panel.siren) == ("triggered", False)


def test_a_suspect_that_is_chattering_anyway_does_not_confirm_one_trip_of_another():
    rig = house().armed()
    glitch(rig, "pir", "pir")
    move_about(rig, "pir", 10)
    move_about(rig, "garage_pir", 1)
    assert not rig.panel.siren
    rig.pulse("garage_pir")
    assert rig.panel.siren


def test_where_many_sources_trip_alone_one_trip_is_no_alarm_and_the_siren_takes_a_third():
    rig = house().armed()
    glitch(rig, "pir", "garage_pir", "attic_pir", "loft_pir")
    assert (len(rig.said("triggered")), len(suspicions(rig, "restless"))) == (3, 1)
    rig.pulse("den_pir")
    rig.pulse("pir")
    assert (rig.state, rig.panel.siren) == ("triggered", False)
    rig.pulse("garage_pir")
    assert rig.panel.siren


def test_even_suspects_sound_the_siren_when_many_agree():
    names = ("pir", "garage_pir", "attic_pir", "loft_pir")
    rig = house().armed()
    glitch(rig, *names, *names)
    assert len(suspicions(rig)) == 4
    for name in names:
        assert not rig.panel.siren
        rig.pulse(name)
    assert rig.panel.siren


def test_an_intruder_who_passes_several_sources_teaches_nothing():
    rig = house().armed()
    for _ in range(5):
        rig.pulse("pir")
        rig.wait(60, step=20)
        move_about(rig, "garage_pir", 15)
        rig.wait(400, step=20)
    assert (rig.detail().suspects, rig.panel.data.lone) == ([], {})


def test_one_visit_in_each_arming_teaches_nothing():
    rig = house()
    for _ in range(5):
        glitch(rearm(rig), "pir")
        assert len(rig.said("triggered")) == 1


def test_a_break_in_undoes_what_was_learnt_since_arming_and_ends_learning():
    rig = house().armed()
    glitch(rig, "pir", "pir", "window")
    rig.events.clear()
    glitch(rig, *["pir"] * 4)
    assert (len(rig.said("triggered")), rig.detail().suspects) == (4, [])


def test_motion_that_was_held_back_cannot_raise_the_bar():
    rig = house().armed()
    glitch(rig, "pir", "pir")
    for times in (1, 2, 2):
        move_about(rig, "pir", times)
        rig.wait(400, step=20)
    move_about(rig, "pir", 3)
    assert rig.state == "triggered"


def test_the_bar_that_an_alarm_has_raised_drops_after_a_long_silence():
    rig = house().armed()
    glitch(rig, "pir", "pir")
    for silence, alarms in ((400, 3), (400, 3), (7 * 3600, 4)):
        rig.wait(silence, step=100)
        move_about(rig, "pir", 4)
        assert len(rig.said("triggered")) == alarms


@pytest.mark.parametrize(("mode", "suspects"), [("away", []), ("home", ["sensor:pir"])])
def test_trust_returns_after_long_quiet_while_the_source_is_watched(mode, suspects):
    rig = house().armed()
    glitch(rig, "pir", "pir")
    for _ in range(2):
        rig.command("DISARM")
        rig.armed(mode).wait(QUIET_SECONDS / 2, step=36_000)
    rig.command("DISARM")
    assert rig.detail().suspects == suspects


def test_a_false_alarm_costs_trust_but_not_before_disarming_and_can_be_taken_back():
    rig = house().armed()
    rig.pulse("pir")
    glitch(rig, "garage_pir")
    [incident] = rig.incidents
    assert "once you disarm" in rig.command("FALSE_ALARM", incident=incident)
    assert "ann reported a false alarm" in rig.status("sensor:pir").trust_reason
    rig.pulse("pir")
    rig.pulse("garage_pir")
    assert rig.panel.siren
    rearm(rig).pulse("pir")
    assert (rig.state, rig.incidents[incident].false_alarm) == ("armed_away", "ann")
    rig.command("UNDO_FALSE_ALARM", incident=incident)
    rig.pulse("pir")
    assert (rig.state, rig.incidents[incident].false_alarm) == ("triggered", None)


def test_a_resident_who_forgot_the_code_costs_no_sensor_its_trust():
    rig = house().armed()
    rig.pulse("door")
    rig.pulse("pir")
    rig.command("DISARM")
    assert "counts as before" in rig.command("FALSE_ALARM", incident=next(iter(rig.incidents)))
    assert rig.detail().suspects == []


def test_a_homecoming_is_no_false_alarm():
    rig = Rig().armed()
    rig.pulse("pir")
    rig.command("DISARM")
    with pytest.raises(CommandRefusedError, match="raised no alarm"):
        rig.command("FALSE_ALARM", incident=next(iter(rig.incidents)))


def test_a_user_can_trust_a_suspect_again():
    rig = house().armed()
    glitch(rig, "pir", "pir")
    assert rig.command("UNDO_FALSE_ALARM", sources=["pir"]) == "pir is trusted again"
    assert "had not lost" in rig.command("UNDO_FALSE_ALARM", sources=["pir"])
    rig.pulse("pir")
    assert rig.state == "triggered"

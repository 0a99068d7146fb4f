"""Areas under a master."""

import pytest

from tests.alarm.rig import AREAS, Rig, configuration


def states(rig):
    return [rig.detail(area).state for area in (None, "house", "garage")]


def test_the_garage_stays_armed_while_the_house_is_not():
    rig = Rig(areas=AREAS)
    rig.command("ARM_AWAY", area="garage", skip_delay=True)
    rig.pulse("window")
    assert states(rig) == ["armed_custom_bypass", "disarmed", "armed_away"]
    rig.pulse("garage_pir")
    rig.pulse("pir")
    rig.wait(21)
    assert states(rig) == ["triggered", "disarmed", "triggered"]
    assert (rig.engine.siren, rig.said("triggered")[0].area) == (False, "garage")
    assert rig.detail().areas == {"house": "disarmed", "garage": "triggered"}


def test_the_master_shows_the_weakest_mode_and_commands_all():
    rig = Rig(areas=AREAS).armed()
    assert states(rig) == ["armed_away"] * 3
    rig.command("ARM_NIGHT", area="house")
    assert states(rig) == ["armed_night", "armed_night", "armed_away"]
    rig.command("DISARM")
    assert states(rig) == ["disarmed"] * 3


def test_each_area_has_its_own_incident_and_siren_also_after_a_restart():
    rig = Rig(areas=AREAS).armed()
    rig.pulse("garage_pir")
    rig.pulse("window")
    rig.restart(down=5)
    rig.connection(True)
    assert [rig.detail(area).siren for area in (None, "house", "garage")] == [True, True, False]
    rig.command("DISARM", area="house")
    assert {it.area: (it.sources, it.disarmed_by) for it in rig.incidents.values()} == {
        "garage": (["sensor:garage_pir"], None),
        "house": (["sensor:window"], "ann"),
    }
    assert states(rig) == ["pending", "disarmed", "pending"]


def test_an_area_has_its_own_delays():
    rig = Rig(areas=AREAS | {"garage": {"zones": ["garage"], "exit_delay": 0}})
    rig.command("ARM_AWAY")
    assert states(rig) == ["arming", "arming", "armed_away"]


def test_a_tag_confirms_nothing_while_residents_may_be_in_another_area():
    rig = Rig(areas=AREAS, away={"entry_delay": 0})
    rig.command("ARM_AWAY", area="garage", skip_delay=True)
    rig.pulse("garage_pir")
    rig.verdict("tag", "keys", True)
    assert (rig.engine.siren, len(rig.said("suspicion"))) == (False, 1)


@pytest.mark.parametrize(("before", "after"), [({}, AREAS), (AREAS, {})])
def test_areas_that_change_behind_an_alarm_lose_neither_it_nor_the_arming(before, after):
    rig = Rig(areas=before).armed()
    rig.pulse("window")
    rig.config = configuration(areas=after)
    rig.restart()
    rig.connection(True)
    assert all(area.panel.siren and area.panel.data.mode for area in rig.engine.areas.values())
    rig.command("DISARM")
    assert all(incident.ended for incident in rig.incidents.values())


def test_a_house_with_no_areas_names_none():
    rig = Rig().armed()
    rig.pulse("window")
    assert {event.area for event in rig.events} == {None}
    assert (rig.detail().area, rig.detail().areas) == (None, {})

"""Smoke, gas, water, vibration, and sensors that do their own Wi-Fi sensing."""

import pytest

from tests.alarm.rig import AREAS, Rig
from wavewarden.alarm_router.outputs.notification_text import wanted_events
from wavewarden_schemas.config.outputs import Recipient

KINDS = {kind: (kind, "kitchen") for kind in ("smoke", "gas", "water", "vibration", "wifi_motion")}


def house(**alarm):
    return Rig(sensors=KINDS, **alarm)


@pytest.mark.parametrize("mode", [None, "home", "away"])
@pytest.mark.parametrize(("kind", "words"), [("smoke", "smoke"), ("gas", "gas"), ("water", "a water leak")])
def test_a_hazard_is_told_in_its_own_words_in_every_state_and_a_leak_sounds_no_siren(mode, kind, words):
    rig = house().armed(mode) if mode else house()
    rig.sensor(kind, True)
    [event] = rig.said("hazard")
    assert (event.hazard, event.detail) == (kind, f"{kind} detects {words}")
    assert rig.panel.siren is (kind != "water")
    assert [it.hazard for it in rig.said("triggered")] == [kind] * rig.panel.siren
    assert [it.kind for it in rig.detail().hazards] == [kind]
    rig.sensor(kind, False)
    assert (len(rig.said("hazard_cleared")), rig.detail().hazards) == (1, [])


@pytest.mark.parametrize("kind", ["smoke", "gas", "water", "vibration"])
def test_neither_its_alarm_nor_its_loss_blocks_arming(kind):
    rig = house()
    rig.sensor(kind, True)
    rig.available(kind, False)
    assert rig.armed().state == "armed_away"


def test_smoke_that_may_be_an_old_state_is_told_but_sounds_nothing():
    rig = house(heard=False)
    rig.sensor("smoke", True, retained=True)
    rig.sensor("gas", False)
    assert [(it.event_type, "may be old" in it.detail) for it in rig.events] == [("hazard", True)]


def test_smoke_in_the_entry_delay_sounds_at_once_and_keeps_the_intruders_alarm():
    rig = house().armed()
    rig.pulse("door")
    rig.sensor("smoke", True)
    assert (rig.panel.siren, rig.said("triggered")[0].source) == (True, "sensor:door")


def test_smoke_never_leaves_the_panel_disarmed():
    rig = house(disarm_after_siren=True).armed()
    rig.pulse("smoke")
    rig.wait(181)
    assert (rig.state, rig.detail().last_alarm.hazard) == ("armed_away", "smoke")


def test_a_hazard_needs_no_area_and_may_be_on_trial():
    rig = Rig(sensors={"boiler": ("gas", "cellar")}, areas=AREAS, sources={"boiler": {"shadow": True}})
    rig.sensor("boiler", True)
    assert [(it.event_type, it.area) for it in rig.events] == [("would_have_triggered", "house")]


def test_vibration_is_watched_in_every_mode_and_needs_confirming():
    rig = house(away={"entry_delay": 0})
    rig.pulse("vibration")
    rig.armed("night").pulse("vibration")
    assert [event.detail for event in rig.said("pending")] == ["vibration felt vibration"]
    rig.wait(31)
    assert (rig.state, rig.panel.siren) == ("triggered", False)


def test_a_wifi_sensor_counts_once_sustained_and_never_confirms_itself():
    rig = house(away={"entry_delay": 0}).armed()
    rig.sensor("wifi_motion", True)
    rig.wait(3)
    rig.sensor("wifi_motion", False)
    rig.wait(120, step=1)
    assert rig.state == "armed_away"
    rig.sensor("wifi_motion", True)
    rig.wait(900, step=1)
    assert (len(rig.said("triggered")), rig.said("siren_on")) == (1, [])


@pytest.mark.parametrize("areas", [{}, AREAS], ids=["one area", "two"])
def test_a_panic_during_another_alarm_is_told_once(areas):
    rig = house(areas=areas)
    rig.sensor("smoke", True)
    for _ in range(2):
        rig.command("PANIC", None)
    panics = [it for it in rig.said("triggered") if it.reason == "panic"]
    assert len(panics) == max(len(areas), 1)
    [sent] = wanted_events(panics, Recipient(phone="mobile_app_ann"), ())
    assert sent.area is None


def test_a_roaming_pet_is_ignored_at_night_by_a_sensor_with_modes_of_its_own():
    rig = Rig(
        sensors={"cat": ("motion", "kitchen")},
        zones={"kitchen": {"pet_roams": True}},
        sources={"cat": {"modes": ["away", "night"]}},
    )
    assert rig.engine.sensors["cat"].source.modes == {"away"}

"""The panel in a real Home Assistant."""

import asyncio

from tests.support.house import running
from tests.support.remote import CODE, SENSORS, STATE
from tests.support.waiting import until
from wavewarden.alarm_router.actor import AlarmRouter

PANEL = "alarm_control_panel.wavewarden_alarm_panel"
READY, SIREN = "binary_sensor.wavewarden_alarm_ready", "binary_sensor.wavewarden_alarm_siren"
EVENT, WALK_TEST = "event.wavewarden_alarm_event", "switch.wavewarden_alarm_walk_test"
MODES = ("away", "home", "night", "vacation")


def router(house, **alarm):
    modes = {mode: {"exit_delay": 0, "entry_delay": 0} for mode in MODES}
    return running(AlarmRouter(house.configure(sensors=SENSORS, alarm={"modes": modes, **alarm})))


async def attribute(hass, entity, name, wanted):
    await until(lambda: hass.entities()[entity]["attributes"].get(name) == wanted, f"{name} to be {wanted}")


async def test_arming_in_each_mode_an_alarm_and_refusals(hass, remote):
    """Field report 31."""
    async with router(remote.house):
        panel = await hass.wait_for(PANEL, "disarmed")
        assert (panel["attributes"]["code_arm_required"], panel["attributes"]["code_format"]) == (
            True,
            "number",
        )
        for mode in MODES:
            hass.call(f"alarm_control_panel.alarm_arm_{mode}", PANEL, code=CODE)
            await hass.wait_for(PANEL, f"armed_{mode}")
        await remote.open()
        await hass.wait_for(PANEL, "triggered")
        await hass.wait_for(SIREN, "on")
        await hass.wait_for("sensor.wavewarden_alarm_cause", "front_door opened")
        await attribute(hass, PANEL, "zones", ["hall"])
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code="9999")
        await attribute(hass, EVENT, "event_type", "wrong_code")
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code=CODE)
        await hass.wait_for(PANEL, "disarmed")

        await hass.wait_for(READY, "off")
        hass.call("alarm_control_panel.alarm_arm_away", PANEL, code=CODE)
        await attribute(hass, EVENT, "detail", "cannot arm away: front_door is open")
        hass.call("alarm_control_panel.alarm_arm_custom_bypass", PANEL, code=CODE)
        await attribute(hass, PANEL, "bypassed", ["sensor:front_door"])

        await hass.wait_for("binary_sensor.wavewarden_alarm_trouble", "off")
        await remote.probe.publish("zigbee2mqtt/pir/availability", {"state": "offline"})
        await hass.wait_for("binary_sensor.wavewarden_alarm_trouble", "on")
    await hass.wait_for(PANEL, "unavailable")
    assert hass.complaints() == []


async def test_arming_without_a_code_a_walk_test_and_a_code_with_letters(hass, remote):
    async with router(remote.house, code_arm_required=False):
        await hass.wait_for(WALK_TEST, "off")
        hass.call("switch.turn_on", WALK_TEST)
        await hass.wait_for(WALK_TEST, "on")
        await remote.motion()
        await hass.wait_for(
            "sensor.wavewarden_alarm_walk_test_result", lambda it: it.startswith("Seen by: pir.")
        )
        hass.call("alarm_control_panel.alarm_arm_home", PANEL)
        await hass.wait_for(PANEL, "armed_home")
        remote.house.add_user("bob", 'a "quoted" {{ word }}')
        await attribute(hass, PANEL, "code_format", "text")
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code='a "quoted" {{ word }}')
        await hass.wait_for(PANEL, "disarmed")
    assert hass.complaints() == []


async def test_the_panel_returns_after_home_assistant_and_the_broker_restart(hass, remote):
    """Field report 30."""
    async with router(remote.house):
        await hass.wait_for(PANEL, "disarmed")
        await remote.do("ARM_NIGHT")
        mark = remote.probe.mark()
        hass.broker.restart()
        await remote.probe.wait_for(STATE, "armed_night", since=mark)
        await asyncio.to_thread(hass.restart)
        await hass.wait_for(PANEL, "armed_night")
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code=CODE)
        await hass.wait_for(PANEL, "disarmed")

"""The panel in a real Home Assistant."""

import asyncio
from contextlib import asynccontextmanager

from tests.support.house import running
from tests.support.remote import CODE, SENSORS, STATE
from tests.support.waiting import until
from wavewarden.alarm_router.access.users import add_user
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.bridge.actor import Bridge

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
        await remote.close()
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


@asynccontextmanager
async def bridged(hass, remote, sensors=SENSORS, **alarm):
    modes = {mode: {"exit_delay": 0, "entry_delay": 0} for mode in MODES}
    config = remote.house.configure(
        sensors=sensors, alarm={"modes": modes, **alarm}, home_assistant=hass.section
    )
    mark = remote.probe.mark()
    async with running(AlarmRouter(config)), running(Bridge(config)):
        await remote.probe.wait_for("wavewarden/forwarded/+", since=mark)  # the bridge is listening
        yield


async def test_areas_hazards_and_arming_anyway_with_no_code_on_the_broker(hass, remote):
    code, back = "73190462", "alarm_control_panel.wavewarden_back_panel"
    add_user(remote.house.folder / "data", "bob", code)
    hass.put("binary_sensor.sink", "off")
    sensors = SENSORS | {"sink": {"kind": "water", "entity": "binary_sensor.sink", "zone": "hall"}}
    areas = {"front": {"zones": ["hall"]}, "back": {"zones": ["study"]}}
    async with bridged(hass, remote, sensors, areas=areas, sirens=[{"topic": "cmnd/horn/POWER"}]):
        await hass.wait_for(back, "disarmed")
        await remote.open("window")
        hass.call("alarm_control_panel.alarm_arm_night", back, code=code)
        await attribute(hass, EVENT, "reason", "not_ready")
        hass.call("button.press", "button.wavewarden_back_arm_night_anyway")
        await hass.wait_for(back, "armed_night")
        await hass.wait_for("sensor.wavewarden_back_changed_by", "bob")
        assert hass.state("alarm_control_panel.wavewarden_front_panel") == "disarmed"
        await hass.wait_for(PANEL, "armed_custom_bypass")

        await hass.wait_for("binary_sensor.wavewarden_alarm_water", "off")
        hass.put("binary_sensor.sink", "on")
        await hass.wait_for("binary_sensor.wavewarden_alarm_water", "on")
        hass.call("button.press", "button.wavewarden_alarm_panic")
        await hass.wait_for(SIREN, "on")
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code=code)
        await hass.wait_for(PANEL, "disarmed")
        mark = remote.probe.mark()
        hass.call("button.press", "button.wavewarden_alarm_test_siren")
        await remote.probe.wait_for("cmnd/horn/POWER", "ON", since=mark)
    assert code.encode() not in b"".join(seen.payload for seen in remote.probe.seen)
    assert [event["reason"] for event in remote.events("refused")] == ["not_ready"]
    assert hass.complaints() == []


async def test_an_nfc_tag_and_a_button_act_for_their_user(hass, remote):
    hass.put("binary_sensor.key_switch", "off")
    buttons = {
        "door_tag": {"nfc_tag": "04-A1-B2-C3", "user": "ann"},
        "key_switch": {"entity": "binary_sensor.key_switch", "action": "disarm", "user": "ann"},
    }
    async with bridged(hass, remote, buttons=buttons):
        await hass.wait_for(PANEL, "disarmed")
        for tag in ("another tag", "04-a1-b2-c3"):
            hass.api("events/tag_scanned", {"tag_id": tag})
        await hass.wait_for(PANEL, "armed_away")
        await remote.probe.publish("wavewarden/forwarded/binary_sensor.key_switch", {"state": "on"})
        await remote.catch_up()
        assert remote.state == "armed_away"
        hass.put("binary_sensor.key_switch", "on")
        assert (await remote.event("disarmed"))["user"] == "ann"
    assert remote.events("wrong_code") == []


async def test_a_trial_follows_a_panel_of_home_assistant_and_says_what_it_is(hass, remote):
    hass.put("alarm_control_panel.alarmo", "armed_home")
    async with bridged(hass, remote, trial={"panel_entity": "alarm_control_panel.alarmo"}):
        assert "on trial" in (await hass.wait_for(PANEL, "armed_home"))["attributes"]["friendly_name"]
        await hass.wait_for("sensor.wavewarden_alarm_trial", lambda it: "armed 1 time" in str(it))
        hass.put("alarm_control_panel.alarmo", "disarmed")
        await hass.wait_for(PANEL, "disarmed")
    assert hass.complaints() == []

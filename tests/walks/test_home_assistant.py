"""The walker's entities in a real Home Assistant."""

from tests.support.house import running
from tests.support.walks import BURGLAR, PLACES, ROUTES
from tests.walks.live import LEARNING, ask, configure, install_model, service, walk
from wavewarden.alarm_router.actor import AlarmRouter


def walker(platform, key):
    return f"{platform}.wavewarden_walker_{key}"


async def test_who_is_walking_and_the_controls(hass, house, probe):
    person, stranger = walker("sensor", "person"), walker("binary_sensor", "stranger")
    learn_as, guests = walker("select", "learn_as"), walker("switch", "guest_mode")
    async with service(install_model(configure(house)), probe):
        await hass.wait_for(walker("sensor", "learning"), "collecting")
        assert (hass.state(stranger), hass.state(person)) == ("unavailable", "unknown")
        await probe.publish("home/door", "off")
        await hass.wait_for(person, "nobody")
        await walk(probe, ROUTES["ann"])
        await hass.wait_for(person, "ann")
        await hass.wait_for(walker("sensor", "confidence"), lambda state: state.isdigit() and int(state) > 60)
        await hass.wait_for(stranger, "off")
        await walk(probe, BURGLAR[:2])
        assert "unlike" in (await hass.wait_for(stranger, "on"))["attributes"]["reason"]
        await hass.wait_for(person, "unknown")

        hass.call("switch.turn_on", guests)
        await hass.wait_for(guests, "on")
        await hass.wait_for(walker("sensor", "learning"), "paused")
        hass.call("switch.turn_off", guests)
        await hass.wait_for(guests, "off")

        hass.call("select.select_option", learn_as, option="bob")
        await hass.wait_for(walker("sensor", "learning"), "labelling")
        await ask(probe, "learn_as", person=(new := "Zoë {{ 7 * 7 }}"))
        await hass.wait_for(learn_as, new)
        hass.call("select.select_option", learn_as, option="(automatic)")
        await hass.wait_for(learn_as, "(automatic)")
    await hass.wait_for(person, "unavailable")
    assert hass.complaints() == []


async def test_supervision(hass, house, probe):
    settings = {"carer": "sitter", "child": "baby", "step_seconds": 0.05, "apart_seconds": 2}
    async with service(configure(house, {"supervision": settings}), probe):
        await hass.wait_for(
            event := walker("event", "supervision"), lambda state: state not in (None, "unavailable")
        )
        for track, room in (("sitter", "lounge"), ("baby", "nursery")):
            await probe.publish(f"wavewarden/position/{track}", {"room": room})
        await hass.wait_for(walker("binary_sensor", "apart"), "on")
        await hass.wait_for(event, lambda _: hass.entities()[event]["attributes"]["event_type"] == "apart")
        hass.call("text.set_value", walker("text", "teach_situation"), value="Watching TV")
        await probe.wait_for(LEARNING, {"situations": ["Watching TV"]}, seconds=90)
        await hass.wait_for(walker("sensor", "situation"), "Watching TV")
    assert hass.complaints() == []


async def test_a_refused_guest_mode_shows_its_reason(hass, house, probe):
    panel, event = "alarm_control_panel.wavewarden_alarm_panel", "event.wavewarden_alarm_event"
    config = configure(house, alarm={"modes": {"home": {"exit_delay": 0}}})
    house.add_user(code="0123")
    async with running(AlarmRouter(config)), service(config, probe):
        for sensor in PLACES:
            await probe.publish(f"home/{sensor}", "off")
        await hass.wait_for(panel, "disarmed")
        await hass.wait_for(guests := walker("switch", "guest_mode"), "off")
        hass.call("alarm_control_panel.alarm_arm_home", panel, code="0123")
        await hass.wait_for(panel, "armed_home")
        hass.call("switch.turn_on", guests)
        reason = "walker: guest_mode was refused: the panel is armed_home; disarm it first"
        await hass.wait_for(event, lambda _: hass.entities()[event]["attributes"].get("detail") == reason)
        assert hass.state(guests) == "off"
    assert hass.complaints() == []

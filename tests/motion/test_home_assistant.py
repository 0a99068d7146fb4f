"""A link's entities in a real Home Assistant."""

from tests.motion.live import HALL, detector, scoring
from tests.motion.rooms import PLAIN
from tests.support.waiting import until
from wavewarden.storage.files import save


async def test_a_link_is_watched_and_tuned_from_home_assistant(hass, house, probe):
    save(house.folder / "plain.json", PLAIN)
    await probe.publish("alarmo/state", "disarmed", retain=True)
    config = house.configure(links={"hall": {**HALL, "model": "plain.json"}}, armed_topic="alarmo/state")
    async with detector(config, probe) as actor:
        problem = await hass.wait_for("binary_sensor.wavewarden_hall_problem", "on")
        assert "no data" in problem["attributes"]["detail"]
        assert hass.state("binary_sensor.wavewarden_hall_motion") == "unavailable"
        async with scoring(probe, 2):
            await hass.wait_for("binary_sensor.wavewarden_hall_motion", "on")
            await hass.wait_for("binary_sensor.wavewarden_hall_problem", "off")
            assert float(hass.state("sensor.wavewarden_hall_score")) > 0

        hass.call("number.set_value", "number.wavewarden_hall_sensitivity", value=-2)
        await hass.wait_for("number.wavewarden_hall_sensitivity", lambda it: it.startswith("-2"))
        hass.call("button.press", "button.wavewarden_hall_calibrate")
        await hass.wait_for("sensor.wavewarden_hall_calibration", lambda it: it.startswith("leave the room"))
        await hass.wait_for("sensor.wavewarden_hall_calibration_progress", lambda it: int(it) > 0)
        hass.call("button.press", "button.wavewarden_hall_cancel_calibration")
        await hass.wait_for("sensor.wavewarden_hall_calibration", "failed: cancelled")
        hass.call("button.press", "button.wavewarden_hall_reset_calibration")
        await hass.wait_for("number.wavewarden_hall_sensitivity", lambda it: it.startswith("0"))

        await probe.publish("alarmo/state", "armed_away")
        await until(lambda: actor._armed_state.armed)
        hass.call("button.press", "button.wavewarden_hall_calibrate")
        refusal = await hass.wait_for("event.wavewarden_hall_refusal", lambda it: it[0].isdigit())
        assert "disarm it first" in refusal["attributes"]["detail"]
    assert not hass.complaints()

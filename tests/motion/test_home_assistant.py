"""A link's entities in a real Home Assistant."""

from tests.motion.live import HALL, detector, scoring
from tests.motion.rooms import PLAIN
from wavewarden.storage.files import save


async def test_a_link_is_watched_and_tuned_from_home_assistant(hass, house, probe):
    save(house.folder / "plain.json", PLAIN)
    async with detector(house.configure(links={"hall": {**HALL, "model": "plain.json"}}), probe):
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
    assert not hass.complaints()

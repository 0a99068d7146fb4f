"""A tag's entities in the real Home Assistant."""

from tests.support.house import running
from tests.tags.feed import Feed
from tests.tags.flat import KEYS, USUAL
from wavewarden.mold_detector.actor import MoldDetector
from wavewarden.rssi_collector.actor import RssiCollector

CARRIER, LEARNING = "binary_sensor.wavewarden_keys_unusual_carrier", "sensor.wavewarden_keys_learning"


async def test_a_tag_from_enrolment_to_that_was_me(hass, house, probe):
    config = house.configure(tags={"keys": KEYS})
    async with running(MoldDetector(config)) as detector:
        await hass.wait_for(LEARNING, "learning")
        assert hass.state("binary_sensor.wavewarden_keys_present") == "unavailable"
        async with running(RssiCollector(config)):
            await probe.online("rssi-collector")
            await probe.publish("wavewarden/receiver/hall/reading", {"id": KEYS["id"], "rssi": -60})
            await hass.wait_for("binary_sensor.wavewarden_keys_present", "on")
            await hass.wait_for("sensor.wavewarden_keys_room", "hall")
            await hass.wait_for("sensor.wavewarden_keys_receivers", "1")
            assert hass.state(CARRIER) == "unavailable"

        feed = Feed(probe, detector)
        await feed.live(USUAL)
        hass.call("button.press", "button.wavewarden_keys_stop_learning")
        await hass.wait_for(LEARNING, "learnt")
        await hass.wait_for("sensor.wavewarden_keys_progress", "100")
        await feed.live([("lounge", 60)])
        await hass.wait_for(CARRIER, "off")
        await feed.live([("attic", 60)])
        carrier = await hass.wait_for(CARRIER, "on")
        assert "unusual place" in carrier["attributes"]["reason"]
        await hass.wait_for("sensor.wavewarden_keys_anomaly", lambda state: float(state) >= 1)

        hass.call("button.press", "button.wavewarden_keys_that_was_me")
        await probe.wait_for("wavewarden/service/+/notice", lambda it: "unusual spell" in it["detail"])
        await feed.live([("attic", 60)])
        await hass.wait_for(CARRIER, "off")
        hass.call("button.press", "button.wavewarden_keys_start_learning")
        await hass.wait_for(LEARNING, "learning")
    await hass.wait_for(LEARNING, "unavailable")
    assert not hass.complaints()

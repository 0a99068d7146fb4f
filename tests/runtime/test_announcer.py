"""Entities follow the configuration, and come back after any restart (field report 30)."""

import pytest

from tests.support.house import running
from wavewarden.home_assistant.discovery import Device, binary_state_options, command_options, entity
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import Delivery

HALL = "homeassistant/device/wavewarden_svm_detector/link_hall/config"
STUDY = HALL.replace("hall", "study")
HOSTILE = "Ann \"{{ 7 * 7 }}\" }} {% raw %} \\ 'é' 🙂"


class Lamp(Actor):
    service = Service.SVM_DETECTOR

    def __init__(self, config, rooms, keys=("motion",), only=()):
        super().__init__(config, frozenset(only))
        self.rooms, self.keys = rooms, keys

    def start(self):
        DiscoveryPublisher(self, [Device("link", room, "test", self.entities(room)) for room in self.rooms])
        for room in self.assigned(dict.fromkeys(self.rooms)):
            self.publish_raw(f"wavewarden/{room}", b'{"motion": true, "tamper": null}', Delivery.STATE)

    def entities(self, room):
        flags = {
            key: entity("binary_sensor", key, **binary_state_options(f"wavewarden/{room}", key))
            for key in self.keys
        }
        return flags | {
            "press": entity("button", "Press", **command_options("pressed", who=HOSTILE, on=True, off=None))
        }


async def test_discovery_and_state_are_resent_when_home_assistant_starts(house, probe):
    async with running(Lamp(house.configure(), ["hall"])):
        await probe.online("svm-detector")
        mark = probe.mark()
        await probe.publish("homeassistant/status", "online")
        await probe.wait_for(HALL, since=mark)
        await probe.wait_for("wavewarden/hall", {"motion": True}, since=mark)


async def test_discovery_and_state_are_resent_to_a_wiped_broker(mosquitto, house, probe):
    async with running(Lamp(house.configure(), ["hall"])):
        await probe.online("svm-detector")
        mark = probe.mark()
        mosquitto.restart()
        await probe.wait_for(HALL, since=mark)
        await probe.wait_for("wavewarden/hall", {"motion": True}, since=mark)


@pytest.mark.parametrize(
    ("rooms", "only", "removed"), [(["hall"], [], True), (["hall", "study"], ["hall"], False)]
)
async def test_a_device_goes_only_when_it_has_left_the_configuration(
    mosquitto, house, probe, rooms, only, removed
):
    async with running(Lamp(house.configure(), ["hall", "study"])):
        await probe.online("svm-detector")
    async with running(second := Lamp(house.configure(), rooms, only=only)):
        await probe.wait_for(
            second.status_topic, lambda it: it["run"] == second.run_id and it["totals"].get("received")
        )
    await probe.wait_for(second.status_topic, {"state": "offline", "run": second.run_id})
    assert (probe.last(STUDY) == "") is removed
    assert (probe.last("wavewarden/study") == "") is removed
    assert probe.last(HALL)["components"]


async def test_a_service_that_has_left_the_configuration_loses_its_devices(mosquitto, house, probe):
    async with running(Lamp(house.configure(), ["hall"])):
        await probe.online("svm-detector")
    house.start("svm-detector")
    await probe.wait_for(HALL, "")


async def test_home_assistant_follows_the_configuration(hass, house, probe):
    motion, tamper = "binary_sensor.wavewarden_hall_motion", "binary_sensor.wavewarden_hall_tamper"
    async with running(Lamp(house.configure(), ["hall", "study", "küche-2"], keys=("motion", "tamper"))):
        await hass.wait_for(motion, "on")
        await hass.wait_for("binary_sensor.wavewarden_kuche_2_motion", "on")
        await hass.wait_for(tamper, "unavailable")
        hass.call("button.press", "button.wavewarden_hall_press")
        assert await probe.wait_for("pressed") == {"who": HOSTILE, "on": True, "off": None}
    await hass.wait_for(motion, "unavailable")
    async with running(Lamp(house.configure(), ["hall"])):
        await hass.wait_for(tamper, None)
        await hass.wait_for("binary_sensor.wavewarden_study_motion", None)
        await hass.wait_for(motion, "on")
    assert hass.complaints() == []

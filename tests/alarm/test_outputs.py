"""Sirens, chimes and phones through the bridge: first its orders alone, then with a real Home Assistant."""

from contextlib import asynccontextmanager

from tests.support.hass_devices import add_entity, report
from tests.support.house import running
from tests.support.phone import Phone
from tests.support.remote import DETAIL, SENSORS, alarm
from tests.support.waiting import until
from wavewarden.bridge.actor import Bridge

ORDERS = "wavewarden/bridge/request/entity"
UNUSED = {"url": "http://127.0.0.1:9", "token": "unused"}


async def test_a_media_player_announces_doors_delays_and_hazards_but_no_quiet_alarm(remote, probe):
    sections = alarm(
        exit_delay=30, entry_delay=5, chimes=[{"entity": "media_player.hall", "doors": ["front_door"]}]
    )
    sections["sensors"] = SENSORS | {"cellar": {"topic": "zigbee2mqtt/cellar", "kind": "water"}}
    async with remote.router(remote.house.configure(**sections, home_assistant=UNUSED)):
        await remote.motion(False)
        for step in (remote.close, remote.open, remote.close, remote.open):
            await step()
        await remote.send("ARM_AWAY")
        await remote.close()
        await remote.do("ARM_AWAY")
        await remote.do("ARM_AWAY", skip_delay=True)
        await remote.motion()
        await remote.hurry(remote.event("triggered"))
        await remote.do("DISARM")
        await probe.publish("zigbee2mqtt/cellar", {"water_leak": True})
        await probe.wait_for(ORDERS, lambda it: "leak" in it["text"])
    door, refusal, *rest = (order["text"] for order in probe.values(ORDERS))
    assert (door, "is open" in refusal) == ("Front door opened.", True)
    assert rest == [
        "Arming. You have 30 seconds to leave.",
        "Armed away.",
        "Disarm the alarm. You have 5 seconds.",
        "Disarmed.",
        "Warning: cellar detects a water leak.",
    ]


async def test_a_trial_sounds_and_sends_nothing(remote, probe):
    outputs = {"sirens": [{"entity": "siren.hall"}], "chimes": [{"entity": "media_player.hall"}]}
    outputs |= {"notify": {"ann": {"phone": "mobile_app_ann"}}, "trial": {"panel_topic": "alarmo/state"}}
    async with remote.router(remote.house.configure(**alarm(**outputs), home_assistant=UNUSED)):
        await remote.close("window")
        await probe.publish("alarmo/state", "armed_away")
        await remote.hurry(remote.event("armed"))
        await remote.open("window")
        await remote.event("triggered")
        await remote.clock.advance(2)
    assert probe.values(ORDERS) + probe.values("wavewarden/bridge/request/push") == []


@asynccontextmanager
async def bridged(hass, remote, **settings):
    config = remote.house.configure(**alarm(**settings), home_assistant=hass.section | {"console_url": "/c"})
    async with running(Bridge(config)):
        await remote.probe.online("bridge")
        async with remote.router(config):
            await remote.close("window")
            yield


async def test_a_siren_entity_is_restarted_stopped_and_missed(hass, remote, probe):
    await add_entity(hass, probe, "siren.porch", support_duration=True)
    sirens = [{"entity": "siren.porch"}, {"entity": "switch.gone"}]
    async with bridged(
        hass, remote, sirens=sirens, chimes=[{"entity": "siren.porch", "doors": ["front_door"]}]
    ):
        await remote.close()
        await remote.open()
        await probe.wait_for("house/porch/set", {"state": "ON", "duration": 1, "volume_level": 0.2})
        await probe.wait_for("house/porch/set", {"state": "OFF"})
        await remote.close()
        await remote.do("ARM_AWAY")
        await remote.open("window")
        await probe.wait_for("house/porch/set", sound := {"state": "ON", "duration": 180})
        mark = probe.mark()
        for state in ("on", "off"):  # it stops by its own timer
            await report(hass, probe, "siren.porch", state)
        await probe.wait_for("house/porch/set", sound, since=mark)
        await remote.do("DISARM")
        await probe.wait_for("house/porch/set", {"state": "OFF"}, since=mark)
        await probe.wait_for(
            DETAIL, lambda it: [t["subject"] for t in it["troubles"]] == ["siren:switch.gone"]
        )


async def test_a_phone_gets_one_urgent_push_for_a_trip_and_can_arm_anyway(hass, remote, probe):
    def buttons(notification):
        return [button["title"] for button in notification["data"]["actions"]]

    with Phone(hass, "bea") as phone:
        async with bridged(hass, remote, notify={"bea": {"phone": phone.action}}):
            await remote.open()
            await remote.send("ARM_AWAY")
            refusal = await phone.shows("Wavewarden: not armed")
            assert buttons(refusal) == ["Arm anyway"]
            phone.press(refusal["data"]["actions"][0])
            await remote.event("armed", sources=["sensor:front_door"])
            await remote.open("window")
            push = await phone.shows("Wavewarden: ALARM")
            assert (push["data"]["priority"], buttons(push)) == ("high", ["Disarm", "That was a false alarm"])
            await probe.publish("wavewarden/request/test_notification", {})
            await probe.wait_for("wavewarden/response/test_notification", {"detail": "sent to bea"})
            await until(lambda: "Wavewarden: test" in phone.titles)
    assert [title for title in phone.titles if "alarm" in title.lower()] == ["Wavewarden: ALARM"]

"""What Zigbee sensors and their bridge do: no siren from an unverified state, and no silent blindness."""

import asyncio

import pytest

from tests.support.device_house import DeviceHouse
from tests.support.remote import SIREN
from tests.support.waiting import until
from wavewarden.alarm_router.storage.store import AlarmStore


@pytest.mark.parametrize("heard", [True, False], ids=["opened in a gap", "never heard"])
async def test_a_routine_report_of_a_window_that_was_open_all_along_sounds_no_siren(home, heard):
    await home.set_up(heard=heard)
    await home.stop()
    await home.zigbee.sense("window", contact=False)
    await home.start()
    assert "sensor:window" in home.unverified
    await home.remote.do("ARM_AWAY")
    status = await asyncio.to_thread(home.remote.house.command, "status")
    heading = "Unverified" if heard else "Unknown"
    assert any(it.startswith(heading) and "sensor:window" in it for it in status.stdout.splitlines())
    await home.zigbee.report("window", battery=90)
    await home.wait(5)
    assert (home.state("house"), home.sounded) == ("triggered", False)


async def test_an_intruder_through_a_door_never_heard_is_told_and_then_confirmed(home):
    await home.set_up(heard=False)
    await home.zigbee.sense("pir", occupancy=False)
    await home.remote.do("ARM_AWAY")
    await home.zigbee.sense("front_door", contact=False)
    await home.remote.event("triggered", confirmed=False)
    await home.zigbee.sense("pir", occupancy=True)
    await until(lambda: home.zigbee.sounds("heiman"))


async def test_a_window_that_was_shut_when_armed_sounds_the_siren_also_after_a_gap(home):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    await home.restart()
    await home.zigbee.sense("window", contact=False)
    await until(lambda: home.zigbee.sounds("heiman"))
    assert not home.zigbee.sounds("neo")


async def test_a_door_opened_during_a_restart_is_asked_for_and_the_gap_is_told(home, server):
    await home.set_up()
    await home.remote.do("ARM_AWAY", area="garage")
    await home.stop()
    await home.zigbee.sense("garage_door", contact=False)
    await home.start()
    await home.soon(lambda: home.zigbee.sounds("neo"))
    assert (home.state("house"), home.state("garage")) == ("disarmed", "triggered")
    assert {seen.topic for seen in home.probe.seen if seen.topic.endswith("/get")} == {
        "zigbee2mqtt/garage_door/get"
    }
    await until(lambda: server.said("phone", "did not guard"))


@pytest.mark.parametrize("seen", [True, False], ids=["the bridge alone", "a power cut"])
async def test_a_stale_cache_sounds_no_siren_and_is_trouble(home, seen):
    await home.set_up()
    await home.zigbee.sense("front_door", contact=False)
    home.zigbee.save_cache()
    await home.zigbee.sense("front_door", contact=True)
    await home.remote.do("ARM_AWAY")
    if not seen:
        await home.stop()
    await home.zigbee.die(will=seen)
    if not seen:
        home.zigbee.running = True  # it was back before the router, which so missed its replay
        await home.start()
    else:
        await home.zigbee.start()
        await home.trouble("sensor:front_door", "open")
        assert home.alarms == []
    await home.wait(31)
    await home.zigbee.report("front_door", battery=90)
    await home.remote.event("triggered", confirmed=False)  # it might as well be a real opening
    assert not home.sounded


async def test_a_window_opened_while_the_bridge_was_down_is_not_verified_by_its_battery(home, server):
    await home.set_up()
    await home.zigbee.report("window", battery=90)
    home.zigbee.save_cache()
    await home.zigbee.die()
    await home.zigbee.sense("window", contact=False)
    await home.zigbee.start()
    await home.wait(40)
    await home.zigbee.report("window", battery=90)
    await home.restart()
    await home.zigbee.report("window", battery=89)
    await home.remote.do("ARM_AWAY")
    await home.wait(64)
    await until(lambda: server.said("phone", "not known to be closed: front door, window"))
    await home.zigbee.sense("window", contact=False)
    await home.remote.event("triggered", confirmed=False)
    assert not home.sounded


@pytest.mark.parametrize("power_cut", [True, False])
async def test_a_battery_report_verifies_after_a_restart_but_not_a_power_cut(home, monkeypatch, power_cut):
    await home.set_up()
    with monkeypatch.context() as patch:
        if power_cut:
            patch.setattr(AlarmStore, "save_at_stop", lambda *_: None)
        await home.stop()
    home.clock.jump(600)
    await home.start()
    await home.zigbee.report("window", battery=90)
    await home.wait(2)
    assert ("sensor:window" in home.unverified) is power_cut


async def test_a_device_that_can_be_asked_is_verified_soon_after_its_bridge_returns(home):
    await home.set_up()
    await home.zigbee.report("garage_door", battery=90)
    home.zigbee.save_cache()
    await home.zigbee.die()
    await home.zigbee.start()
    await home.wait(8)
    await home.remote.do("ARM_AWAY", area="garage")
    await home.wait(64)
    assert "sensor:garage_door" not in home.unverified
    assert [it for it in home.remote.events("trouble") if it["reason"] == "unverified"] == []


@pytest.mark.parametrize("online_again", [False, True])
async def test_a_real_opening_just_after_the_bridges_replay_sounds_the_siren(home, online_again):
    await home.set_up()
    home.zigbee.save_cache()
    await home.remote.do("ARM_AWAY")
    await home.zigbee.die()
    await home.zigbee.start()
    if online_again:  # as the real one says 2 s after its start
        await home.zigbee.pair()
    await home.zigbee.sense("window", contact=False)
    await home.probe.wait_for(SIREN, "ON")


@pytest.mark.parametrize("before_arming", [True, False])
async def test_a_lost_clear_is_trouble_and_never_a_siren(home, before_arming):
    home.configure(sources={"pir": {"hold": 10}}, confirm_after=10, away={"siren_time": 10})
    await home.set_up()
    steps = [lambda: home.zigbee.sense("pir", occupancy=True), lambda: home.remote.do("ARM_AWAY")]
    for step in steps if before_arming else reversed(steps):
        await step()
    await home.trouble("sensor:pir", "stuck")
    await home.zigbee.report("pir", battery=90)
    await home.wait(5)
    assert (home.sounded, home.unverified) == (False, ["sensor:pir"])
    await home.zigbee.sense("pir", occupancy=False)
    await home.soon(lambda: not home.troubles and not home.unverified)


@pytest.mark.parametrize("while_down", [False, True])
async def test_a_renamed_device_is_followed_by_its_address(home, while_down):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    if while_down:
        await home.stop()
    await home.zigbee.rename("window", "study/window")
    await home.zigbee.rename("heiman", "horn")
    if while_down:
        await home.start()
    await home.remote.event("notice", reason="device_renamed")
    await home.restart()
    await home.zigbee.sense("study/window", contact=False)
    await until(lambda: home.zigbee.sounds("horn"))
    assert len(home.remote.events("notice")) == 2


async def test_a_removed_device_is_trouble_and_blocks_arming(home):
    await home.set_up()
    del home.zigbee.devices["window"]
    await home.zigbee.pair()
    await home.trouble("sensor:window", "unavailable")
    assert (await home.remote.send("ARM_AWAY"))["status"] == "refused"


async def test_unreadable_payloads_are_trouble_across_a_restart_until_one_is_understood(home):
    await home.set_up()
    await home.probe.publish("zigbee2mqtt/window", {"contact": "ajar"})
    await home.trouble("sensor:window:unreadable", "unreadable")
    await home.restart()
    await home.trouble("sensor:window:unreadable", "unreadable")
    await home.zigbee.sense("window", contact=True)
    await home.soon(lambda: not home.troubles)


async def test_each_further_trouble_of_one_sensor_is_notified(home, server):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    steps = {
        "battery is low": lambda: home.zigbee.report("window", battery=2),
        "cover is open": lambda: home.zigbee.report("window", tamper=True),
        "unavailable": lambda: home.probe.publish("zigbee2mqtt/window/availability", {"state": "offline"}),
    }
    for words, step in steps.items():
        await step()
        await home.wait(7)
        await until(lambda words=words: server.said("phone", words))
    assert len(home.troubles) == 3


async def test_a_dead_bridge_is_seen_below_a_base_topic_of_several_levels(remote):
    async with DeviceHouse(remote, base="home/z2m") as home:
        await home.set_up()
        await home.zigbee.die()
        await home.trouble("sensor:window", "unavailable")
        await home.trouble("siren:home/z2m/neo", "unavailable")


@pytest.mark.parametrize("topic", ["zigbee2mqtt/window", "zigbee2mqtt/window/contact"])
async def test_attribute_output_is_read_the_right_way_round(home, topic):
    home.configure(sensors={"window": {"topic": topic, "kind": "window", "zone": "study"}})
    await home.set_up(heard=False)
    await home.probe.publish("zigbee2mqtt/window/contact", "true")
    await home.probe.publish("zigbee2mqtt/window/battery", "2")
    await home.remote.do("ARM_AWAY")
    await home.trouble("sensor:window:battery_low", "battery_low")
    await home.probe.publish("zigbee2mqtt/window/contact", "false")
    await home.probe.wait_for(SIREN, "ON")

"""A siren sounds for the siren time, stops on disarming, and is trouble when it is dead."""

import tempfile
from pathlib import Path

import pytest

from tests.support.waiting import until
from tests.support.zigbee2mqtt import SIRENS
from wavewarden_schemas.messages.base import new_id

OLD_EXAMPLE = {"payload_on": '{"alarm": true}', "payload_off": '{"alarm": false}'}


async def break_in(home):
    await home.remote.do("ARM_AWAY")
    await home.probe.publish("zigbee2mqtt/window", {"contact": False})
    await home.remote.event("triggered")


async def ask_for_test(home, **fields):
    request = {"id": new_id(), **fields}
    await home.probe.publish("wavewarden/request/test_siren", request)
    return await home.remote.hurry(
        home.probe.wait_for(
            "wavewarden/response/test_siren",
            lambda it: it["id"] == request["id"] and it["status"] != "working",
        )
    )


@pytest.mark.parametrize("by_topic", [False, True])
async def test_every_model_sounds_for_the_whole_siren_time_and_never_at_the_start(home, by_topic):
    models = [model for model in SIRENS if not (by_topic and model == "plug")]
    topics = [f"zigbee2mqtt/{model}" for model in models]
    sirens = [{"topic": f"{it}/set", **OLD_EXAMPLE} if by_topic else {"device": it} for it in topics]
    home.configure(sirens=sirens, away={"siren_time": 30})
    await home.set_up()
    assert home.zigbee.orders == []
    await break_in(home)
    await until(lambda: all(map(home.zigbee.sounds, models)))
    while True:
        await home.wait(1)
        sounding = [model for model in models if home.zigbee.sounds(model)]
        await home.remote.catch_up()
        if home.state("house") != "triggered":
            break
        assert sounding == models
    await home.wait(20)
    orders = len(home.zigbee.orders)
    await home.wait(10)
    assert (any(map(home.zigbee.sounds, models)), len(home.zigbee.orders)) == (False, orders)
    assert [subject for subject in home.troubles if subject.startswith("siren")] == []


@pytest.mark.parametrize("will", [True, False])
async def test_an_order_lost_in_a_short_outage_of_the_bridge_is_repeated(home, will):
    home.configure(sirens=[{"device": "zigbee2mqtt/plug"}])
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    for action, sounds in (("TRIGGER", True), ("DISARM", False)):
        await home.zigbee.die(will=will)
        await home.remote.do(action)
        await home.wait(3)
        assert home.zigbee.sounds("plug") is not sounds
        await home.zigbee.start()
        await home.wait(5)
        assert home.zigbee.sounds("plug") is sounds


async def test_a_siren_left_on_by_a_router_that_died_is_stopped(home):
    home.configure(sirens=[{"device": "zigbee2mqtt/plug"}])
    await home.set_up()
    await break_in(home)
    await until(lambda: home.zigbee.sounds("plug"))
    home.zigbee.deaf.add("plug")
    await home.remote.do("DISARM")
    await home.stop()
    home.zigbee.deaf.clear()
    await home.start()
    await home.soon(lambda: not home.zigbee.sounds("plug"))


async def test_a_siren_that_disobeys_is_trouble(home):
    await home.set_up()
    await home.zigbee.report("neo", alarm=False)
    home.zigbee.deaf.add("neo")
    await home.remote.do("TRIGGER")
    await home.trouble("siren:zigbee2mqtt/neo", "not_sounding")
    home.zigbee.deaf.clear()
    await home.soon(lambda: not home.troubles)
    home.zigbee.deaf.add("neo")
    await home.remote.do("DISARM")
    await home.trouble("siren:zigbee2mqtt/neo", "not_stopping")


async def test_a_siren_that_is_offline_unlisted_or_no_siren_is_trouble(home):
    names = ("neo", "missing", "window")
    relay = {"topic": "relay", "availability_topic": "relay/LWT"}
    home.configure(
        sirens=[*({"device": f"zigbee2mqtt/{it}"} for it in names), relay, {"entity": "siren.hall"}]
    )
    await home.set_up()
    for topic in ("zigbee2mqtt/neo/availability", "relay/LWT"):
        await home.probe.publish(topic, "Offline")
    await home.soon(lambda: list(home.troubles.values()) == ["unavailable"] * 5, lambda: home.troubles)


async def test_the_siren_test(home):
    await home.set_up()
    answer = await ask_for_test(home, seconds=10)
    assert answer["status"] == "done"
    assert "'heiman' was told to sound" in answer["detail"]
    assert "'neo' says that it sounded" in answer["detail"]
    await until(lambda: not (home.zigbee.sounds("neo") or home.zigbee.sounds("heiman")))
    assert not home.sounded  # which would set off users' own rules

    await home.remote.do("ARM_AWAY", area="garage")
    assert (await ask_for_test(home))["status"] == "refused"
    assert (await ask_for_test(home, siren="zigbee2mqtt/heiman"))["status"] == "done"
    await home.zigbee.die()
    assert "cannot be reached" in (await ask_for_test(home, siren="zigbee2mqtt/heiman"))["detail"]


async def test_a_siren_beeps_through_the_delays_and_for_a_door(home):
    chimes = [{"device": "zigbee2mqtt/develco", "doors": ["front_door"], "area": "house"}]
    home.configure(chimes=chimes, away={"exit_delay": 20})
    await home.set_up()

    def beeps():
        return [order[1] for order in home.zigbee.orders].count("squawk")

    await home.zigbee.sense("front_door", contact=False)
    await home.zigbee.report("front_door", battery=90)
    await home.zigbee.sense("front_door", contact=True)
    await home.remote.do("ARM_AWAY", area="garage")
    await home.wait(21)
    assert beeps() == 1
    await home.remote.do("ARM_AWAY")
    await home.wait(21)
    during = beeps()
    await home.wait(5)
    assert (during >= 6, beeps(), home.zigbee.sounds("develco")) == (True, during, False)


async def test_orders_that_the_brokers_access_list_refuses_are_trouble(mosquitto, home):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    with tempfile.NamedTemporaryFile("w") as acl:  # in a folder that Mosquitto's own user can read
        acl.write("topic readwrite #\ntopic deny zigbee2mqtt/heiman/set\n")
        acl.flush()
        Path(acl.name).chmod(0o644)
        mark = home.probe.mark()
        mosquitto.restart(f"allow_anonymous true\nacl_file {acl.name}")
        await home.probe.online("alarm-router", since=mark)
    await home.zigbee.pair()
    await home.zigbee.sense("window", contact=False)
    await home.remote.do("PANIC", None)
    await home.trouble("access_list", "access_refused")

"""Seeded faults, one after another in one armed house with two areas, on real processes.

The short form runs by default. WAVEWARDEN_TEST_FAULTS=200 deals that many from the whole list, in the
order that WAVEWARDEN_TEST_SEED gives; every 49 hold each fault once.
"""

import asyncio
import os
import random
from unittest import mock

import pytest
import pytest_asyncio

from tests.faults.faults import EVERY_FAULT, SHORT_FORM, restart_home_assistant
from tests.support.fault_rig import AREAS, LINKS, ROUTER, Rig
from tests.support.hass import HomeAssistant
from tests.support.mosquitto import PROGRAM

SEED = int(os.environ.get("WAVEWARDEN_TEST_SEED", "0"))
COUNT = int(os.environ.get("WAVEWARDEN_TEST_FAULTS", "0"))
ALARMS = {"pending", "triggered", "confirmed", "disarmed"}

pytestmark = pytest.mark.asyncio(loop_scope="module")


def dealt():
    chance, faults = random.Random(SEED), []
    while len(faults) < COUNT:
        faults += chance.sample(EVERY_FAULT, len(EVERY_FAULT))
    for number, (fault, *details) in enumerate(faults[:COUNT] or SHORT_FORM):
        yield pytest.param(number, fault, details, id="-".join([str(number), fault.__name__, *details]))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig(tmp_path_factory):
    if not PROGRAM:
        pytest.skip("Mosquitto is not installed")
    async with Rig(tmp_path_factory.mktemp("rig"), SEED).running() as house:
        with mock.patch.dict(
            os.environ, zip(("HA_MQTT_USER", "HA_MQTT_PASSWORD"), house.login("home-assistant"), strict=True)
        ):
            house.hass = HomeAssistant(house.folder / "hass", house.broker)
        await house.order("ARM_AWAY")
        await house.break_in(LINKS[0])  # so that there is an incident to lose, and evidence to replay
        try:
            yield house
        finally:
            house.hass.stop()


def remembered(rig):
    """What was accepted before a fault, and must still hold after it."""
    now = rig.watch.now
    return {
        "panel": {key: now("alarm/detail")[key] for key in ("state", "mode", "user", "incident")},
        "areas": {area: now(f"alarm/{area}/state") for area in AREAS},
        "incidents": [incident["id"] for incident in now("alarm/incidents")["incidents"]],
        "sensitivity": now(f"link/{LINKS[0]}/tuning")["sensitivity"],
        "guest mode": now("walker/learning")["guest_mode"],
    }


async def change_settings(rig, chance):
    await rig.ask(
        "request/sensitivity", "response/sensitivity", link=LINKS[0], sensitivity=chance.randint(-1, 1)
    )
    await rig.ask("request/guest_mode", "response/guest_mode", on=chance.random() < 0.5)


@pytest.mark.parametrize(("number", "fault", "details"), [*dealt()])
async def test_an_armed_house_survives(rig, number, fault, details):
    if fault is restart_home_assistant:
        if not os.environ.get("WAVEWARDEN_TEST_HOME_ASSISTANT"):
            pytest.skip("set WAVEWARDEN_TEST_HOME_ASSISTANT=1 to install and start Home Assistant")
        await asyncio.to_thread(rig.hass.start)
    chance, watch = random.Random(f"{SEED}/{number}"), rig.watch
    logged = {name: len(log) for name, log in rig.logs().items()}
    try:
        await watch.online(ROUTER, since=watch.mark())  # in case the last fault ended badly
        await rig.stand_down()
        await change_settings(rig, chance)
        mode = chance.choice(["away", "vacation"])
        await rig.order(f"ARM_{mode.upper()}")
        await rig.shows("alarm/state", f"armed_{mode}")
        await watch.publish("nowhere", "")
        before = remembered(rig)
        before["panel"] = {"state": f"armed_{mode}", "mode": mode, "user": "ann", "incident": None}
        watch.seen.clear()

        await fault(rig, chance, *details)
        await rig.recovered()

        events = watch.values("wavewarden/alarm/event")
        assert [event for event in events if event["event_type"] in ALARMS] == []
        assert set(watch.values("wavewarden/alarm/state")) <= {f"armed_{mode}"}
        assert "ON" not in watch.values("wavewarden/alarm/siren")
        assert remembered(rig) == before
        await rig.break_in(chance.choice(LINKS))
    finally:
        logs = {name: log[logged[name] :] for name, log in rig.logs().items()}
        print(*(f"--- {name}\n{log[-3000:]}" for name, log in logs.items() if log), sep="\n")  # noqa: T201
    assert [name for name, log in logs.items() if "Traceback" in log or "access list" in log] == []

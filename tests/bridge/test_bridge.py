"""The bridge by itself, between Mosquitto and a real Home Assistant."""

import asyncio
import json
import time

import pytest

from tests.support.hass_devices import add_entity, add_zigbee_contact, report
from tests.support.house import running
from tests.support.phone import Phone
from tests.support.waiting import until
from wavewarden.bridge import sensor_checks
from wavewarden.bridge.actor import RECONNECT_GRACE_SECONDS, STATE_REPEAT_SECONDS, Bridge
from wavewarden.home_assistant.websocket import CommandFailedError
from wavewarden_schemas.messages.base import new_id

DOOR = "binary_sensor.back_door"
FORWARDED = f"wavewarden/forwarded/{DOOR}"
STATUS = "wavewarden/service/bridge/main/status"


def configure(hass, house, **sections):
    defaults = {"home_assistant": hass.section, "sensors": {"back_door": {"entity": DOOR, "kind": "door"}}}
    return house.configure(**defaults | sections)


async def ask(probe, what, **fields):
    await probe.publish(f"wavewarden/bridge/request/{what}", fields | {"id": (sent := new_id())})
    return await probe.wait_for(f"wavewarden/bridge/response/{what}", {"id": sent})


def problem_codes(status):
    return [it["code"] for it in status["problem_details"]]


async def test_changes_arrive_in_order_and_only_those_that_were_witnessed_are_news(hass, house, probe):
    hass.put(DOOR, "off")
    hass.put("person.ann", "home")
    walks = {"residents": {"ann": {"entity": "person.ann"}, "bob": {"entity": "person.misspelt"}}}
    async with running(Bridge(configure(hass, house, walks=walks))):
        await probe.wait_for("wavewarden/forwarded/person.ann", {"state": "home", "repeat": True})
        await probe.wait_for("wavewarden/forwarded/person.misspelt", {"state": "unavailable"})
        await probe.online("bridge")
        start = probe.mark()
        hass.put("binary_sensor.not_ours", "on")
        hass.put(DOOR, "off", battery=50)
        for state in ("on", "off", "unavailable", "on"):
            hass.put(DOOR, state)
        back = await probe.wait_for(FORWARDED, {"state": "on", "repeat": True}, since=start)
        assert back["changed"] == pytest.approx(time.time(), abs=30)
        news = [it["state"] for it in probe.values("wavewarden/forwarded/+", start) if not it["repeat"]]
        assert news == ["on", "off", "unavailable"]
        hass.api(f"states/{DOOR}", method="DELETE")
        await until(lambda: probe.last(FORWARDED)["state"] == "unavailable", "the removal")


async def test_states_are_repeated_on_request_and_each_minute(hass, house, probe, clock):
    hass.put(DOOR, "on")
    async with running(Bridge(configure(hass, house), clock=clock)):
        await probe.online("bridge")
        await probe.wait_for(FORWARDED)
        await clock.advance(1)
        start = probe.mark()
        await probe.publish("wavewarden/bridge/request/states", {})
        await probe.wait_for(FORWARDED, {"state": "on", "repeat": True}, since=start)
        start = probe.mark()
        await clock.advance(STATE_REPEAT_SECONDS, step=2)
        await probe.wait_for(FORWARDED, {"state": "on", "repeat": True}, since=start, seconds=5)


async def test_a_lost_home_assistant_is_a_problem_and_its_return_verifies(hass, house, probe, clock):
    await add_entity(hass, probe, window := "binary_sensor.skylight")
    await report(hass, probe, window, "off")
    config = configure(hass, house, sensors={"skylight": {"entity": window, "kind": "window"}})
    async with running(Bridge(config, clock=clock)):
        await probe.wait_for(topic := f"wavewarden/forwarded/{window}", {"state": "off"})
        await asyncio.to_thread(hass.stop)
        await probe.wait_for(topic, {"state": "unavailable"})
        await clock.advance(RECONNECT_GRACE_SECONDS, step=1)
        await probe.wait_for(STATUS, lambda it: problem_codes(it) == ["unreachable"])
        await probe.publish("house/skylight", "ON", retain=True)
        start = probe.mark()
        await asyncio.to_thread(hass.start)
        assert (await probe.wait_for(topic, {"state": "on"}))["repeat"]
        await probe.wait_for(STATUS, {"problems": []}, since=start)


async def test_a_wrong_token_is_named_and_takes_nothing_from_the_blueprint(hass, house, probe):
    config = configure(hass, house, home_assistant={"url": hass.url, "token": "not-the-token"})
    async with running(Bridge(config)):
        status = await probe.wait_for(STATUS, lambda it: problem_codes(it) == ["token_refused"])
        assert "not-the-token" not in str(status)
        assert probe.values(FORWARDED) == []


async def test_only_the_configured_sirens_take_orders_and_a_missing_one_refuses(hass, house, probe):
    await add_entity(hass, probe, "siren.hall", support_duration=True)
    await add_entity(hass, probe, "switch.garage_door")
    sirens = [{"entity": "siren.hall"}, {"entity": "siren.missing"}]
    sensors = {"flag": {"entity": "input_boolean.flag", "kind": "door"}}
    hass.put("input_boolean.flag", "on")
    async with running(Bridge(configure(hass, house, sensors=sensors, alarm={"sirens": sirens}))):
        await probe.online("bridge")
        await probe.wait_for("wavewarden/forwarded/siren.hall")
        assert (await ask(probe, "entity", entity="siren.hall", action="on", seconds=7.5))["status"] == "done"
        await probe.wait_for("house/hall/set", {"state": "ON", "duration": 8})
        assert (await ask(probe, "entity", entity="siren.hall", action="off"))["status"] == "done"
        await probe.wait_for("house/hall/set", {"state": "OFF"})
        for entity, action, cause in (
            ("siren.missing", "on", "missing or unavailable"),
            ("switch.garage_door", "on", "no siren or chime"),
            ("input_boolean.flag", "off", "no siren or chime"),
            ("siren.hall", "speak", "cannot take"),
        ):
            answer = await ask(probe, "entity", entity=entity, action=action)
            assert (answer["status"], cause in answer["detail"]) == ("refused", True), answer
        assert probe.values("house/garage_door/set") == []


async def test_pushes_reach_configured_phones_at_their_priority(hass, house, probe):
    with Phone(hass, "ann") as phone, Phone(hass, "guest") as guest:
        notify = {"ann": {"phone": phone.action}, "old": {"phone": "mobile_app_gone"}}
        section = hass.section | {"console_url": "/console"}
        async with running(Bridge(configure(hass, house, home_assistant=section, alarm={"notify": notify}))):
            await probe.online("bridge")
            await probe.wait_for(FORWARDED)
            disarm = {"title": "Snooze", "command": {"action": "disarm"}}
            alarm = {"title": "ALARM", "body": "{{ 6 * 7 }} <b>moved", "urgent": True, "buttons": [disarm]}
            assert (await ask(probe, "push", phone=phone.action, **alarm))["status"] == "done"
            shown = await phone.shows("ALARM")
            assert shown["message"] == "{{ 6 * 7 }} \N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}b>moved"
            data = shown["data"]
            assert (data["priority"], data["ttl"], data["channel"]) == ("high", 0, "alarm_stream")
            assert data["push"]["interruption-level"] == "critical"
            assert data["actions"] == [{"action": "URI", "title": "Disarm", "uri": "/console"}]

            await ask(probe, "push", phone=phone.action, title="Note", body="command_screen_on")
            shown = await phone.shows("Note")
            assert (shown["message"], shown["data"]["importance"]) == ("command_screen_on.", "high")
            for other in (guest.action, "mobile_app_gone"):
                assert (await ask(probe, "push", phone=other, **alarm))["status"] == "refused"
            assert guest.notifications == []


async def test_a_zigbee_sensor_is_vouched_for_only_after_a_report_in_plain_sight(
    hass, house, probe, monkeypatch
):
    monkeypatch.setattr(sensor_checks, "_REPLAY_SECONDS", 0.3)
    await add_zigbee_contact(hass, probe, "patio", "0x00158d0001a2b3c4")

    async def reports(contact, state):
        async with probe.repeating({"zigbee2mqtt/patio": {"contact": contact, "tamper": False}}):
            await hass.wait_for("binary_sensor.patio_contact", state)

    async def check():
        start = probe.mark()
        await probe.publish("wavewarden/bridge/request/states", {})
        return await probe.wait_for("wavewarden/bridge/sensor/patio", since=start)

    await reports(True, "off")
    sensors = {name: {"topic": f"zigbee2mqtt/{name}", "kind": "window"} for name in ("patio", "unannounced")}
    async with running(Bridge(configure(hass, house, sensors=sensors))):
        await probe.wait_for("wavewarden/bridge/sensor/patio", {"active": False, "reported": False})
        await asyncio.sleep(0.4)
        await reports(False, "on")

        async def vouched():  # once the recorder has written
            await asyncio.sleep(0.2)
            return (found := await check())["active"] and found["reported"]

        await until(vouched, "a check that verifies")
        start = probe.mark()
        hass.broker.restart()
        await probe.online("bridge", since=start)
        await hass.wait_for("binary_sensor.patio_contact", "on")
        assert not (await check())["reported"]
        assert probe.values("wavewarden/bridge/sensor/unannounced") == []


async def test_the_dashboard_follows_the_settings_until_the_user_edits_it(hass, house, probe, caplog):
    caplog.set_level("INFO", "bridge")
    links = {"hall": {"source": "file:walk.csv"}}

    def bridge(*doors):
        sensors = {it: {"entity": f"binary_sensor.{it}", "kind": "door"} for it in doors}
        return running(
            Bridge(configure(hass, house, mqtt={"prefix": "Flat/2"}, links=links, sensors=sensors))
        )

    async with hass.connect() as api:
        path = "flat-2f-2-alarm"

        async def stored():
            try:
                return json.dumps(await api.command("lovelace/config", url_path=path))
            except CommandFailedError:
                return ""

        for doors in (["front"], ["front", "cellar"]):
            async with bridge(*doors):

                async def shows_the_last(doors=doors):
                    return f"binary_sensor.{doors[-1]}" in await stored()

                await until(shows_the_last, "the dashboard")
        assert "wavewarden/lost_router.yaml" in await api.command("blueprint/list", domain="automation")
        edited = json.loads(await stored())
        edited["views"][0]["title"] = "Mine"
        await api.command("lovelace/config/save", url_path=path, config=edited)
        async with bridge("attic"):
            await until(lambda: "left as it is" in caplog.text, "the bridge to look")
        assert json.loads(await stored()) == edited


async def test_the_client_tells_areas_phones_history_and_administrators(hass, probe):
    began = time.time()
    await add_entity(hass, probe, motion := "binary_sensor.landing", "First floor", device_class="motion")
    for state in ("on", "off"):
        await report(hass, probe, motion, state)
    with Phone(hass, "Zoë's phone"):
        async with hass.connect() as api:
            (info,) = [it for it in await api.entities() if it.id == motion]
            assert (info.area, info.device_class, info.platform) == ("First floor", "motion", "mqtt")
            assert ("mobile_app_zoe_s_phone", "Zoë's phone") in await api.phones()
            guest = await api.command("config/auth/create", name="Guest", group_ids=["system-users"])
            assert await api.is_administrator(hass.user_id)
            assert not await api.is_administrator(guest["user"]["id"])

            async def recorded():
                await asyncio.sleep(0.2)
                return [it.state for it in await api.history([motion], began, time.time())][-2:] == [
                    "on",
                    "off",
                ]

            await until(recorded, "the history")

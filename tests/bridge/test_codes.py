"""Codes, tags and buttons on their way from a real Home Assistant to the router, seen from `#`."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from tests.support.hass_devices import add_entity
from tests.support.house import running
from tests.support.phone import Phone
from tests.support.waiting import until
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.bridge.actor import Bridge
from wavewarden.bridge.commands import is_press
from wavewarden.home_assistant.recorder import PHONE_EVENTS, Exclusions, recorder_exclusions
from wavewarden.home_assistant.websocket import CommandFailedError
from wavewarden_schemas.config.access import AlarmButton

PANEL = "alarm_control_panel.wavewarden_alarm_panel"
DOOR = "binary_sensor.back_door"
STATE, EVENT = "wavewarden/alarm/state", "wavewarden/alarm/event"
CODE = "0731905"


@asynccontextmanager
async def alarm(hass, house, probe, code=CODE, **settings):
    hass.put(DOOR, "off")
    hass.put("binary_sensor.gate", "off")
    config = house.configure(
        home_assistant=hass.section | {"console_url": "/console"},
        sensors={
            "back_door": {"entity": DOOR, "kind": "door", "zone": "hall"},
            "gate": {"entity": "binary_sensor.gate", "kind": "door", "zone": "garage"},
        },
        alarm={"modes": {"away": {"exit_delay": 0, "entry_delay": 0}}, **settings},
    )
    house.add_user("ann", code)
    await hass.wait_for(PANEL, lambda state: state in (None, "unavailable"))
    start = probe.mark()
    async with running(AlarmRouter(config)), running(Bridge(config)):
        await hass.wait_for(PANEL, "disarmed")
        await probe.wait_for("wavewarden/alarm/detail", {"unknown_sensors": [], "ready": True}, since=start)
        yield
    assert [it.topic for it in probe.seen if code.encode() in it.payload] == []


async def dashboard_shows(hass, text):
    async with hass.connect() as api:

        async def showing():
            await asyncio.sleep(0.2)
            try:
                stored = json.dumps(await api.command("lovelace/config", url_path="wavewarden-alarm"))
            except CommandFailedError:
                return None
            return stored if text in stored else None

        return await until(showing, f"{text} on the dashboard", 60)


async def test_a_code_from_the_panel_never_crosses_the_broker_and_counts_once(hass, house, probe):
    async with alarm(hass, house, probe, "5550123"):
        hass.call("alarm_control_panel.alarm_arm_away", PANEL, code="5550123")
        await probe.wait_for(EVENT, {"event_type": "armed", "user": "ann"})
        hass.call("alarm_control_panel.alarm_disarm", "alarm_control_panel.another_alarm", code="5550123")
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code="9999")
        await probe.wait_for(EVENT, {"event_type": "wrong_code"})
        assert probe.last(STATE) == "armed_away"
        device = hass.api("template", {"template": f"{{{{ device_id('{PANEL}') | to_json }}}}"})
        hass.call("alarm_control_panel.alarm_disarm", device_id=device, code="5550123")
        await probe.wait_for(EVENT, {"event_type": "disarmed"})
        assert [it["event_type"] for it in probe.values(EVENT)] == ["armed", "wrong_code", "disarmed"]
        assert '"alarm-panel"' not in await dashboard_shows(hass, '"navigation_path": "/console"')


async def test_an_areas_panel_commands_its_own_area_also_when_renamed(hass, house, probe):
    areas = {"house": {"zones": ["hall"]}, "garage": {"zones": ["garage"]}}
    async with alarm(hass, house, probe, "5550123", areas=areas), hass.connect() as api:
        await hass.wait_for(garage := "alarm_control_panel.wavewarden_garage_panel", "disarmed")
        renamed = "alarm_control_panel.workshop"
        await api.command("config/entity_registry/update", entity_id=garage, new_entity_id=renamed)
        await hass.wait_for(renamed, "disarmed")
        hass.call("alarm_control_panel.alarm_arm_away", renamed, code="5550123")
        await hass.wait_for(renamed, "armed_away")
        assert probe.last("wavewarden/alarm/house/state") == "disarmed"
        assert "alarm_control_panel.wavewarden_house_panel" in await dashboard_shows(hass, renamed)


async def test_a_tag_and_a_button_act_for_their_user_and_the_tags_id_stays_secret(hass, house, probe):
    await add_entity(hass, probe, remote := "event.remote", event_types=["single", "double"])
    buttons = {
        "fob": {"nfc_tag": "04-A2-7F-FOB", "user": "ann", "action": "arm_away"},
        "remote": {"entity": remote, "press": "double", "user": "ann", "action": "disarm"},
    }
    async with alarm(hass, house, probe, buttons=buttons):
        for scan in ({"tag_id": "somebody-elses"}, {"tag_id": None}, {}, {"tag_id": "04-a2-7f-fob"}):
            hass.api("events/tag_scanned", scan)
        await probe.wait_for(EVENT, {"event_type": "armed", "user": "ann"})
        for press in ("single", "double"):
            await probe.publish("house/remote", {"event_type": press})
            await until(lambda it=press: hass.entities()[remote]["attributes"]["event_type"] == it)
        await probe.wait_for(EVENT, {"event_type": "disarmed", "user": "ann"})
        assert len(probe.values("wavewarden/sealed/request")) == 2
    assert not any(b"7f-fob" in it.payload.lower() for it in probe.seen)


@pytest.mark.parametrize(
    ("before", "after", "pressed"),
    [
        ("unknown", "2027-01-04T12:00:00+00:00", True),
        ("2027-01-03T08:00:00+00:00", "2027-01-04T12:00:00+00:00", True),
        ("unavailable", "2027-01-04T12:00:00+00:00", False),
        ("unknown", "2027-01-03T08:00:00+00:00", False),
        ("2027-01-03T08:00:00+00:00", "unavailable", False),
    ],
)
def test_a_button_that_comes_back_with_its_last_press_is_not_pressed(before, after, pressed):
    button = AlarmButton(entity="input_button.bed", user="ann")
    now = {"entity_id": button.entity, "last_updated": "2027-01-04T12:00:00.1+00:00", "attributes": {}}
    assert is_press(button, {"state": before}, now | {"state": after}) is pressed


async def test_with_only_calls_excluded_a_phone_may_not_take_a_code(hass):
    await asyncio.to_thread(hass.exclude_from_recorder, "call_service", PHONE_EVENTS[0])
    async with hass.connect() as api:
        assert await recorder_exclusions(api, PANEL) == Exclusions(panel=True, phone=False)


async def test_with_the_exclusion_the_keypad_and_the_push_take_codes_that_stay_off_the_disk(
    hass, house, probe
):
    await asyncio.to_thread(hass.exclude_from_recorder, "call_service", *PHONE_EVENTS)
    with Phone(hass, "ann") as phone:
        async with alarm(hass, house, probe, notify={"ann": {"phone": phone.action}}):
            await dashboard_shows(hass, '"alarm-panel"')
            hass.call("alarm_control_panel.alarm_arm_away", PANEL, code=CODE)
            await hass.wait_for(PANEL, "armed_away")
            hass.put(DOOR, "on")
            (push,) = await until(lambda: phone.notifications, "the alarm's push")
            phone.reply(push, "9999")
            assert "code is wrong" in (await phone.shows("Not done"))["message"]
            phone.reply(push, f"{CODE} ")
            await phone.shows("Done")
            await hass.wait_for(PANEL, "disarmed")
    hass.api("events/not_excluded", {"code": "the control"})
    await until(lambda: hass.files_holding("the control"), "the recorder to write")
    assert hass.files_holding(CODE) == []

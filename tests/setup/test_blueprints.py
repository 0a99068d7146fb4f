"""Each blueprint, loaded in a real Home Assistant and fired against the real services."""

import asyncio
import re
import time
import uuid
from pathlib import Path

import pytest

from tests.support.house import wavewarden, wavewarden_process
from tests.support.phone import Phone
from tests.support.waiting import until
from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import send_csi
from wavewarden.simulation.person import Person
from wavewarden.simulation.scene import Scene

MANUAL = Path(__file__).parents[2] / "docs/home-assistant.md"
PANEL = "alarm_control_panel.wavewarden_alarm_panel"
DOOR = "binary_sensor.back_door"
CODE = "0731905"


def alarm(**away):
    return {
        "sensors": {"back_door": {"entity": DOOR, "kind": "door", "zone": "kitchen"}},
        "alarm": {"modes": {"away": {"exit_delay": 0, "entry_delay": 0, **away}}},
    }


@pytest.fixture(scope="module")
def installed(hass):
    """Home Assistant as the manual has users set it up."""
    assert wavewarden("blueprints", hass.config).returncode == 0
    (recorder,) = re.findall(r"```yml\n(recorder:.*?)```", MANUAL.read_text(), re.DOTALL)
    settings = hass.config / "configuration.yaml"
    settings.write_text(settings.read_text().replace("recorder:\n", recorder))
    hass.restart()


@pytest.fixture
def use(hass, installed):
    """Make an automation as the editor does. Home Assistant must find no fault with it."""
    made, logged = [], len(hass.log_file.read_text())

    async def use(blueprint, **inputs):
        made.append(name := f"test_{uuid.uuid4().hex}")
        body = {"alias": name, "use_blueprint": {"path": f"wavewarden/{blueprint}.yaml", "input": inputs}}
        hass.api(f"config/automation/config/{name}", body)
        await hass.wait_for(f"automation.{name}", "on")
        return f"automation.{name}"

    yield use
    complaints = hass.complaints(logged)
    for name in made:
        hass.api(f"config/automation/config/{name}", method="DELETE")
    assert complaints == []


@pytest.fixture
def phone(hass, installed):
    with Phone(hass, uuid.uuid4().hex) as phone:
        yield phone


def attribute(hass, entity_id, name):
    return hass.entities()[entity_id]["attributes"][name]


async def start_alarm(hass, house, code=CODE, **sections):
    hass.put(DOOR, "off")
    house.configure(**sections or alarm())
    house.add_user("ann", code)
    await hass.wait_for(PANEL, lambda state: state in (None, "unavailable"))
    process = house.start()
    await hass.wait_for(PANEL, "disarmed")
    return process


async def arm(hass, code=CODE):
    hass.call("alarm_control_panel.alarm_arm_away", PANEL, code=code)
    await hass.wait_for(PANEL, "armed_away")


def test_a_blueprint_that_the_user_changed_is_replaced_only_on_request(tmp_path):
    assert wavewarden_process("blueprints", tmp_path).returncode == 0
    assert wavewarden("blueprints", tmp_path).returncode == 0
    (file := tmp_path / "blueprints/automation/wavewarden/notify.yaml").write_text("mine")
    refused = wavewarden("blueprints", tmp_path)
    assert (refused.returncode, file.read_text()) == (2, "mine")
    assert "notify.yaml; give --force" in refused.stderr
    assert wavewarden("blueprints", tmp_path, "--force").returncode == 0
    assert file.read_text().startswith("blueprint:")


async def test_a_forwarded_door_sets_off_the_alarm_however_briefly_it_opens(hass, house, probe, use):
    await start_alarm(hass, house)
    await use("forward", sensors=[DOOR, "binary_sensor.misspelt"])
    await probe.wait_for("wavewarden/alarm/detail", {"unknown_sensors": []})
    await probe.wait_for("wavewarden/forwarded/binary_sensor.misspelt", {"state": "unavailable"})
    await arm(hass)
    hass.put(DOOR, "off", battery=50)
    hass.put(DOOR, "on")
    hass.put(DOOR, "off")
    await probe.wait_for("wavewarden/alarm/event", {"event_type": "triggered", "source": "sensor:back_door"})
    await probe.wait_for(f"wavewarden/forwarded/{DOOR}", {"state": "off", "repeat": False})
    changes = [sent["state"] for sent in probe.values(f"wavewarden/forwarded/{DOOR}") if not sent["repeat"]]
    assert changes == ["on", "off"]


async def test_a_router_that_starts_later_is_told_every_state(hass, house, probe, use):
    hass.put("binary_sensor.skylight", "on")
    await use("forward", sensors=["binary_sensor.skylight"])
    await probe.wait_for("wavewarden/forwarded/binary_sensor.skylight")
    sensors = {"skylight": {"entity": "binary_sensor.skylight", "kind": "window"}}
    await start_alarm(hass, house, sensors=sensors, alarm={})
    await probe.wait_for("wavewarden/alarm/detail", {"open_sensors": ["sensor:skylight"]}, seconds=10)


async def test_walks_are_learnt_as_those_of_the_one_forwarded_person_at_home(hass, house, probe, use):
    house.configure(walks={"residents": {name: {"entity": f"person.{name}"} for name in ("ann", "bob")}})
    house.start()
    await probe.online("trajectory-identifier")
    hass.put("person.ann", "home")
    hass.put("person.bob", "home")
    await use("forward", people=["person.ann", "person.bob"])
    await probe.wait_for("wavewarden/walker/learning", {"reason": "several residents are home"})
    hass.put("person.ann", "Work")
    await probe.wait_for("wavewarden/walker/learning", {"reason": "only bob is home"})


async def test_the_phone_is_told_the_cause_and_disarms_only_with_the_code(hass, house, probe, use, phone):
    await start_alarm(hass, house, **alarm(entry_delay=1))
    await use("forward", sensors=[DOOR])
    await use("notify", phone=phone.device_id)
    with Phone(hass, "other") as other:
        await use("notify", phone=other.device_id)
        await arm(hass)
        hass.put(DOOR, "on")
        await phone.shows("Alarm in 1 s")
        notification = await phone.shows("ALARM")
        assert "back_door" in notification["message"]
        assert notification["data"]["channel"] == "alarm_stream"

        phone.reply(notification, "9999")
        await phone.shows("Wavewarden: wrong code")
        assert (await phone.shows("Not disarmed"))["message"] == "The panel is triggered."
        assert [it["event_type"] for it in probe.values("wavewarden/alarm/event")].count("wrong_code") == 1

        phone.reply(notification, f"{CODE} ")
        await phone.shows("Disarmed")
        assert hass.state(PANEL) == "disarmed"
        assert "ALARM" in other.titles
        assert "Disarmed" not in other.titles


async def test_a_code_that_looks_like_a_number_disarms(hass, house, probe, use, phone):
    await start_alarm(hass, house, "12.50")
    await use("notify", phone=phone.device_id, events=["armed"])
    await arm(hass, "12.50")
    phone.reply(await phone.shows("Wavewarden: armed"), "12.50")
    await phone.shows("Disarmed")


async def test_everyday_events_stay_off_the_phone_and_text_stays_text(hass, probe, use, phone):
    await use("notify", phone=phone.device_id, prefix="elsewhere")

    async def happens(event_type, state, detail="", **fields):
        event = {"id": uuid.uuid4().hex, "event_type": event_type, "state": state, "detail": detail}
        await probe.publish("elsewhere/alarm/event", event | {"confirmed": False} | fields)

    async def heard():
        await happens("locked_out", "disarmed", "until later")
        await asyncio.sleep(0.2)
        return phone.titles

    await until(heard, "Home Assistant to subscribe")
    await happens("armed", "armed_away")
    await happens("trouble", "disarmed")
    await happens("confirmed", "pending")
    await happens("triggered", "triggered", "{{ 6 * 7 }} moved")
    notification = await phone.shows("Unconfirmed alarm")
    assert notification["message"] == "{{ 6 * 7 }} moved"
    assert notification["data"]["channel"] == "Wavewarden alerts"
    assert notification["data"]["importance"] == "high"
    assert set(phone.titles) == {"Wavewarden: locked out", "Unconfirmed alarm"}
    assert phone.notifications[0]["data"]["actions"] == []

    trip = {"incident": "one", "source": "sensor:hall", "confirmed": True}
    await happens("evidence", "triggered", **trip)
    await happens("confirmed", "triggered", **trip)
    await happens("siren_on", "triggered", **trip)
    await happens("triggered", "triggered", hazard="smoke")
    await happens("hazard", "triggered", hazard="smoke")
    assert (await phone.shows("SMOKE"))["data"]["channel"] == "alarm_stream"
    await phone.shows("ALARM")
    assert sorted(it for it in phone.titles if "locked" not in it) == ["ALARM", "SMOKE", "Unconfirmed alarm"]


async def test_a_lost_router_is_reported_and_so_is_its_return(hass, house, probe, use, phone):
    router = await start_alarm(hass, house)
    await use("lost_router", phone=phone.device_id, patience=1)
    await arm(hass)
    assert phone.titles == []
    router.kill()
    await phone.shows("The alarm is down")
    house.start()
    assert (await phone.shows("The alarm is back"))["message"] == "The panel is armed away."


async def test_a_router_that_died_with_its_broker_is_reported(hass, house, use, phone):
    """After a power cut only the broker returns. It sends no will, so the panel seems to be there."""
    router = await start_alarm(hass, house)
    hass.broker.kill()
    router.kill()
    await hass.wait_for(PANEL, "unavailable")
    hass.broker.start()
    await hass.wait_for(PANEL, "disarmed")
    await use("lost_router", phone=phone.device_id, patience=1)
    await phone.shows("The alarm is down")
    assert hass.state(PANEL) == "disarmed"
    house.start()
    await phone.shows("The alarm is back")


async def test_a_router_that_was_lost_before_home_assistant_started_is_reported(hass, use, phone):
    await use("lost_router", phone=phone.device_id, patience=1)
    await phone.shows("The alarm is down")
    phone.notifications.clear()
    await asyncio.to_thread(hass.restart)
    await phone.shows("The alarm is down")


async def test_it_arms_only_once_everyone_is_known_to_have_left(hass, house, probe, use):
    """A phone that goes silent at home arms nothing."""
    await start_alarm(hass, house)
    house.add_user("home_assistant", "0042", "--no-disarm")
    people, guest = ["person.ann", "person.bob"], "input_boolean.guest"
    for person in people:
        hass.put(person, "home")
    hass.put(guest, "off")
    automation = await use("arm_when_empty", people=people, code="0042", wait={"seconds": 1}, holds=[guest])

    async def leaves_it_disarmed(person, place):
        before = attribute(hass, automation, "last_triggered")
        hass.put(person, place)
        await until(lambda: attribute(hass, automation, "last_triggered") != before, "a run")
        await until(lambda: not attribute(hass, automation, "current"), "its end")
        assert probe.values("wavewarden/alarm/command") == []

    await leaves_it_disarmed("person.ann", "not_home")
    await leaves_it_disarmed("person.bob", "unknown")

    hass.put(guest, "on")
    hass.put("person.bob", "home")
    hass.put("person.bob", "Work")
    with pytest.raises(AssertionError, match="gave up"):
        await probe.wait_for("wavewarden/alarm/command", seconds=2)
    hass.put(guest, "off")
    assert (await hass.wait_for(PANEL, "armed_away"))["state"] == "armed_away"
    await probe.wait_for("wavewarden/alarm/event", {"event_type": "armed", "user": "home_assistant"})


async def test_lights_follow_simulated_wifi_motion(hass, house, probe, use):
    lamp = {"name": "Lamp", "command_topic": "lamp/set", "default_entity_id": "light.lamp"}
    await probe.publish("homeassistant/light/lamp/config", lamp)
    await hass.wait_for("light.lamp", "unknown")
    port, scene, motion = free_port(), Scene(), "binary_sensor.wavewarden_living_room_motion"
    house.configure(links={"living_room": {"source": f"udp://127.0.0.1:{port}", "node": 1}})
    house.start()
    radio = asyncio.create_task(send_csi(scene, port))
    try:
        await hass.wait_for(motion, "off")
        await use(
            "motion_lights", motion=motion, lights={"entity_id": "light.lamp"}, stillness={"seconds": 1}
        )
        scene.people.append(walker := Person(speed=1, place=(1, 1)))
        walker.walk(time.monotonic(), *[(4, 2), (1, 1)] * 20)
        await hass.wait_for("light.lamp", "on")
        scene.people.clear()
        await hass.wait_for("light.lamp", "off")
        assert hass.state(motion) == "off"
    finally:
        radio.cancel()
    await probe.wait_for("lamp/set", "OFF")
    assert probe.values("lamp/set") == ["ON", "OFF"]


async def test_the_manuals_recorder_setting_keeps_every_code_off_the_disk(hass, house, probe, use, phone):
    await start_alarm(hass, house)
    await use("notify", phone=phone.device_id, events=["armed"])
    await arm(hass)
    phone.reply(await phone.shows("Wavewarden: armed"), CODE)
    await phone.shows("Disarmed")
    hass.api("events/not_excluded", {"code": "the control"})
    await asyncio.to_thread(hass.restart)  # saves the database, states and traces

    assert hass.files_holding("the control")
    assert hass.files_holding(CODE) == []

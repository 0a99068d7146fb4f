"""`wavewarden doctor` on the broker, the sensors and the tags, before any service runs."""

import re
import socketserver
import threading

import pytest

from tests.setup.doctor_report import KEYS, SIGHTING, doctor, says, zigbee
from tests.support.house import wavewarden_process
from tests.support.probe import Probe
from tests.support.zigbee2mqtt import SIRENS, bridge, exposing, paired


async def test_the_command_lines_own_account_may_read_all_that_it_checks(house, mosquitto):
    sensors = {"frnt": zigbee("frnt"), "back": {"entity": "binary_sensor.back", "kind": "door"}}
    sections = {"sensors": sensors, "tags": {"keys": {"id": KEYS}}, "alarm": {}}
    house.configure(**sections)
    accounts = house.folder / "accounts"
    assert house.command("accounts", accounts).returncode == 0
    mosquitto.restart(f"password_file {accounts}/broker/passwords\nacl_file {accounts}/broker/acl")

    def login(account):
        return account, re.search(r"PASSWORD=(.*)", (accounts / f"{account}.env").read_text())[1]

    house.configure(**sections, mqtt=dict(zip(("username", "password"), login("cli"), strict=True)))
    messages = SIGHTING | {"wavewarden/forwarded/binary_sensor.back": {"state": "off", "repeat": True}}
    async with Probe(house.port, login=login("home-assistant")) as others, others.repeating(messages):
        await bridge(others, paired("front", "contact"))
        report = await doctor(house)
    expected = {
        "broker": ("ok",),
        "sensor frnt": ("fail", "did you mean"),
        "sensor back": ("ok",),
        "tag keys": ("ok",),
    }
    says(report, expected)


async def test_each_sensor_is_read_as_the_alarm_would_read_it(house, probe):
    names = ("front", "weak", "gone", "quiet", "pir", "back_door")
    await bridge(probe, *(paired(name, "contact") for name in names), paired("off", disabled=True))
    for topic, payload in {
        "zigbee2mqtt/front": {"contact": False},
        "zigbee2mqtt/weak": {"contact": True, "battery_low": True},
        "zigbee2mqtt/gone/availability": {"state": "offline"},
        "zigbee2mqtt/pir": {"occupancy": False},
        "tasmota/gate": "ajar",
    }.items():
        await probe.publish(topic, payload, retain=True)
    sensors = {name: zigbee(name) for name in (*names[:-1], "bak_door", "off")} | {
        "other_base": {"topic": "z2m/front", "kind": "door"},
        "gate": {"topic": "tasmota/gate", "kind": "door", "format": "value"},
        "landing": {"entity": "binary_sensor.landing", "kind": "motion"},
    }
    house.configure(sensors=sensors, alarm={})
    expected = {
        "sensor front": ("ok", "open"),
        "sensor weak": ("fail", "battery is low"),
        "sensor gone": ("fail", "says offline", "range"),
        "sensor quiet": ("note", "set it off"),
        "sensor pir": ("fail", "no 'contact'", "kind"),
        "sensor bak_door": ("fail", "did you mean zigbee2mqtt/back_door?"),
        "sensor off": ("fail", "is disabled"),
        "sensor other_base": ("fail", "no sign of Zigbee2MQTT"),
        "sensor gate": ("fail", "active and inactive"),
        "sensor landing": ("note", "forwarding automation"),
    }
    says(await doctor(house), expected)


async def test_an_alarm_that_nobody_would_learn_of_is_never_ready(house, probe):
    await bridge(probe, paired("front", "contact"), exposing("horn", *SIRENS["neo"]), base="home/z2m")
    await probe.publish("home/z2m/front", {"contact": True}, retain=True)
    sensors = {"front": {"topic": "home/z2m/front", "kind": "door"}}
    house.configure(sensors=sensors, alarm={})
    expected = {
        "alarm": ("fail", "no siren and nobody"),
        "bridge home/z2m": ("note", "off for front", "25 hours"),
    }
    says(await doctor(house), expected)

    info = {"config": {"availability": {"enabled": True, "passive": {"timeout": 120}}}}
    await probe.publish("home/z2m/bridge/info", info, retain=True)
    for name in ("front", "horn"):
        await probe.publish(f"home/z2m/{name}/availability", {"state": "online"}, retain=True)
    sirens = [{"device": f"home/z2m/{name}"} for name in ("horn", "hron", "front")] + [
        {"entity": "siren.hall"}
    ]
    house.configure(sensors=sensors, alarm={"sirens": sirens})
    expected = {
        "bridge home/z2m": ("ok", "after 2 hours"),
        "siren home/z2m/horn": ("ok",),
        "siren home/z2m/hron": ("fail", "did you mean home/z2m/horn?"),
        "siren home/z2m/front": ("fail", "no controls"),
        "siren siren.hall": ("fail", "home_assistant.url"),
        "recipients": ("note", "nobody is notified"),
    }
    says(await doctor(house), expected)


async def test_receivers_and_tags(house, probe):
    house.configure(
        tags={"keys": {"id": KEYS}, "lost": {"id": "c0:ff:ee:00:00:09"}}, scanners={"ignore": ["car"]}
    )
    await probe.publish("home/LightSwitch/LWT", "offline", retain=True)
    says(await doctor(house), {"receivers": ("fail", "none is heard")})
    for room in ("attic", "car"):
        await probe.publish(f"espresense/rooms/{room}/status", "offline", retain=True)
    async with probe.repeating(SIGHTING | {"wavewarden/receiver/own/reading": {"rssi": -50}}):
        report = await doctor(house)
    expected = {
        "receiver study": ("ok", "readings"),
        "receiver attic": ("fail", "offline", "scanners.ignore"),
        "receivers": ("fail", "needs both id and rssi"),
        "tag keys": ("ok", "study", "-61 dBm"),
        "tag lost": ("note", "`id`"),
    }
    says(report, expected)
    assert not {"receiver car", "receiver lightswitch"} & report.keys()


async def test_another_panel_must_publish_its_state(house, probe):
    house.configure(walks={}, armed_topic="alarmo/state", data_dir="wavewarden.yaml/data")
    says(await doctor(house), {"panel": ("fail", "take it as armed"), "data": ("fail", "data_dir")})
    await probe.publish("alarmo/state", "disarmed", retain=True)
    says(await doctor(house), {"panel": ("ok", "disarmed")})


async def test_broker_faults_name_their_fixes(house, mosquitto, deaf_port):
    mosquitto.restart("allow_anonymous false")
    for mqtt, fix in (
        ({"port": deaf_port}, "start the broker"),
        ({"username": "me", "password": "sesame"}, "mqtt.password"),
        ({"tls": True}, "mqtt.tls"),
        ({"username": "me", "password_file": "missing"}, "correct the path"),
    ):
        house.configure(mqtt=mqtt, alarm={})
        report = await doctor(house)
        says(report, {"broker": ("fail", fix), "users": ("fail",), "the rest": ("note", "not checked")})
        assert "sesame" not in str(report)


@pytest.mark.parametrize("answer", [b"\x20\x02\x00\x01", b""], ids=["refuses", "hangs up"])
async def test_a_broker_without_mqtt_5(house, answer):
    class OldBroker(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(1000)
            self.request.sendall(answer)

    with socketserver.TCPServer(("127.0.0.1", 0), OldBroker) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        house.configure(mqtt={"port": server.server_address[1]})
        says(await doctor(house), {"broker": ("fail", "MQTT 5")})


def test_the_report_for_people_and_a_faulty_file(house):
    house.configure(alarm={})
    lines = wavewarden_process("doctor", "--config", house.file).stdout.splitlines()
    place = next(number for number, line in enumerate(lines) if line.split()[:2] == ["FAIL", "users"])
    assert lines[place + 1].strip() == "-> add one with `wavewarden user add NAME`"
    assert lines[-1] == "4 to fix, 2 to look into."
    house.file.write_text(f"{house.file.read_text()}sensor:\n")
    done = house.command("doctor")
    assert done.returncode == 2
    assert "did you mean 'sensors'?" in done.stderr

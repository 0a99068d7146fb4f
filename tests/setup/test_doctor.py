"""`wavewarden doctor`, before the services have ever run and while they do."""

import asyncio
import json
import os
import pty
import re
import socket
import socketserver
import threading
from contextlib import asynccontextmanager

import pytest

from tests.support.house import wavewarden_process
from tests.support.probe import Probe
from tests.support.waiting import until
from tests.support.zigbee2mqtt import bridge, paired
from wavewarden.runtime.registry import needed_services
from wavewarden.setup.doctor.doctor import Doctor
from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import send_csi
from wavewarden.simulation.scene import Scene

KEYS = "c0:ff:ee:11:22:33"
SIGHTING = {"espresense/devices/c0ffee112233/study": {"id": "c0ffee112233", "rssi": -61}}


async def doctor(house, seconds=1):
    """Each subject's results as `verdict: detail -> fix`."""
    done = await asyncio.to_thread(house.command, "doctor", "--json", "--listen", seconds)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert rows, done.stderr
    assert done.returncode == any(row["verdict"] == "fail" for row in rows)
    assert all(row["mend"] for row in rows if row["verdict"] != "ok")
    report = {}
    for row in rows:
        line = f"{row['verdict']}: {row['detail']} -> {row['mend']}"
        report[row["subject"]] = f"{report[row['subject']]}\n{line}" if row["subject"] in report else line
    return report


def says(report, expected):
    """`expected` gives each subject's verdict, and then words of its detail or fix."""
    for subject, (verdict, *words) in expected.items():
        assert report[subject].startswith(f"{verdict}:"), report
        assert all(word in report[subject] for word in words), report[subject]


def zigbee(name, kind="door"):
    return {"topic": f"zigbee2mqtt/{name}", "kind": kind}


@asynccontextmanager
async def radio():
    """The source of the simulated flat's three RuView nodes."""
    task = asyncio.create_task(send_csi(Scene(), port := free_port(socket.SOCK_DGRAM)))
    try:
        yield f"udp://127.0.0.1:{port}"
    finally:
        task.cancel()


async def test_before_the_first_start_it_reads_the_links_itself(house):
    async with radio() as source:
        links = {
            "hall": {"source": source, "node": 1},
            "wrong_node": {"source": source, "node": 9},
            "unplugged": {"source": f"serial:{house.folder}/ttyUSB0"},
        }
        house.configure(links=links, alarm={})
        report = await doctor(house, seconds=10)
    expected = {
        "broker": ("note", "MQTT 5", "without a login"),
        "link hall": ("ok", "packets/s", "rejected: "),
        "link wrong_node": ("fail", "only other nodes", "`node`"),
        "link unplugged": ("fail", "plug the device in"),
        "users": ("fail", "wavewarden user add"),
        "services": ("fail", "wavewarden run"),
    }
    says(report, expected)
    assert list(house.folder.iterdir()) == [house.file]


async def test_a_collector_that_has_lost_the_broker_is_not_disturbed_or_blamed(house, deaf_port):
    keyboard, device = pty.openpty()
    house.configure(mqtt={"port": deaf_port}, links={"study": {"source": f"serial:{os.ttyname(device)}"}})
    collector = house.start("csi-collector")
    await until(lambda: "bytes arrive" in collector.log.read_text() or not os.write(keyboard, b"noise\n"))
    says(await doctor(house), {"link study": ("fail", "unless that is a csi-collector")})
    os.close(keyboard)
    os.close(device)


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


async def test_a_running_house_passes_until_something_breaks(house, probe):
    await bridge(probe, paired("front", "contact"), paired("back", "contact"))
    async with radio() as source, probe.repeating(SIGHTING):
        links, sensors = {"hall": {"source": source, "node": 1}}, {"front": zigbee("front")}
        sections = {
            "links": links,
            "sensors": sensors,
            "tags": {"keys": {"id": KEYS}},
            "walks": {},
            "alarm": {},
        }
        config = house.configure(**sections)
        house.add_user()
        house.start(*(service for service in needed_services(config) if service != "mold-detector"))
        detector = house.start("mold-detector")
        for service in needed_services(config):
            await probe.online(service)
        await probe.publish("zigbee2mqtt/front", {"contact": True})  # not retained, so only the router knows
        await probe.wait_for("wavewarden/link/hall/motion", {"motion": False, "problem": None})
        await probe.wait_for("wavewarden/link/hall/health", lambda health: health["rate"] > 5)
        await probe.wait_for("wavewarden/alarm/detail", {"ready": True, "unknown_sensors": []})
        report = await doctor(house)
        assert [subject for subject, line in report.items() if not line.startswith("ok")] == ["broker"]
        assert {*needed_services(config), "link hall", "tag keys", "alarm"} < report.keys()
        says(report, {"sensor front": ("ok", "closed")})

        detector.kill()
        await probe.wait_for("wavewarden/service/mold-detector/+/status", {"state": "offline"})
        links["new"], sensors["back"] = {"source": source, "node": 2}, zigbee("back")
        house.configure(**sections)
        expected = {
            "mold-detector": ("fail", "not running", "wavewarden run mold-detector"),
            "csi-collector": ("fail", "does not serve new", "restart"),
            "link hall": ("ok",),
            "link new": ("note", "restart"),
            "alarm": ("fail", "link:new, sensor:back", "restart"),
        }
        says(await doctor(house), expected)


async def test_what_a_dead_router_left_on_the_broker_is_not_believed(house, probe):
    house.configure(sensors={"front": {"topic": "door", "format": "value", "kind": "door"}}, alarm={})
    router = house.start()
    await probe.online("alarm-router")
    await probe.publish("door", "closed")
    await probe.wait_for("wavewarden/alarm/detail", {"unknown_sensors": []})
    assert "wavewarden user add" in "".join((await doctor(house)).values())
    router.kill()
    await probe.wait_for("wavewarden/service/alarm-router/+/status", {"state": "offline"})
    report = await doctor(house)
    says(report, {"services": ("fail", "nothing is watched"), "sensor front": ("note",)})
    assert "alarm" not in report


STATUS_TOPIC = "wavewarden/service/trajectory-identifier/main/status"
ONLINE = {"service": "trajectory-identifier", "instance": "main", "state": "online", "run": "0123456789ab"}
CAUSE = "the model cannot be read; walks go unjudged"


@pytest.mark.parametrize(
    ("told", "fix"),
    [
        ({"problem_details": [{"subject": "model", "code": "unreadable", "cause": CAUSE}]}, "see its log"),
        ({"problem_details": [{"subject": "model", "code": "old", "cause": CAUSE, "fix": "a; b"}]}, "a; b"),
        ({"problems": [CAUSE]}, "see its log"),
    ],
    ids=["no fix", "a fix", "an older release"],
)
async def test_half_a_sentence_is_never_offered_as_a_fix(house, probe, told, fix):
    async with probe.repeating({STATUS_TOPIC: ONLINE | told}):
        results = await Doctor(house.configure(walks={})).run(0)
    assert ("trajectory-identifier", "fail", CAUSE, fix) in results


async def test_a_retained_online_without_a_heartbeat_is_not_believed(house, probe, clock):
    """After a power cut only the broker may return, and it sends no will."""
    await probe.publish(STATUS_TOPIC, ONLINE, retain=True)
    async with clock.hurrying(step=0.02):
        results = await Doctor(house.configure(walks={}), clock).run(0)
    assert [it.verdict for it in results if it.subject == "services"] == ["fail"]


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
    assert lines[-1] == "3 to fix, 1 to look into."
    house.file.write_text(f"{house.file.read_text()}sensor:\n")
    done = house.command("doctor")
    assert done.returncode == 2
    assert "did you mean 'sensors'?" in done.stderr

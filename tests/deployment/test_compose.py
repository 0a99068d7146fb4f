"""compose.yaml as Docker Compose reads it, with each container's command run as a plain process."""

import asyncio
import json
import shutil
import socket
import subprocess

import pytest
from paho.mqtt.client import topic_matches_sub

from tests.support.full_house import CODE, DOOR, LINKS, TAG, sections
from tests.support.mosquitto import PROGRAM
from tests.support.radio import Radio
from tests.support.stack import COMPOSE, Stack
from tests.support.waiting import until
from wavewarden.config.loader import load_config
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.deployment.access import rights_by_account
from wavewarden.simulation.broker import free_port
from wavewarden_schemas.names import Service

SIREN = "cmnd/siren/POWER"
DATA_FOLDERS = ("/data", "/volumes/alarm")
DOCTORS_PROBE = "wavewarden/doctor/"  # it tests the access lists, and is meant to be refused
OUR_ACCOUNTS = {*Service, "cli", "console", "bridge"}


def containers(folder, *files):
    if not (program := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not installed")
    for file in COMPOSE.glob("compose.*yaml"):
        shutil.copy(file, folder)
    (folder / ".env").write_text("WAVEWARDEN_CONSOLE__PASSWORD='a long phrase'\n")
    options = [f"--file={name}" for name in ("compose.yaml", *files)]
    command = [program, *options, "--profile=*", "config", "--format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def start(stack, name, container, *more):
    volume = next((it["source"] for it in container["volumes"] if it["target"] in DATA_FOLDERS), None)
    variables = {name: value for name, value in container["environment"].items() if value is not None}
    variables.pop("WAVEWARDEN_DATA_DIR", None)  # a path inside the image
    stack.start(name, [*container["command"], *more], variables, volume)


@pytest.fixture
def radio():
    with Radio(free_port(socket.SOCK_DGRAM), len(LINKS)) as sending:
        yield sending


@pytest.fixture
def stack(tmp_path, radio):
    if not PROGRAM:
        pytest.skip("Mosquitto is not installed")
    house = sections(radio.port)
    house["alarm"]["sirens"] = [{"topic": SIREN}]
    house["sensors"]["back_door"] = {"kind": "door", "entity": "binary_sensor.back_door"}
    house["walks"] = {"residents": {"ann": {"entity": "person.ann"}}}
    with Stack(tmp_path, house, "log_type all") as running:
        yield running


def test_every_container_is_confined_and_no_service_opens_a_port(tmp_path):
    found = containers(tmp_path)
    assert {name for name, container in found.items() if "profiles" not in container} == {*Service, "bridge"}
    for name, container in found.items():
        assert (container["read_only"], container["cap_drop"]) == (True, ["ALL"]), name
        assert container.get("restart") == (
            None if name in ("cli", "accounts", "backups") else "unless-stopped"
        )
        writes = {mount["target"] for mount in container["volumes"] if not mount.get("read_only")}
        assert ("/config" in writes) == (name in ("console", "backups"))
        assert ("a long phrase" in container.get("environment", {}).values()) == (name == "console")
        assert ("ports" in container) == (name in ("mosquitto", "console"))


def test_the_example_adds_to_a_container_and_takes_nothing_away(tmp_path):
    found = containers(tmp_path, "compose.example.yaml")
    first, second = found["csi-collector"], found["csi-collector-garage"]
    assert {mount["target"] for mount in first["volumes"]} >= {"/config", "/host/dev"}
    assert [(port["target"], port["protocol"]) for port in second["ports"]] == [(5006, "udp")]
    assert second["read_only"]


async def test_a_break_in_sounds_the_siren_with_nothing_refused_by_the_access_lists(stack, radio):
    found = containers(stack.folder)
    stack.command("user", "add", "ann", "--code-stdin", stdin=f"{CODE}\n")
    async with (
        stack.probe() as watch,
        stack.probe("zigbee2mqtt") as bridge,
        stack.probe("scanner") as scanner,
        stack.probe("siren") as siren,
        stack.probe("home-assistant") as home_assistant,
    ):
        for service in Service:
            start(stack, service, found[service])
        start(stack, "console", found["console"], "--host", "127.0.0.1", "--port", str(free_port()))
        await until(lambda: all(stack.heartbeat(name).exists() for name in stack.processes), "health", 90)
        await bridge.publish(DOOR, {"contact": True}, retain=True)

        async def tag_is_home():
            await scanner.publish(f"espresense/devices/{TAG}/hall", {"id": TAG, "mac": TAG, "rssi": -60})
            await asyncio.sleep(0.2)
            return (home_assistant.last("wavewarden/tag/keys/state") or {}).get("present")

        await until(tag_is_home, "the tag")
        await home_assistant.wait_for("wavewarden/alarm/detail", {"ready": True, "troubles": []})
        await home_assistant.publish("wavewarden/alarm/command", {"action": "ARM_AWAY", "code": CODE})
        await home_assistant.wait_for("wavewarden/alarm/state", "armed_away")
        radio.moving = {0}
        await home_assistant.wait_for(
            "wavewarden/alarm/event", {"event_type": "triggered", "source": "link:hall"}
        )
        await bridge.publish(DOOR, {"contact": False}, retain=True)
        await siren.wait_for(SIREN, "ON")
        assert "front_door" in stack.command("doctor", check=False)
        assert "triggered" in stack.command("status")
        stack.command("disarm", "--code-stdin", stdin=f"{CODE}\n")

        # The house shrinks: services clear what they had announced, and those left with nothing idle.
        announced = {seen.topic for seen in watch.seen if seen.topic.endswith("/config")}
        rights = rights_by_account(load_config(stack.file))
        stack.configure({"alarm": {}})
        for service in Service:
            stack.kill(service)
            start(stack, service, found[service])
        gone = {topic for topic in announced if "alarm_router" not in topic}
        await until(lambda: gone and all(watch.last(topic) == "" for topic in gone), "the devices to go", 90)
        await watch.online("alarm-router", since=watch.mark())

    denied = [line for line in stack.broker_log().splitlines() if "Denied" in line]
    assert [line for line in denied if DOCTORS_PROBE not in line] == []
    # Mosquitto grants every subscription, and then silently holds back what an account may not read.
    wanted = [(account, pattern) for account, pattern in stack.subscriptions() if account in OUR_ACCOUNTS]
    assert {account for account, _ in wanted} == OUR_ACCOUNTS - {"bridge"}  # idle with no Home Assistant
    assert [
        (account, pattern)
        for account, pattern in wanted
        if not any(topic_matches_sub(grant, pattern) for grant in rights[account].read)
        and not pattern.startswith(DOCTORS_PROBE)
    ] == []


async def test_replicas_share_the_windows_of_every_link(stack):
    found = containers(stack.folder)
    async with stack.probe(pattern="wavewarden/service/#") as watch:
        start(stack, "csi-collector", found["csi-collector"])
        for number in range(3):
            start(stack, f"replica-{number}", found["feature-service"])

        def rates():
            statuses = watch.values("wavewarden/service/feature-service/+/status")
            return {it["instance"]: it["rates"]["received"] for it in statuses}.values()

        windows = len(LINKS) / HOP_SECONDS
        await until(
            lambda: len(rates()) == 3 and all(0.2 < rate / windows < 0.5 for rate in rates()), rates, 90
        )


async def test_detectors_split_the_links_and_two_that_claim_one_are_reported(stack):
    detector = containers(stack.folder)["svm-detector"]
    statuses = "wavewarden/service/svm-detector/{}/status"
    async with stack.probe(pattern="wavewarden/service/#") as watch:
        start(stack, "first", detector, "--only", "hall")
        start(stack, "second", detector, "--only", "study,lounge")
        await watch.wait_for(statuses.format("hall"), {"claims": ["hall"], "problems": []}, seconds=90)
        await watch.wait_for(statuses.format("lounge-study"), {"state": "online"}, seconds=90)
        assert "two instances" not in str(watch.values("#"))
        start(stack, "third", detector, "--only", "study")
        rivalry = "two instances of svm-detector claim study; split them with --only"
        await watch.wait_for(
            statuses.format("lounge-study"), lambda it: rivalry in it["problems"], seconds=90
        )


async def test_the_bridge_guards_with_its_own_account_and_nothing_refused(tmp_path, hass):
    door, token = "binary_sensor.back_door", {"WAVEWARDEN_HOME_ASSISTANT__TOKEN": hass.token}
    hass.put(door, "off")
    hass.put("siren.hall", "off")
    house = {
        "home_assistant": {"url": hass.url},
        "sensors": {"back_door": {"kind": "door", "entity": door}},
        "alarm": {
            "modes": {"away": {"exit_delay": 0, "entry_delay": 0}},
            "sirens": [{"entity": "siren.hall"}],
            "buttons": {"fob": {"nfc_tag": "04-a2", "user": "ann"}},
        },
    }
    with Stack(tmp_path, house, "log_type all") as stack:
        found = containers(stack.folder)
        stack.command("user", "add", "ann", "--code-stdin", stdin=f"{CODE}\n")
        async with stack.probe() as watch:
            for name in ("alarm-router", "bridge"):
                start(stack, name, found[name] | {"environment": found[name]["environment"] | token})
            await watch.wait_for(
                "wavewarden/alarm/detail", {"ready": True, "unknown_sensors": []}, seconds=90
            )
            hass.api("events/tag_scanned", {"tag_id": "04-a2"})
            await watch.wait_for("wavewarden/alarm/state", "armed_away")
            hass.put(door, "on")
            await watch.wait_for("wavewarden/alarm/state", "triggered")
            await watch.wait_for("wavewarden/bridge/response/entity", {"status": "done"})
        assert [line for line in stack.broker_log().splitlines() if "Denied" in line] == []

"""`wavewarden accounts`, and what Mosquitto then lets each account do."""

import asyncio
import itertools
import re
import stat
import subprocess

import pytest
import yaml
from paho.mqtt.client import topic_matches_sub

from tests.support.house import running, wavewarden, wavewarden_process
from tests.support.mosquitto import PROGRAM
from tests.support.recorder import Recorder
from tests.support.stack import Stack
from tests.support.waiting import until
from wavewarden.config.loader import load_config
from wavewarden.deployment.access import _overlap
from wavewarden.setup.doctor.checks.broker import exposure
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.table import TOPICS

HOUSE = {
    "links": {"hall": {"source": "udp://127.0.0.1:5005"}},
    "sensors": {
        "door": {"kind": "door", "topic": "zigbee2mqtt/door"},
        "shed": {"kind": "door", "format": "value", "topic": "home/shed door"},
        "gate": {"kind": "door", "format": "value", "topic": "home/gate"},
        "back": {"kind": "door", "entity": "binary_sensor.back"},
    },
    "tags": {"keys": {"id": "c0:ff:ee:11:22:33"}},
    "alarm": {
        "sirens": [{"topic": "cmnd/siren/POWER"}, {"device": "zigbee2mqtt/siren"}, {"entity": "siren.hall"}],
        "keypads": {"hall": {"device": "zigbee2mqtt/keypad"}},
        "duress_topic": "quiet/help",
    },
}
DEVICES = ["zigbee2mqtt", "sensor-shed", "scanner", "siren"]
OURS = [topic.path("wavewarden", **dict.fromkeys(topic.parameters, "hall")) for topic in TOPICS]
READINGS = {"wavewarden/receiver/hall/reading", "wavewarden/position/hall"}
CODES, SEALED, KEYPAD = "wavewarden/alarm/command", "wavewarden/sealed/request", "zigbee2mqtt/keypad"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    if not PROGRAM:
        pytest.skip("Mosquitto is not installed")
    with Stack(tmp_path_factory.mktemp("stack"), HOUSE) as broker_only:
        yield broker_only


async def delivered(stack, writer, reader, topics):
    """Those of the topics on which a message gets from one account to the other."""
    async with stack.probe(writer) as sending, stack.probe(reader) as receiving:
        await asyncio.gather(*(sending.publish(topic, "hello") for topic in topics))
        # The broker has dealt with them all, and answers this after whatever it passed on.
        await receiving.publish("nowhere", "")
        return {seen.topic for seen in receiving.seen if seen.payload == b"hello"}


def generate(folder, sections, run=wavewarden):
    (file := folder / "wavewarden.yaml").write_text(yaml.safe_dump(sections))
    return run("accounts", folder / "accounts", "--config", file)


@pytest.mark.parametrize("login", [[], ["-u", "alarm-router", "-P", "guess"]])
def test_the_broker_wants_a_password(stack, login):
    command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(stack.broker.port), "-t", "a", "-n", *login]
    assert "not authorised" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


@pytest.mark.parametrize("device", DEVICES)
async def test_a_device_can_neither_publish_a_verdict_nor_read_a_code(stack, device):
    readings = READINGS if device == "scanner" else set()
    assert await delivered(stack, device, "tester", OURS) == readings
    assert await delivered(stack, "tester", device, [*OURS, "quiet/help"]) == set()


async def test_a_sensor_speaks_only_for_itself(stack):
    topics = ["home/shed door", "home/gate", "zigbee2mqtt/door", "cmnd/siren/POWER", "homeassistant/status"]
    assert await delivered(stack, "sensor-shed", "tester", topics) == {"home/shed door"}
    assert await delivered(stack, "scanner", "tester", topics) == set()
    assert await delivered(stack, "zigbee2mqtt", "alarm-router", topics) == {"zigbee2mqtt/door"}
    assert await delivered(stack, "alarm-router", "siren", topics) == {"cmnd/siren/POWER"}


async def test_a_bridge_can_announce_its_entities_but_no_panel(stack):
    own = "homeassistant/binary_sensor/0x01/contact/config"
    panels = [
        "homeassistant/alarm_control_panel/fake/config",
        "homeassistant/device/wavewarden_alarm_router/alarm/config",
    ]
    assert await delivered(stack, "zigbee2mqtt", "home-assistant", [own, *panels]) == {own}


async def test_only_the_router_reads_codes(stack):
    accounts = {file.stem for file in stack.accounts.glob("*.env")} - {"tester"}
    assert accounts >= {*Service, *DEVICES, "home-assistant", "cli", "console", "bridge"}
    readers = [account for account in accounts if await delivered(stack, "home-assistant", account, [CODES])]
    assert readers == ["alarm-router"]
    typed = [account for account in accounts if await delivered(stack, "zigbee2mqtt", account, [KEYPAD])]
    assert sorted(typed) == ["alarm-router", "zigbee2mqtt"]


async def test_only_the_router_publishes_its_key_and_gives_the_bridge_orders(stack):
    topics = ["wavewarden/sealed/key", "wavewarden/bridge/request/entity", "wavewarden/bridge/request/push"]
    assert await delivered(stack, "alarm-router", "bridge", topics) == set(topics)
    for account in ("console", "cli", "home-assistant", "bridge"):
        assert await delivered(stack, account, "tester", [*topics, SEALED]) == {SEALED}


async def test_the_router_reaches_zigbee_sirens_keypads_and_sensors(stack):
    orders = [f"{KEYPAD}/set", "zigbee2mqtt/siren/set", "zigbee2mqtt/door/get"]
    joining = "zigbee2mqtt/bridge/request/permit_join"
    assert await delivered(stack, "alarm-router", "zigbee2mqtt", [*orders, joining]) == set(orders)


async def test_a_service_speaks_only_for_itself(stack):
    own = "wavewarden/service/feature-service/a/status"
    others = ["wavewarden/service/svm-detector/main/status", "wavewarden/evidence/link/hall", CODES]
    assert await delivered(stack, "feature-service", "tester", [own, *others]) == {own}


async def test_home_assistant_cannot_forge_a_verdict_or_the_panels_state(stack):
    topics = [CODES, "zigbee2mqtt/lamp/set", "wavewarden/evidence/link/hall", "wavewarden/alarm/state"]
    assert await delivered(stack, "home-assistant", "tester", topics) == {CODES, "zigbee2mqtt/lamp/set"}


async def test_the_routers_session_cannot_be_found_without_its_password(stack):
    """A broker hands a session to any account that names its client id, and evicts the owner."""

    async def client_id(account):
        config = load_config(stack.file, stack.variables(account))
        logged = len(stack.broker_log())
        async with running(Recorder(config)):
            return (await until(lambda: re.search(r" as (\S+alarm-router\S+)", stack.broker_log()[logged:])))[
                1
            ]

    assert (
        await client_id("alarm-router") == await client_id("alarm-router") != await client_id("zigbee2mqtt")
    )


def test_passwords_are_private_and_kept_until_their_file_is_deleted(tmp_path):
    def logins():
        return {file.stem: file.read_text() for file in (tmp_path / "accounts").glob("*.env")}

    first = generate(tmp_path, HOUSE, wavewarden_process)
    before = logins()
    (tmp_path / "accounts/cli.env").unlink()
    second = generate(tmp_path, {"alarm": {}})
    assert [name for name, login in logins().items() if login != before[name]] == ["cli"]
    assert "New passwords: cli\n" in second.stdout
    assert "No longer accepted: scanner, sensor-gate, sensor-shed, siren, zigbee2mqtt" in second.stdout
    shared = "".join(file.read_text() for file in (tmp_path / "accounts/broker").iterdir())
    assert "zigbee2mqtt" not in shared
    for name, login in logins().items():
        assert login.split("=")[-1].strip() not in shared + first.stdout + second.stdout
        assert stat.S_IMODE((tmp_path / f"accounts/{name}.env").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        ("cli.env", "", "cli.env holds no plain WAVEWARDEN_MQTT__PASSWORD"),
        ("cli.env", "WAVEWARDEN_MQTT__PASSWORD=pa$$word", "delete the file to get a new password"),
        ("extra.acl", "# mine\ntopic readwrite #", "extra.acl, line 2: write `user NAME`"),
        ("extra.acl", "user ../ann", "extra.acl, line 1"),
    ],
)
def test_a_damaged_file_is_named_and_nothing_is_written(tmp_path, file, text, complaint):
    (folder := tmp_path / "accounts").mkdir()
    (folder / file).write_text(text)
    done = generate(tmp_path, HOUSE)
    assert (done.returncode, complaint in done.stderr) == (2, True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {file: text}


@pytest.mark.parametrize(
    "sections",
    [
        {"sensors": {"door": {"kind": "door", "format": "value", "topic": "wavewarden/evidence/link/a"}}},
        {"sensors": {"door": {"kind": "door", "topic": "home/door"}}, "mqtt": {"prefix": "home/alarm"}},
        {"alarm": {"sirens": [{"topic": CODES}]}},
    ],
)
def test_a_device_whose_topics_include_ours_is_refused(tmp_path, sections):
    done = generate(tmp_path, sections)
    assert done.returncode == 2
    assert "change that topic or mqtt.prefix" in done.stderr


def test_filters_overlap_exactly_when_some_topic_fits_both():
    def paths(levels, longest):
        return ["/".join(path) for n in range(1, longest + 1) for path in itertools.product(levels, repeat=n)]

    filters = ["#", *paths("ab+", 3), *(f"{path}/#" for path in paths("ab+", 2))]
    fitting = {one: {topic for topic in paths("ab", 4) if topic_matches_sub(one, topic)} for one in filters}
    for one, other in itertools.product(filters, repeat=2):
        assert _overlap(one, other) == bool(fitting[one] & fitting[other]), (one, other)


async def test_doctor_finds_that_the_access_list_holds(stack):
    async def found(account):
        return [it.detail for it in await exposure(load_config(stack.file, stack.variables(account)))]

    assert await found("cli") == ["the broker holds this login to an access list"]
    assert all(detail.startswith("every login on the broker can read") for detail in await found("tester"))

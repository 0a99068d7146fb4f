"""Adding, hearing and checking a Wi-Fi sensor, with a simulated board on a real socket."""

import asyncio

import pytest
import yaml

from tests.csi import wire
from tests.support.house import running
from tests.support.radio import SignedRadio, sensor_keys
from wavewarden.config.loader import load_config
from wavewarden.csi_collector.actor import CsiCollector
from wavewarden.errors import UsageError
from wavewarden.feature_service.actor import FeatureService
from wavewarden.setup.wifi_sensor import plan_sensor
from wavewarden.setup.wifi_sensor_check import SensorFindings, check_sensor
from wavewarden.svm_detector.actor import SvmDetector
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import Chip, Window
from wavewarden_schemas.messages.motion import Score

HEALTH, WINDOW = "wavewarden/link/hall/health", "wavewarden/link/hall/window"
HOST = "192.168.1.10"


def parsed(text):
    return yaml.load(text, yaml.BaseLoader)


def test_adding_saves_the_key_that_the_yaml_holds_and_can_print_it_again(house):
    house.configure(sensors={"pir": {"topic": "z/pir", "kind": "motion", "zone": "Living_Room"}})
    first, second = (
        house.command("wifi-sensor", "add", "living room", "--chip", chip, "--host", HOST)
        for chip in ("ESP32-S3", "c6")
    )
    links = load_config(house.file).links
    assert [(name, link.zone) for name, link in links.items()] == [
        ("Living_Room", "Living_Room"),
        ("Living_Room_2", "Living_Room"),
    ]
    devices = [parsed(done.stdout) for done in (first, second)]
    assert [it["wavewarden"]["key"] for it in devices] == [it.key.get_secret_value() for it in links.values()]
    assert [it["esp32"]["variant"] for it in devices] == ["esp32s3", "esp32c6"]
    again = house.command("wifi-sensor", "yaml", "Living_Room", stdin=f"s3\n{HOST}\n")
    assert again.stdout.endswith(first.stdout)
    assert devices[0]["wavewarden"]["key"] not in repr(load_config(house.file)) + first.stderr


@pytest.mark.parametrize(
    ("room", "host", "repository"),
    [
        ("?!", HOST, None),
        ("hall", "localhost", None),
        ("hall", 'x"\nevil: 1', None),
        ("hall", HOST, "a\nb: 1"),
    ],
)
def test_what_cannot_work_or_is_not_plain_text_is_refused(room, host, repository):
    with pytest.raises(UsageError):
        plan_sensor(Config(), room, Chip.S3, host, repository)


@pytest.mark.parametrize(
    ("other", "source"),
    [
        ({"source": "udp://127.0.0.1:5005"}, "udp://0.0.0.0:5006"),
        ({"source": "udp://0.0.0.0:5005", "sender": "10.0.0.7"}, "udp://0.0.0.0:5005"),
        ({"source": "udp://10.0.0.2:7000", "key": "ab" * 16}, "udp://10.0.0.2:7000"),
    ],
)
def test_a_new_sensor_takes_a_port_that_fits_the_other_links(other, source):
    sensor = plan_sensor(Config(links={"old": other}), "Küche", Chip.C3, HOST, "https://github.com/a/b.git")
    assert Config(links={"old": other, sensor.name: sensor.settings}).links["kuche"].source == source
    assert parsed(sensor.yaml)["external_components"] == [{"source": "github://a/b"}]


async def test_a_sensor_outlasts_a_collector_and_a_new_one_remembers_it(house, clock, probe):
    radio = SignedRadio(wire.free_port(), sensor_keys(2))
    config = house.configure(links=radio.links(["hall", "study"]))
    with radio:
        for _ in range(2):
            mark = probe.mark()
            async with running(CsiCollector(config, clock=clock)):
                await probe.wait_for(WINDOW, {"sequence": 3}, since=mark)
                async with clock.hurrying():
                    await probe.wait_for(HEALTH, lambda it: it["sensor"] and it["rate"], since=mark)
    mark = probe.mark()
    async with running(CsiCollector(config, clock=clock)):
        await probe.online("csi-collector", since=mark)
        async with clock.hurrying():
            silent = await probe.wait_for(
                HEALTH, lambda it: "fallen silent" in str(it["problem"]), since=mark
            )
    assert silent["sensor"]["chip"] == "esp32s3"
    assert not any(radio.keys[0].encode() in seen.payload for seen in probe.seen)


@pytest.mark.parametrize(
    ("walks", "result"), [(True, "the sensor works"), (False, "the walk was hardly seen")]
)
@pytest.mark.waits
async def test_the_check_tells_whether_the_walk_was_seen(house, probe, walks, result):
    radio = SignedRadio(wire.free_port(), sensor_keys(1))
    config = house.configure(links=radio.links(["hall"]))

    def obey(words):
        if walks and words.startswith("Come back in"):
            radio.moving = {0}

    async with running(CsiCollector(config)), running(FeatureService(config)), running(SvmDetector(config)):
        with radio:
            await probe.wait_for("wavewarden/link/hall/score", {"motion": False})
            report = "\n".join((await check_sensor(config, "hall", 8, obey)).lines())
    assert f"Result: {result}" in report
    assert "Board: ESP32-S3" in report
    assert len(report) < 1000


def test_the_check_fails_a_sensor_that_gave_no_verdict_in_the_empty_room():
    window = Window(
        link="hall", stream="a", sequence=1, time=0, tones=1, offsets=bytes(4), amplitudes=bytes(4)
    )
    findings = SensorFindings(seconds=1, window=window, packets=100)
    for step, motion in (("empty room", None), ("walking", True)):
        findings.add(Score(link="hall", time=0, motion=motion, score=None, threshold=0), step)
    assert ["no verdict" in fault for fault in findings.faults] == [True]


async def test_the_check_of_a_link_without_a_key_names_those_that_have_one(house):
    house.configure(links=SignedRadio(5005, sensor_keys(1)).links(["hall"]))
    done = await asyncio.to_thread(house.command, "wifi-sensor", "check", "study")
    assert (done.returncode, "the settings have hall" in done.stderr) == (2, True)

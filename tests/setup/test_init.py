"""`wavewarden init`. Every run names the test's own port, so that no other broker is ever tried."""

import asyncio
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.settings.invented_home import TOKEN, ZIGBEE_DEVICES, family_home
from tests.setup.terminal import Terminal
from tests.support.house import wavewarden
from tests.support.zigbee2mqtt import bridge, paired
from wavewarden.alarm_router.access.users import add_user, read_users
from wavewarden.config.loader import load_config
from wavewarden.errors import UsageError
from wavewarden.runtime.registry import needed_services
from wavewarden.setup.init.draft import draft
from wavewarden.setup.init.first_setup import Connections, parse_address, parse_url, write_configuration
from wavewarden.setup.init.survey import Survey, survey_home


def init(folder, port, *options, **more):
    return wavewarden("init", "--port", port, "--listen", 1, *options, cwd=folder, **{"stdin": ""} | more)


def written(folder):
    return load_config(folder / "wavewarden.yaml", {})


def uncommented(text):
    """The file once the user has taken up every example."""
    return text.replace("\n  # ", "\n  ").replace("\n# walks:", "\nwalks:")


async def test_without_prompts_it_writes_what_it_finds_and_the_panel_arms(house, probe):
    thermostat = paired("radiator", "occupancy")
    thermostat["definition"]["exposes"].append({"type": "climate", "features": []})
    await bridge(
        probe,
        paired("Front Door", "contact", "battery_low"),
        paired("upstairs/Bath window", "contact"),
        paired("hall", "occupancy"),
        paired("lamp", "state"),
        paired("spare", "contact", disabled=True),
        thermostat,
    )
    await bridge(probe, paired("hall", "presence"), base="garage")
    scanners = {
        "espresense/devices/irk:ab12/study": {"id": "irk:ab12", "mac": "c0ffee000001", "rssi": -50},
        "espresense/devices/apple:1005/study": {"id": "apple:1005", "mac": "c0ffee000002", "rssi": -40},
        "home/Attic/BTtoMQTT/C0FFEE112233": {"id": "C0:FF:EE:11:22:33", "rssi": -70},
        "zigbee2mqtt/radiator": {"occupancy": True},
    }
    async with probe.repeating(scanners):
        options = ("--user", "ann", "--code-stdin")
        done = await asyncio.to_thread(init, house.folder, house.port, *options, stdin="0123\n")
    assert done.returncode == 0, done.stderr
    assert {name: (it.topic, it.kind) for name, it in written(house.folder).sensors.items()} == {
        "front_door": ("zigbee2mqtt/Front Door", "door"),
        "upstairs_bath_window": ("zigbee2mqtt/upstairs/Bath window", "window"),
        "hall": ("garage/hall", "motion"),
        "hall_2": ("zigbee2mqtt/hall", "motion"),
    }
    assert "BLE scanners: attic, study" in done.stdout

    house.start()
    await probe.online("alarm-router")
    assert house.command("arm", "--skip-delay", "--code-stdin", stdin="0123\n").returncode == 0
    await probe.publish("zigbee2mqtt/upstairs/Bath window", {"contact": False})
    await probe.wait_for("wavewarden/alarm/state", "triggered")

    house.file.write_text(uncommented(house.file.read_text()))
    assert [tag.id for tag in written(house.folder).tags.values()] == ["irk:ab12", "c0ffee112233"]


async def test_reports_stand_in_for_a_missing_device_list(house, probe):
    await probe.publish("zigbee2mqtt/back", {"contact": True}, retain=True)
    await probe.publish("zigbee2mqtt/plug", {"state": "ON"}, retain=True)
    await probe.publish("zigbee2mqtt/junk", b"\xff[", retain=True)
    assert init(house.folder, house.port).returncode == 0
    assert list(written(house.folder).sensors) == ["back"]


async def test_every_step_can_be_taken_without_a_terminal(house, probe, capsys):
    await bridge(probe, paired("fridge", "contact"), paired("front", "contact"))
    connections = Connections(parse_address(f"127.0.0.1:{house.port}"))
    survey = await survey_home(connections.as_config(), seconds=1)
    survey.proposal.add_sensor("landing", {"entity": "binary_sensor.landing", "kind": "motion"})
    config = write_configuration(house.file, connections, survey)
    add_user(config.data_dir, "ann", "0123")
    assert {name: it.kind for name, it in config.sensors.items()} == {"front": "door", "landing": "motion"}
    assert read_users(config.data_dir).can_disarm
    assert capsys.readouterr().out == ""


async def test_at_a_terminal_each_wrong_answer_is_asked_for_again(tmp_path, mosquitto, probe, deaf_port):
    passwords, secret = mosquitto.folder / "passwords", "pa ss: #wörd"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "alarm", secret], check=True)
    mosquitto.restart(f"allow_anonymous true\npassword_file {passwords}")
    await bridge(probe, paired("cellar", "contact"), paired("front_door", "contact"))
    with Terminal("init", "--port", deaf_port, "--listen", 1, cwd=tmp_path) as terminal:
        terminal.answer("Broker", "http://127.0.0.1/lovelace")
        terminal.answer("Broker", "")
        terminal.answer("Port", "eighty")
        terminal.answer("Port", "")
        terminal.answer("Username", "")
        terminal.answer("address (empty", "")
        terminal.expect("start the broker")
        for password in ("wrong", secret):
            terminal.answer("Try again", "")
            terminal.answer("Broker", f"mqtt://127.0.0.1:{mosquitto.port}")
            terminal.answer("Username", "alarm")
            terminal.answer("Password", password)
            terminal.answer("address (empty", "")
        terminal.answer("leave out", "3")
        terminal.answer("leave out", "1")
        terminal.answer("Entity id", "light.lamp")
        terminal.answer("Entity id", "binary_sensor.Landing_Motion")
        terminal.answer("Kind", "")
        terminal.answer("Entity id (", "")
        terminal.answer("Does a pet", "y")
        terminal.answer("Your name", "Ann")
        for code in ("12", "073190"):
            terminal.answer("Code", code)
            terminal.answer("Repeat", code)
        assert terminal.finish() == 0, terminal.screen

    config = written(tmp_path)
    assert {name: it.kind for name, it in config.sensors.items()} == {
        "front_door": "door",
        "landing_motion": "motion",
    }
    assert read_users(config.data_dir).owner_of("073190").name == "Ann"
    assert config.alarm.pets
    shown = terminal.screen + (tmp_path / "wavewarden.yaml").read_text()
    assert secret not in shown
    assert "073190" not in shown
    assert config.mqtt.password_file.stat().st_mode & 0o077 == 0
    assert "takes the login of alarm" in wavewarden("doctor", "--listen", 1, cwd=tmp_path).stdout


def test_a_second_start_keeps_every_file_and_user(tmp_path, deaf_port):
    options = ("--listen", 0, "--user", "ann", "--code-stdin")
    assert init(tmp_path, deaf_port, *options, stdin="0123\n").returncode == 0
    for name in ("wavewarden.yaml", "wavewarden.schema.json", "mqtt_password"):
        (tmp_path / name).write_text("mine")
    again = init(tmp_path, deaf_port, *options, stdin="4567\n")
    assert again.returncode == 2
    assert "wavewarden.yaml exists" in again.stderr

    (tmp_path / "wavewarden.yaml").rename(tmp_path / "old.yaml")
    with Terminal("init", "--port", deaf_port, "--listen", 0, "--username", "me", cwd=tmp_path) as terminal:
        for question in ("Broker", "Port", "User", "Password", "address (empty", "Entity id", "Does a pet"):
            terminal.answer(question, "new" if question == "Password" else "")
        assert terminal.finish() == 0, terminal.screen
    for name in ("old.yaml", "wavewarden.schema.json", "mqtt_password"):
        assert (tmp_path / name).read_text() == "mine"
    assert written(tmp_path).mqtt.password_file.read_text() == "new\n"
    assert read_users(tmp_path / "data").owner_of("0123")


@pytest.mark.parametrize(
    ("options", "stdin", "status", "cause"),
    [
        ((), "", 1, "start the broker"),
        (("--user", "ann"), "", 2, "--code-stdin together"),
        (("--user", "ann", "--code-stdin"), "12\n", 2, "a code has 4"),
    ],
)
def test_a_run_that_fails_writes_nothing(tmp_path, deaf_port, options, stdin, status, cause):
    done = init(tmp_path, deaf_port, *options, stdin=stdin)
    assert (done.returncode, list(tmp_path.iterdir())) == (status, [])
    assert cause in done.stderr


def test_a_password_from_the_environment_is_not_written(tmp_path, deaf_port):
    environment = {**os.environ, "WAVEWARDEN_MQTT__PASSWORD": "sesame"}
    assert init(tmp_path, deaf_port, "--listen", 0, "--username", "me", env=environment).returncode == 0
    assert written(tmp_path).mqtt.username == "me"
    assert not any("sesame" in file.read_text() for file in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Broker.local ", {"host": "broker.local"}),
        ("10.0.0.2:1884", {"host": "10.0.0.2", "port": 1884}),
        ("mqtts://broker:8883/", {"host": "broker", "port": 8883, "tls": True}),
        ("fd00::2", {"host": "fd00::2"}),
        ("[fd00::2]:1884", {"host": "fd00::2", "port": 1884}),
    ],
)
def test_a_broker_may_be_spelt_as_other_programs_do(typed, meant):
    assert parse_address(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "http://broker:8123", "broker:port", "a..b", "mqtt://me:secret@broker"]
)
def test_what_is_no_broker_address_is_refused(typed):
    with pytest.raises(UsageError, match="name or address"):
        parse_address(typed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("homeassistant.local", "http://homeassistant.local:8123"),
        (" http://10.0.0.2:8123/lovelace/0 ", "http://10.0.0.2:8123"),
        ("https://home.example/", "https://home.example"),
    ],
)
def test_home_assistant_may_be_named_as_a_browser_shows_it(typed, meant):
    assert parse_url(typed) == meant


async def test_with_a_token_it_proposes_what_the_page_does_and_replays_the_history(house, probe):
    await bridge(probe, *ZIGBEE_DEVICES, base="home/z2m")

    def answer_it(url):
        with Terminal("init", "--port", house.port, "--listen", 1, cwd=house.folder) as terminal:
            for token in ("mistyped", TOKEN):
                for question in ("Broker", "Port", "Username"):
                    terminal.answer(question, "")
                terminal.answer("address (empty", url)
                terminal.answer("access token", token)
                if token != TOKEN:
                    terminal.answer("Try again", "")
            for question in ("leave out", "use after all", "Does a pet"):
                terminal.answer(question, "")
            for question, answer in (("Your name", "Ann"), ("Code", "0123"), ("Repeat", "0123")):
                terminal.answer(question, answer)
            assert terminal.finish() == 0, terminal.screen
        return terminal.screen

    async with family_home().serving() as section:
        screen = await asyncio.to_thread(answer_it, section["url"])
    config = written(house.folder)
    assert config.sensors["front_door"].topic == "home/z2m/Front door"
    assert config.sensors["back_door"].entity == "binary_sensor.back_door"
    assert "fridge_door" not in config.sensors
    assert [it.entity for it in config.alarm.sirens] == ["siren.hall"]
    assert "refused the token" in screen
    assert "Everyone was out for" in screen
    assert TOKEN not in screen
    assert house.file.stat().st_mode & 0o077 == 0


LEVELS = st.text(st.characters(codec="utf-8", exclude_characters="+#\0\r\n"), min_size=1, max_size=80)


@given(st.lists(LEVELS | st.sampled_from(["null", "NULL", "on", "0123", "a: b", "{x}"]), unique=True), LEVELS)
def test_any_name_on_the_broker_stays_text(names, other):
    survey = Survey(receivers=[other], ports={"/dev/ttyUSB0": f"{other}\nalarm: 1"})
    for name in names:
        survey.proposal.add_sensor(name, {"topic": f"z/{name}", "kind": "door"})
    with tempfile.TemporaryDirectory() as folder:
        text = draft({"mqtt": {"username": other}}, survey)
        Path(folder, "wavewarden.yaml").write_text(text, encoding="utf-8")
        config = written(Path(folder))
    assert [sensor.topic for sensor in config.sensors.values()] == [f"z/{name}" for name in names]
    assert (config.mqtt.username, config.links) == (other, {})


def test_every_example_in_an_empty_draft_is_valid(tmp_path):
    (tmp_path / "wavewarden.yaml").write_text(uncommented(draft({}, Survey())))
    assert len(needed_services(written(tmp_path))) == 7

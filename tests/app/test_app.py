"""The app as a real process, under a stand-in for Supervisor and with no Home Assistant."""

import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest
import yaml

from tests.support.house import wavewarden
from tests.support.supervisor import APP, Supervisor
from tests.support.waiting import until
from wavewarden import __version__
from wavewarden.app.snapshot import adopt_restored_snapshot, take_snapshot

ROOT = Path(__file__).parents[2]


@pytest.fixture
async def supervisor(tmp_path, mosquitto):
    async with Supervisor(tmp_path, mosquitto) as running:
        yield running


async def get(url):
    async with aiohttp.request("GET", url) as reply:
        return reply.status, await reply.text()


async def sidebar_shows(supervisor, text):
    async def showing():
        return text in (await get(supervisor.ingress_url))[1]

    await until(showing, f"'{text}' in the sidebar")


async def is_refused_directly(supervisor):
    async def refused():
        try:
            return (await get(f"http://127.0.0.1:{supervisor.app_port}/"))[0] == 403
        except aiohttp.ClientError:  # between two tries of the waiting app
            return False

    return await until(refused, "a stranger to be refused")


def test_the_store_finds_one_app_of_this_version_with_every_option_explained():
    files = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    assert [it for it in files if re.search(r"(^|/)config\.(ya?ml|json)$", it)] == ["config.yaml"]
    assert APP["version"] == __version__
    words = yaml.safe_load((ROOT / "translations/en.yaml").read_text())
    assert (words["configuration"].keys(), words["network"].keys()) == (
        APP["schema"].keys(),
        APP["ports"].keys(),
    )
    assert f"{APP['ingress_port']}/tcp" not in APP["ports"]


async def test_it_explains_a_missing_broker_and_starts_once_there_is_one(supervisor, probe):
    broker, supervisor.broker = supervisor.broker, None
    await supervisor.start_app()
    await sidebar_shows(supervisor, "Mosquitto broker")
    assert await is_refused_directly(supervisor)
    await until(lambda: supervisor.options == {"watchdog": True, "ingress_panel": True}, "the options")
    await until(supervisor.heartbeat.exists, "the health check to pass")

    supervisor.broker = broker
    await probe.online("console")
    await sidebar_shows(supervisor, "main.js")
    assert await is_refused_directly(supervisor)
    assert yaml.safe_load(supervisor.file.read_text()) is None
    assert supervisor.token not in supervisor.log.read_text()

    supervisor.options["ingress_panel"] = False
    await supervisor.stop_app()
    start = probe.mark()
    await supervisor.start_app()
    await probe.online("console", since=start)
    assert supervisor.options["ingress_panel"] is False


async def test_it_takes_a_broker_from_its_options_and_waits_for_a_broken_file(supervisor, probe):
    broker, supervisor.broker = supervisor.broker, None
    supervisor.file.write_text("alarm:\n  <b>modez: {}\n")
    await supervisor.start_app(mqtt_host="127.0.0.1", mqtt_port=broker.port)
    await sidebar_shows(supervisor, "line 2: alarm.&lt;b&gt;modez")
    supervisor.file.write_text("alarm:\n")
    await probe.wait_for("wavewarden/alarm/state", "disarmed")


async def test_a_backup_taken_while_armed_restores_the_armed_panel(supervisor, probe, tmp_path):
    supervisor.file.write_text("alarm: {modes: {away: {exit_delay: 0}}}\n")
    add_ann = ("user", "add", "ann", "--code-stdin", "--config", supervisor.file)
    assert not wavewarden(
        *add_ann, stdin="0123\n", env={"WAVEWARDEN_DATA_DIR": str(supervisor.data)}
    ).returncode
    await supervisor.start_app()
    await probe.online("alarm-router")
    await probe.publish("wavewarden/alarm/command", {"action": "ARM_AWAY", "code": "0123"})
    await probe.wait_for("wavewarden/alarm/state", "armed_away")
    await supervisor.back_up(backup := tmp_path / "backup")
    assert not (supervisor.data / "snapshot").exists()
    for database in (backup / "alarm").glob("*.sqlite"):
        database.write_bytes(database.read_bytes()[:100])  # packed in the middle of a write
    await probe.publish("wavewarden/alarm/command", {"action": "DISARM", "code": "0123"})
    await probe.wait_for("wavewarden/alarm/event", {"event_type": "disarmed"})
    await supervisor.stop_app()

    supervisor.restore(backup)
    start = probe.mark()
    await supervisor.start_app()
    detail = await probe.wait_for("wavewarden/alarm/detail", {"state": "armed_away"}, since=start)
    assert detail["user"] == "ann"


def test_a_snapshot_that_a_power_cut_left_behind_undoes_nothing(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "alarm.sqlite", isolation_level=None)) as database:
        database.execute("create table state as select 'disarmed' as word")
        take_snapshot(tmp_path)
        database.execute("update state set word = 'armed'")
    adopt_restored_snapshot(tmp_path)
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("select word from state").fetchall() == [("armed",)]

"""Backing up, restoring, and moving to another machine."""

import asyncio
import io
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.background import in_background
from tests.support.house import wavewarden, wavewarden_process
from wavewarden.backup import restore as restoring
from wavewarden.backup.archive import stored_files, write_backup
from wavewarden.backup.placing import OFFERED, is_offered
from wavewarden.config.loader import load_config
from wavewarden.errors import WavewardenError
from wavewarden.launch import Launcher

STORED = Path(__file__).with_name("version-1")
STATE, COMMAND = "wavewarden/alarm/state", "wavewarden/alarm/command"
DOOR = {"front": {"topic": "zigbee2mqtt/front", "kind": "door"}}
ALARM = {"modes": {"away": {"exit_delay": 0}}}


@pytest.fixture
def nothing_runs(monkeypatch):
    monkeypatch.setattr(restoring, "_NOTICE_SECONDS", 0)


def packed(config):
    write_backup(config, backup := io.BytesIO())
    backup.seek(0)
    return backup


def users(file):
    return wavewarden("user", "list", "--config", file).stdout


def test_all_moves_to_a_new_machine_by_one_command_each(tmp_path):
    old, new = shutil.copytree(STORED, tmp_path / "old"), tmp_path / "new"
    new.mkdir()
    assert wavewarden_process("backup", tmp_path / "b.zip", cwd=old).returncode == 0
    done = wavewarden_process("restore", tmp_path / "b.zip", cwd=new)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "b.zip").stat().st_mode & 0o777 == 0o600
    for file in (old / "wavewarden.yaml", old / "models/tag-default.json", *stored_files(old / "data")):
        if file.name not in ("mode", "alarm.sqlite", "history.sqlite"):
            assert (new / file.relative_to(old)).read_bytes() == file.read_bytes()
    incidents = [wavewarden("incidents", "--json", cwd=folder).stdout.count("\n") for folder in (old, new)]
    assert incidents == [2, 2]
    assert (new / "data/walks/history.sqlite").stat().st_size > 8192


async def test_a_backup_made_during_an_alarm_sounds_no_siren(house, probe, tmp_path, nothing_runs):
    backup = packed(load_config(shutil.copytree(STORED, tmp_path / "old") / "wavewarden.yaml"))
    house.configure()
    restoring.restore(house.file, backup)
    assert load_config(house.file).mqtt.port == house.port  # this machine's broker stays
    async with in_background(Launcher(house.file, ["alarm-router"]).run()):
        await probe.wait_for(STATE, "disarmed")
        assert await probe.wait_for("wavewarden/alarm/siren") == "OFF"


async def test_running_services_take_a_backup_over_unless_armed(house, probe):
    async def command(action, code, state):
        mark = probe.mark()
        await probe.publish(COMMAND, {"action": action, "code": code})
        await probe.wait_for(STATE, state, since=mark)

    house.configure(sensors=DOOR, alarm=ALARM)
    house.add_user("ann", "0123")
    backup = packed(load_config(house.file)).read()
    house.command("user", "remove", "ann")
    house.add_user("bob", "4567")
    house.configure(alarm=ALARM)
    async with in_background(Launcher(house.file).run()):
        await probe.online("alarm-router")
        await command("ARM_AWAY", "4567", "armed_away")
        with pytest.raises(WavewardenError, match="disarm it"):
            await asyncio.to_thread(restoring.restore, house.file, io.BytesIO(backup))
        await command("DISARM", "4567", "disarmed")
        assert "bob" in users(house.file)
        mark = probe.mark()
        await asyncio.to_thread(restoring.restore, house.file, io.BytesIO(backup))
        await probe.wait_for("wavewarden/alarm/sources", lambda it: len(it["sources"]) == 1, since=mark)
        await probe.online("alarm-router", since=probe.mark())
        await command("ARM_AWAY", "0123", "armed_away")
    assert "bob" in (house.folder / "data/before-restore/alarm/users.json").read_text()


def test_a_restore_that_a_power_cut_interrupted_is_finished_at_the_next_start(house, monkeypatch):
    house.configure(alarm={})
    house.add_user("ann")
    backup = packed(load_config(house.file))
    house.command("user", "remove", "ann")
    monkeypatch.setattr(restoring, "_hand_over", lambda _, data_dir: restoring.take_offer(data_dir))
    restoring.restore(house.file, backup)
    Launcher(house.file)
    assert "ann" in users(house.file)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2], "not a whole backup"),
        (lambda _: b"sensors: {}", "not a whole backup"),
        (lambda data: changed(data, "backup.json", '{"version": 2}'), "newer release"),
        (lambda data: changed(data, "wavewarden.yaml", "alarm: {pots: 1}"), "alarm.pots"),
    ],
)
def test_a_bad_backup_changes_nothing(house, nothing_runs, spoil, cause):
    config = house.configure(alarm={})
    house.add_user("ann")
    with pytest.raises(WavewardenError, match=cause):
        restoring.restore(house.file, io.BytesIO(spoil(packed(config).read())))
    assert load_config(house.file) == config
    assert "ann" in users(house.file)


def test_a_backup_writes_nothing_but_its_own_kinds_of_file(house, nothing_runs):
    data = packed(house.configure(alarm={})).read()
    for name in ("../outside.json", "models/.profile", "models/unnamed.json", "data/options.json"):
        data = changed(data, name, "{}")
    restoring.restore(house.file, io.BytesIO(data))
    written = {file.name for file in (*house.folder.rglob("*"), *house.folder.parent.glob("*"))}
    assert written.isdisjoint(["outside.json", ".profile", "unnamed.json", "options.json"])


def test_a_backup_fails_rather_than_leave_out_a_folder_that_it_cannot_read(house, monkeypatch):
    config, scandir = house.configure(alarm={}), os.scandir
    house.add_user("ann")

    def refusing(path):  # since permissions do not stop root
        if str(path).endswith("alarm"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(WavewardenError, match="alarm: Permission denied"):
        packed(config)


def test_a_backup_does_not_replace_the_settings_when_they_are_named_in_its_place(house):
    config = house.configure(alarm={})
    assert "is not a backup" in house.command("backup", house.file).stderr
    assert load_config(house.file) == config
    assert [house.command("backup", house.folder / "b.zip").returncode for _ in range(2)] == [0, 0]


def test_an_interrupted_restore_is_not_taken_later_and_blocks_no_other(house, monkeypatch, nothing_runs):
    config = house.configure(alarm={})
    with monkeypatch.context() as killed:
        killed.setattr(restoring, "_hand_over", lambda *_: None)
        restoring.restore(house.file, packed(config))
    assert is_offered(config.data_dir)
    os.utime(config.data_dir / OFFERED, (0, 0))
    assert not is_offered(config.data_dir)
    restoring.restore(house.file, packed(config))
    assert not (config.data_dir / OFFERED).exists()


def test_a_restore_that_the_services_take_and_cannot_finish_is_not_called_done(house, monkeypatch):
    config, hand_over = house.configure(alarm={}), restoring._hand_over
    monkeypatch.setattr(restoring, "_PLACING_SECONDS", 0)
    monkeypatch.setattr(restoring, "_hand_over", lambda *it: restoring.take_offer(it[1]) and hand_over(*it))
    with pytest.raises(WavewardenError, match="could not put the backup in place"):
        restoring.restore(house.file, packed(config))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_restore_with_sudo_leaves_the_files_to_the_account_of_the_services(tmp_path, nothing_runs):
    backup = packed(load_config(shutil.copytree(STORED, tmp_path / "old") / "wavewarden.yaml"))
    (new := tmp_path / "new").mkdir()
    os.chown(new, 1234, 1234)
    restoring.restore(new / "wavewarden.yaml", backup)
    assert {file.stat().st_uid for file in new.rglob("*")} == {1234}


def test_a_linked_configuration_stays_a_link(house, nothing_runs):
    backup = packed(house.configure(sensors=DOOR, alarm={}))
    house.configure(alarm={})
    (link := house.folder / "etc/wavewarden.yaml").parent.mkdir()
    link.symlink_to(house.file)
    restoring.restore(link, backup)
    assert link.is_symlink()
    assert list(load_config(link).sensors) == ["front"]


def changed(data, name, text):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(output := io.BytesIO(), "w") as new:
        for key, content in ({it: old.read(it) for it in old.namelist()} | {name: text}).items():
            new.writestr(key, content)
    return output.getvalue()

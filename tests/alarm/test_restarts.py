"""A router that is killed, or whose disk fails it, never comes back weaker in silence."""

import os
import resource
import signal
import time

import pytest

from tests.support.house import wavewarden_process
from tests.support.remote import DETAIL, SENSORS, SIREN, STATE, alarm
from tests.support.waiting import until
from wavewarden.alarm_router.storage.paths import database_file, mode_file, users_file
from wavewarden.config.loader import load_config


def remaining(detail):
    return detail["delay_ends"] and detail["delay_ends"] - time.time()


@pytest.mark.parametrize("wiped", [False, True])
async def test_every_state_and_its_delay_return_after_kill_9(mosquitto, remote, probe, wiped):
    """Field reports 27 and 29."""
    remote.house.configure(**alarm(exit_delay=100, entry_delay=200, siren_time=300))
    for name in ("front_door", "window"):
        await remote.close(name, retain=True)
    await remote.start()
    steps = [
        ("disarmed", remote.catch_up),
        ("arming", lambda: remote.do("ARM_AWAY")),
        ("armed_away", lambda: remote.do("ARM_AWAY", skip_delay=True, bypass=["pir"])),
        ("pending", lambda: remote.open(retain=True)),
        ("triggered", lambda: remote.open("window", retain=True)),
        ("disarmed", lambda: remote.do("DISARM")),
    ]
    for state, step in steps:
        await step()
        await remote.catch_up()
        before = probe.last(DETAIL)
        left, began = remaining(before), time.monotonic()
        await remote.kill()
        if wiped:
            mosquitto.restart()
        mark = await remote.start()
        await remote.catch_up()
        after = await probe.wait_for(DETAIL, since=mark)
        await probe.wait_for(STATE, since=mark)
        assert set(probe.values(STATE, mark)) == {state}
        assert probe.last(SIREN) == ("ON" if state == "triggered" else "OFF")
        for field in ("mode", "user", "cause", "incident", "bypassed", "open_sensors"):
            assert after[field] == before[field]
        if left:
            assert left - (time.monotonic() - began) <= remaining(after) <= left + 1.5


async def test_a_delay_does_not_start_over(remote, probe):
    remote.house.configure(**alarm(exit_delay=100))
    await remote.start()
    await remote.do("ARM_AWAY")
    await until(lambda: remaining(probe.last(DETAIL)) < 96)
    await remote.kill()
    assert remaining(await probe.wait_for(DETAIL, since=await remote.start())) < 98.5


async def test_a_restart_triggers_only_for_a_door_that_opened_meanwhile(mosquitto, remote, probe):
    """Field report 29."""
    remote.house.configure(**alarm(exit_delay=100))
    await remote.start()
    await remote.close(retain=True, qos=0)
    await remote.do("ARM_AWAY")
    await remote.kill()
    await remote.motion(retain=True)  # the resident, on the way out
    await remote.start()
    await remote.do("ARM_AWAY", skip_delay=True)
    await remote.kill()
    await remote.start()
    await remote.motion()  # repeated with a battery report
    await remote.catch_up()
    assert remote.state == "armed_away"
    await remote.kill()
    await remote.open(retain=True, qos=0)
    await remote.start()
    assert "front_door was found open" in (await remote.event("triggered"))["detail"]


@pytest.mark.parametrize(
    "kind", [{}, {"format": "value", "value_path": "contact", "active": False, "inactive": True}]
)
async def test_a_retained_report_is_told_from_a_new_one_with_the_same_bytes(mosquitto, remote, probe, kind):
    """One sensor has stopped retaining, so its old "open" stays on the broker. The other still retains."""
    sensors = {name: SENSORS[name] | kind for name in ("front_door", "window")}
    config = remote.house.configure(**alarm() | {"sensors": sensors})

    await remote.open("window", retain=True)
    await remote.open(retain=True)
    async with remote.router(config):
        await probe.publish("zigbee2mqtt/window", {"contact": False, "battery": 80}, retain=True)
        await remote.close("window")
        await remote.close(retain=True)
        await remote.do("ARM_AWAY")
    await remote.open(retain=True, qos=0)  # which no session keeps
    async with remote.router(config):
        assert probe.last(DETAIL)["open_sensors"] == ["sensor:front_door"]
        assert "front_door was found open" in (await remote.event("triggered"))["detail"]


async def test_the_lockout_survives_a_restart(remote):
    remote.house.configure(**alarm())
    await remote.start()
    for _ in range(5):
        await remote.send("DISARM", "9999")
    await remote.kill()
    await remote.start()
    assert "too many wrong codes" in (await remote.send("ARM_AWAY"))["detail"]


async def test_a_second_router_on_the_same_data_refuses_to_start(remote):
    remote.house.configure(**alarm())
    await remote.start()
    await remote.do("ARM_AWAY")
    second = wavewarden_process("run", "alarm-router", "--config", remote.house.file, timeout=60)
    assert (second.returncode, "another alarm-router" in second.stderr) == (1, True)
    await remote.do("DISARM")


def scramble(path):
    path.write_bytes(bytes(byte ^ 0x5A for byte in path.read_bytes()))


def scramble_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\x5a" * (len(data) - 4096))


@pytest.mark.parametrize(
    ("damage", "also_mode", "state"),
    [
        (scramble, False, "armed_away"),
        (scramble_pages, False, "armed_away"),
        (os.remove, False, "armed_away"),
        (scramble, True, "armed_home"),
    ],
)
async def test_a_damaged_database_is_loud_and_the_panel_is_still_armed(
    remote, probe, damage, also_mode, state
):
    config = remote.house.configure(**alarm())
    async with remote.router(config):
        await remote.do("ARM_AWAY")
    damage(database_file(config.data_dir))
    if also_mode:
        damage(mode_file(config.data_dir))
    mark = probe.mark()
    async with remote.router(config):
        assert state in (await remote.event("storage_failed"))["detail"]
        assert set(probe.values(STATE, mark)) == {state}
        await remote.open("window")
        await remote.event("triggered")
        await remote.do("DISARM")
        await remote.hurry(remote.event("trouble_cleared", sources=["storage"]))


async def test_a_damaged_log_does_not_bring_back_an_older_disarmed_panel(remote, probe):
    data = remote.house.configure(**alarm()).data_dir
    await remote.start()
    await remote.kill(signal.SIGTERM)
    await remote.start()
    await remote.do("ARM_AWAY")
    await remote.kill()
    scramble(database_file(data).with_suffix(".sqlite-wal"))
    mark = await remote.start()
    await remote.event("storage_failed")
    assert set(probe.values(STATE, mark)) == {"armed_away"}


async def test_a_damaged_list_of_users_is_loud_and_the_known_codes_still_work(remote):
    data = remote.house.configure(**alarm()).data_dir
    async with remote.router(load_config(remote.house.file)):
        await remote.do("ARM_AWAY")
        scramble(users_file(data))
        assert (
            "add the users again" in (await remote.hurry(remote.event("trouble", source="users")))["detail"]
        )
        await remote.do("DISARM")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
async def test_a_full_disk_is_loud_refuses_arming_and_stops_no_alarm(remote, probe):
    def disk(*, full):
        resource.prlimit(remote.process.pid, resource.RLIMIT_FSIZE, (0 if full else -1, -1))

    remote.house.configure(**alarm())
    await remote.start()
    disk(full=True)
    assert (await remote.send("ARM_AWAY"))["status"] == "refused"
    await remote.event("storage_failed")
    assert (set(probe.values(STATE)), remote.events("armed")) == ({"disarmed"}, [])

    disk(full=False)
    await remote.event("trouble_cleared", sources=["storage"])
    await remote.close()
    await remote.do("ARM_AWAY")
    disk(full=True)
    mark = probe.mark()
    await remote.open()
    await remote.event("triggered")
    await remote.event("storage_failed", mark)
    await remote.do("DISARM")

    disk(full=False)
    await remote.event("trouble_cleared", mark, sources=["storage"])
    await remote.kill()
    assert await probe.wait_for(STATE, since=await remote.start()) == "disarmed"
    assert "front_door opened" in remote.house.command("incidents").stdout


async def test_a_router_that_starts_on_a_full_disk_is_still_armed(remote, probe):
    remote.house.configure(**alarm())
    await remote.start()
    await remote.do("ARM_AWAY")
    await remote.kill()
    mark = await remote.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    await remote.event("storage_failed")
    assert set(probe.values(STATE, mark)) == {"armed_away"}
    await remote.open()
    await remote.event("triggered")

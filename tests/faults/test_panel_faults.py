"""The panel guards as best it can, and tells of every way in which protection was lost."""

import asyncio
import ctypes
import os
import shutil
from contextlib import asynccontextmanager, suppress

import pytest

from tests.support.house import running
from tests.support.remote import DETAIL, SIREN, STATE
from tests.support.waiting import until
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.alarm_router.storage.restore import forget_live_state
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.runtime.supervisor import Supervisor
from wavewarden_schemas.messages.service import Problem

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1  # from Linux's headers


def second_router(home, tmp_path, *, copied=False):
    if copied:
        shutil.copytree(home.config.data_dir, tmp_path / "other")
    return AlarmRouter(home.config.model_copy(update={"data_dir": tmp_path / "other"}), clock=home.clock)


def stands_back(router):
    return any("stands back" in problem for problem in router.health.problems)


async def test_a_second_router_stands_back_and_both_say_so(home, server, tmp_path):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    mark = home.probe.mark()
    async with running(second_router(home, tmp_path)) as newcomer:
        await home.trouble("router", "second_router")
        await home.wait(40)
        assert stands_back(newcomer)
        assert stands_back(home.router)
        await home.restart()
        await home.zigbee.sense("window", contact=False)
        await until(lambda: home.zigbee.sounds("heiman"))
        await until(lambda: server.said("phone", "this second one stands back"))
    assert set(home.probe.values(STATE, mark)) == {"armed_away", "triggered"}
    assert len(home.remote.events("triggered")) == 1
    await home.soon(lambda: "router" not in home.troubles)


async def test_an_old_machine_that_boots_armed_raises_no_alarm_in_a_disarmed_house(home, server, tmp_path):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    await home.stop()
    old = second_router(home, tmp_path, copied=True)
    await home.start()
    await home.remote.do("DISARM")
    mark = home.probe.mark()
    async with running(old):
        await until(lambda: stands_back(old))
        await home.zigbee.sense("window", contact=False)
        await home.wait(5)
        assert (home.probe.values(STATE, mark), home.zigbee.orders) == ([], [])
        assert "ALARM" not in server.titles("phone")


async def test_only_the_first_router_answers_commands_and_counts_wrong_codes(home, tmp_path):
    await home.set_up()
    async with running(second_router(home, tmp_path, copied=True)) as newcomer:
        await until(lambda: stands_back(newcomer))
        mark = home.probe.mark()
        await home.remote.send("DISARM", "9999")
        await home.remote.do("ARM_AWAY")
        await home.remote.do("PANIC", None)
        await until(lambda: newcomer.health.totals["commands_refused"] >= 3)
        answers = [it["status"] for it in home.probe.values("wavewarden/alarm/response", mark)]
        assert answers == ["refused", "done", "done"]
        assert len(home.remote.events("wrong_code", mark)) == 1
    store = AlarmStore(newcomer.config)
    state = store.load(0).state
    store.close()
    assert ({it.state for it in state.areas.values()}, state.lockout.wrong) == ({"disarmed"}, 0)


@pytest.mark.parametrize("armed", [False, True])
async def test_the_second_router_takes_over_only_a_disarmed_house(home, server, tmp_path, armed):
    await home.set_up()
    await home.remote.do("ARM_AWAY" if armed else "DISARM")
    async with running(second_router(home, tmp_path)) as newcomer:
        await until(lambda: stands_back(newcomer))
        await home.stop()
        mark = home.probe.mark()
        await home.clock.advance(40, step=1)
        if armed:
            await until(lambda: server.said("phone", "nothing guards"))
        else:
            await home.remote.catch_up()
        assert home.probe.values(STATE, mark) == ([] if armed else ["disarmed"])


async def test_a_broker_that_dies_in_the_entry_delay_gives_an_urgent_alarm(mosquitto, home, server):
    home.configure(away={"entry_delay": 20})
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    await home.zigbee.sense("front_door", contact=False)
    await home.remote.event("pending")
    mosquitto.kill()
    await until(lambda: home.router.health.problems)
    await home.clock.advance(55, step=1)
    await until(lambda: "ALARM (house)" in server.titles("phone"), lambda: server.titles("phone"))
    assert [it["type"] for it in server.taken["phone"] if "ALARM" in it["title"]] == ["failure"]


async def test_a_short_outage_of_the_broker_is_told_and_unverifies(mosquitto, home, server):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    mosquitto.restart()
    await until(lambda: server.said("phone", "cut off from its sensors"))
    await until(lambda: "sensor:window" in home.unverified)


async def test_a_power_cut_is_told_with_its_length_and_each_area_returns(home, server, monkeypatch):
    await home.set_up()
    await home.remote.do("ARM_AWAY", area="garage")
    await home.wait(130)
    with monkeypatch.context() as patch:
        patch.setattr(AlarmStore, "save_at_stop", lambda *_: None)
        await home.stop()
    home.clock.jump(600)
    await home.start()
    [told] = await until(lambda: server.said("phone", "power cut"))
    assert "for about 10 minutes" in told["message"]
    assert (home.state("house"), home.state("garage")) == ("disarmed", "armed_away")


async def test_a_door_removed_while_armed_is_told_once(home, server):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    home.configure(without=["window"])
    await home.restart()
    await until(lambda: server.said("phone", "removed sensor 'window'"))
    await home.restart()
    assert [it["reason"] for it in home.remote.events("trouble")].count("protection_changed") == 1


def obey_file_modes():
    """Take from the next program root's right to write anywhere."""
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE)


async def test_a_folder_that_cannot_be_written_is_guarded_from(home):
    await home.set_up()
    await home.remote.do("ARM_AWAY", bypass=["front_door"])
    await home.stop()
    paths = [*home.config.data_dir.rglob("*"), home.config.data_dir]
    try:
        for path in paths:
            path.chmod(0o500 if path.is_dir() else 0o400)
        await home.remote.start(preexec_fn=obey_file_modes)
        await home.remote.event("storage_failed")
        assert home.probe.last(DETAIL)["bypassed"] == ["sensor:front_door"]
        await home.zigbee.sense("window", contact=False)
        await home.probe.wait_for(SIREN, "ON")
        await home.remote.do("DISARM")
    finally:
        for path in paths:
            with suppress(FileNotFoundError):
                path.chmod(0o700)


async def test_a_suspect_source_is_remembered(home):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    for _ in range(2):
        await home.zigbee.sense("pir", occupancy=True)
        await home.zigbee.sense("pir", occupancy=False)
        await home.clock.advance(400, step=4)
    await home.restart()
    assert home.probe.last(DETAIL)["suspects"] == ["sensor:pir"]


async def test_a_vacuums_run_gets_no_fresh_time_from_a_restart(home):
    async def clean():
        await home.probe.publish("wavewarden/forwarded/vacuum.robot", {"state": "cleaning", "repeat": True})
        await home.wait(2)

    home.configure(movers={"robot": {"entity": "vacuum.robot", "max_minutes": 1}})
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    await clean()
    await home.wait(40)
    await home.restart()
    await clean()
    assert len(home.probe.last(DETAIL)["movers"]) == 1
    await home.wait(20)
    await home.zigbee.sense("pir", occupancy=True)
    await home.remote.event("triggered")


@asynccontextmanager
async def supervised(home):
    supervisor = Supervisor(lambda: AlarmRouter(home.config, clock=home.clock))
    mark, task = home.probe.mark(), asyncio.create_task(supervisor.run())
    try:
        await home.probe.online("alarm-router", since=mark)
        yield supervisor
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_a_reload_unverifies_nothing_and_repeats_no_trouble(home):
    await home.set_up()
    await home.stop()
    async with supervised(home) as supervisor:
        for name, state in home.zigbee.truth.items():
            await home.zigbee.report(name, **state)
        await home.zigbee.report("window", battery=2)
        await home.probe.publish("zigbee2mqtt/neo/availability", "offline")
        supervisor.set_settings_problem(Problem(subject="settings", code="invalid", cause="line 3 is wrong"))
        await home.soon(lambda: len(home.troubles) == 3, lambda: home.troubles)
        mark, troubles = home.probe.mark(), home.troubles
        home.configure(confirm_window=80)
        supervisor.reload(lambda: AlarmRouter(home.config, clock=home.clock))
        await home.probe.wait_for(DETAIL, since=mark)
        await home.wait(20)
        assert home.probe.values("wavewarden/alarm/event", mark) == []
        assert (home.unverified, home.troubles) == ([], troubles)


async def test_a_notification_in_flight_during_a_reload_is_sent_once(home, server):
    server.slow.add("phone")
    await home.set_up()
    await home.stop()
    async with supervised(home) as supervisor:
        await home.remote.do("PANIC", None, area="house")
        await home.remote.do("DISARM")
        await until(lambda: server.tried["phone"])
        mark = home.probe.mark()
        supervisor.reload(lambda: AlarmRouter(home.config, clock=home.clock))
        await home.probe.wait_for(DETAIL, since=mark)
        await home.wait(1)
        server.answer.set()
        await home.remote.do("PANIC", None, area="garage")
        await until(lambda: "ALARM (garage)" in server.titles("phone"))
        assert len(server.tried["phone"]) == 2


async def test_a_restored_panel_is_disarmed_with_nothing_to_send_and_nothing_verified(home, server):
    server.failing.add("phone")
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    await home.zigbee.sense("window", contact=False)
    await home.remote.event("triggered")
    await home.stop()
    forget_live_state(home.config.data_dir)
    store = AlarmStore(home.config)
    store.load(0)
    store.close()
    assert (store.notifications, store.sensors) == ({}, {})
    await home.start()
    assert (home.remote.state, home.troubles) == ("disarmed", {})
    [incident] = home.probe.last("wavewarden/alarm/incidents")["incidents"]
    assert incident["ended"]

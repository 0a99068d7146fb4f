"""A changed configuration file is applied while the services run."""

import asyncio
import json
import threading

import pytest

from tests.support.background import in_background
from tests.support.recorder import EVIDENCE, Recorder, evidence
from tests.support.waiting import until
from wavewarden.alarm_router.access.users import Hashing
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.errors import UsageError
from wavewarden.launch import Launcher
from wavewarden.runtime.supervisor import Supervisor

ROUTER = "wavewarden/service/alarm-router/main/status"
STATE, SOURCES = "wavewarden/alarm/state", "wavewarden/alarm/sources"
ALARM = {"modes": {"away": {"exit_delay": 0}}}
TAGS = {"keys": {"id": "c0:ff:ee:11:22:33"}}


def doors(*names):
    return {name: {"topic": f"zigbee2mqtt/{name}", "kind": "door"} for name in names}


async def watched(probe, *names, since=0):
    wanted = [f"sensor:{name}" for name in sorted(names)]
    await probe.wait_for(
        SOURCES,
        lambda it: [row["source"] for row in it["sources"] if row["kind"] == "door"] == wanted,
        since=since,
    )


async def problem(probe, clock, code, since=0):
    def codes(status):
        return [it["code"] for it in status["problem_details"] if it["subject"] == "settings"]

    async with clock.hurrying(step=0.02):
        return await probe.wait_for(ROUTER, lambda it: codes(it) == ([code] if code else []), since=since)


async def command(probe, action, state):
    mark = probe.mark()
    await probe.publish("wavewarden/alarm/command", {"action": action, "code": "0123"})
    await probe.wait_for(STATE, state, since=mark)


async def test_a_new_sensor_guards_with_no_restart_and_nothing_goes_offline(house, probe):
    house.configure(sensors=doors("front"), alarm=ALARM, tags=TAGS)
    house.add_user()
    async with in_background(Launcher(house.file).run()):
        await watched(probe, "front")
        await probe.wait_for("wavewarden/tag/keys/mold")
        house.configure(sensors=doors("front", "back"), alarm=ALARM, tags=TAGS)
        await watched(probe, "front", "back")
        await probe.publish("zigbee2mqtt/back", {"contact": True})
        await command(probe, "ARM_AWAY", "armed_away")
        await probe.publish("zigbee2mqtt/back", {"contact": False})
        await probe.wait_for(STATE, "pending")
        assert {it["state"] for it in probe.values("wavewarden/service/+/+/status")} == {"online"}
        assert len(probe.values("wavewarden/tag/keys/mold")) == 1  # its service was left alone


async def test_services_come_and_go_with_their_sections(house, probe):
    house.configure(alarm={})
    async with in_background(Launcher(house.file).run()):
        await probe.online("alarm-router")
        house.configure(alarm={}, tags=TAGS)
        await probe.online("mold-detector")
        house.configure(alarm={})
        await probe.wait_for("wavewarden/service/mold-detector/main/status", {"reason": "stopped"})
        await probe.wait_for("homeassistant/device/wavewarden_mold_detector/+/config", "")


async def test_a_change_waits_while_the_panel_is_armed(house, probe, clock):
    house.configure(sensors=doors("front", "back"), alarm=ALARM)
    house.add_user()
    async with in_background(Launcher(house.file, clock=clock).run()):
        await probe.online("alarm-router")
        await command(probe, "ARM_AWAY", "armed_away")
        house.configure(sensors=doors("front"), alarm=ALARM)
        await problem(probe, clock, "waiting")
        assert len(probe.last(SOURCES)["sources"]) == 2
        mark = probe.mark()
        await command(probe, "DISARM", "disarmed")
        await watched(probe, "front", since=mark)
        await problem(probe, clock, None, since=mark)


async def test_a_broken_file_keeps_the_old_settings(house, probe, clock):
    house.configure(sensors=doors("front"), alarm=ALARM)
    async with in_background(Launcher(house.file, clock=clock).run()):
        await watched(probe, "front")
        house.file.write_text(house.file.read_text().replace("kind: door", "kind: dor"))
        status = await problem(probe, clock, "invalid")
        assert "sensors.front.kind" in status["problems"][0]
        assert len(probe.last(SOURCES)["sources"]) == 1
        mark = probe.mark()
        house.configure(sensors=doors("front", "back"), alarm=ALARM, data_dir="elsewhere")
        await watched(probe, "front", "back")
        await problem(probe, clock, "restart_required", since=mark)
        assert not (house.folder / "elsewhere").exists()


@pytest.mark.parametrize("text", ["", "# nothing yet\n", 'data_dir: "~no-such-user/\\0"\nalarm: {}'])
async def test_a_blank_or_odd_file_does_not_stop_the_alarm(house, probe, clock, text):
    house.configure(sensors=doors("front"), alarm=ALARM)
    async with in_background(Launcher(house.file, clock=clock).run()):
        await watched(probe, "front")
        house.file.write_text(text)
        await problem(probe, clock, "invalid")
        assert {it["state"] for it in probe.values(ROUTER)} == {"online"}


@pytest.mark.parametrize("text", ["", "alarm: {pots: 1}", "alarm: ["])
async def test_a_start_with_a_broken_file_guards_on_the_last_good_settings(house, probe, clock, text):
    house.file.write_text(text)
    with pytest.raises(UsageError):
        Launcher(house.file)
    house.configure(sensors=doors("front"), alarm=ALARM)
    async with in_background(Launcher(house.file).run()):
        await until((copy := house.folder / ".wavewarden.yaml.last-good").exists)
    assert copy.stat().st_mode & 0o777 == 0o600
    house.file.write_text(text)
    mark = probe.mark()
    async with in_background(Launcher(house.file, clock=clock).run()):
        await watched(probe, "front", since=mark)
        await problem(probe, clock, "invalid", since=mark)
        house.configure(sensors=doors("back"), alarm=ALARM)
        await watched(probe, "back", since=mark)
        await until(lambda: copy.read_text() == house.file.read_text())


async def test_a_restart_does_not_apply_a_change_to_an_armed_panel(house, probe, clock):
    house.configure(sensors=doors("front", "back"), alarm=ALARM)
    house.add_user()
    async with in_background(Launcher(house.file).run()):
        await probe.online("alarm-router")
        await command(probe, "ARM_AWAY", "armed_away")
    house.configure(sensors=doors("front"), alarm=ALARM)
    mark = probe.mark()
    async with in_background(Launcher(house.file, clock=clock).run()):
        await watched(probe, "front", "back", since=mark)
        await problem(probe, clock, "waiting", since=mark)
        await command(probe, "DISARM", "disarmed")
        await watched(probe, "front", since=mark)


async def test_another_process_follows_when_the_router_s_own_has_removed_the_alarm_first(house, probe):
    house.configure(alarm={}, tags=TAGS)
    async with in_background(Launcher(house.file, ["mold-detector"]).run()):
        await probe.online("mold-detector")
        house.configure(tags={**TAGS, "cat": {"id": "tile:1"}})
        await probe.wait_for("wavewarden/tag/cat/state")


async def test_a_detector_follows_new_areas(house, probe):
    house.configure(sensors=doors("hall", "garage"), alarm={}, tags=TAGS)
    await probe.publish(STATE, "disarmed", retain=True)
    async with in_background(Launcher(house.file, ["mold-detector"]).run()):
        await probe.online("mold-detector")
        mark, areas = probe.mark(), {name: {"zones": [name]} for name in ("hall", "garage")}
        house.configure(sensors=doors("hall", "garage"), alarm={"areas": areas}, tags=TAGS)
        await probe.wait_for("wavewarden/tag/keys/mold", since=mark)


async def test_tags_and_the_walker_do_not_flap(house, probe):
    walks = {"supervision": {"carer": "sitter", "child": "keys"}}
    states = ("tag/keys/state", "tag/keys/receivers", "walker/state", "walker/learning", "walker/situation")

    def shown(state, since):
        return [{**it, "time": 0, "progress": 0} for it in probe.values(f"wavewarden/{state}", since)]

    house.configure(sensors=doors("front"), alarm=ALARM, tags=TAGS, walks=walks)
    async with in_background(Launcher(house.file).run()):
        for service in ("rssi-collector", "trajectory-identifier"):
            await probe.online(service)
        await probe.wait_for("wavewarden/walker/learning", {"learning": "collecting"})
        await probe.publish("zigbee2mqtt/front/availability", {"state": "online"}, retain=True)
        for contact in (True, False):
            await probe.publish("zigbee2mqtt/front", {"contact": contact})
        await probe.publish("wavewarden/receiver/hall/reading", {**TAGS["keys"], "rssi": -60})
        await probe.publish("wavewarden/position/sitter", {"room": "hall"})
        await probe.publish("wavewarden/request/learn_as", {"id": "1", "person": "ann"})
        await probe.wait_for("wavewarden/walker/learning", {"learn_as": "ann"})
        await probe.wait_for("wavewarden/walker/situation", {"apart": False})
        await probe.wait_for("wavewarden/tag/keys/receivers", {"working": 1})
        mark, before = probe.mark(), {state: shown(state, 0)[-1] for state in states}
        tags = {**TAGS, "cat": {"id": "tile:1"}}
        house.configure(sensors=doors("front", "back"), alarm=ALARM, tags=tags, walks=walks)
        for state in states:
            await probe.wait_for(f"wavewarden/{state}", since=mark)
        await probe.wait_for("wavewarden/tag/keys/tuple", since=probe.mark())
        assert before["walker/state"]["walking"]
        for state in states:
            assert all(it == before[state] for it in shown(state, mark)), (before[state], shown(state, mark))


async def test_no_message_is_lost_or_doubled_while_actors_take_over(house, probe):
    config, lives = house.configure(), []

    def new_actor():
        lives.append(Recorder(config))
        return lives[-1]

    def handled():
        return [it for actor in lives for it in actor.handled]

    supervisor = Supervisor(new_actor)
    async with in_background(supervisor.run()):
        await probe.online("alarm-router")
        for number in range(200):
            probe.client.publish(EVIDENCE, json.dumps(evidence(number)), qos=0)
            if number % 20 == 10:
                supervisor.reload(new_actor)
            await asyncio.sleep(0.001)
        await until(lambda: 199 in handled())
    assert handled() == list(range(200))
    assert len(lives) > 5
    assert [actor.reloaded for actor in lives] == [False] + [True] * (len(lives) - 1)


async def test_a_command_whose_code_is_being_hashed_outlasts_a_reload(house, probe, monkeypatch):
    config, hashing, may_finish = house.configure(alarm=ALARM), threading.Event(), threading.Event()
    house.add_user()
    hash_of = Hashing.of

    def slowly(self, code):
        hashing.set()
        may_finish.wait(30)
        return hash_of(self, code)

    monkeypatch.setattr(Hashing, "of", slowly)
    supervisor = Supervisor(lambda: AlarmRouter(config))
    async with in_background(supervisor.run()):
        await probe.wait_for(STATE, "disarmed")
        await probe.publish("wavewarden/alarm/command", {"action": "ARM_AWAY", "code": "0123"})
        await until(hashing.is_set)
        supervisor.reload(lambda: AlarmRouter(config))
        await probe.publish("round trip", "so that the reload has had its turn")
        may_finish.set()
        await probe.wait_for(STATE, "armed_away")

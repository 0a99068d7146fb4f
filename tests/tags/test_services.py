"""Both services through a broker, fed by simulated scanners."""

import asyncio
import json
from functools import partial
from types import SimpleNamespace

import bleak
import pytest

from tests.support.house import running, wavewarden_process
from tests.support.waiting import until
from tests.tags.feed import TUPLE, Feed
from tests.tags.flat import ADDRESS, KEYS, USUAL, enrolled, walk, write_csv
from wavewarden.mold_detector.actor import MoldDetector
from wavewarden.offline.tags.learn import save_models
from wavewarden.rssi_collector.actor import RssiCollector

STATE = "wavewarden/tag/keys/state"
EVIDENCE, NOTICE = "wavewarden/evidence/tag/keys", "wavewarden/service/+/notice"


@pytest.fixture
def learnt(house):
    save_models(house.folder / "keys.json", {"any name": enrolled()})
    return {"keys": {**KEYS, "model": "keys.json"}}


async def test_from_scanners_to_presence_room_and_away(house, probe, clock):
    """Field reports 22 and 26: a tag that falls silent is no evidence, and passers-by get no entities."""
    config = house.configure(tags={"keys": {**KEYS, "away_after": 5}})
    await probe.publish("espresense/devices/old/attic", {"id": ADDRESS, "rssi": -30}, retain=True)
    async with (
        running(RssiCollector(config, clock=clock)) as collector,
        running(MoldDetector(config, clock=clock)),
    ):
        await probe.online("rssi-collector")
        await probe.wait_for(STATE, {"present": None, "learning": "learning", "owner": "ann"})
        await probe.publish("espresense/devices/x/hall", "{broken")
        await probe.publish("espresense/devices/x/hall", {"mac": "c0ffee112233", "id": "x", "rssi": -60})
        await probe.publish("home/study/BTtoMQTT/C0FFEE112233", {"id": ADDRESS, "rssi": -80})
        await clock.advance(1.1)
        await probe.wait_for(TUPLE, {"levels": {"hall": -60, "study": -80}})
        await probe.wait_for(STATE, {"present": True, "room": "hall", "intruder": None})

        await probe.publish("home/study/LWT", "offline")
        await clock.advance(1.1)
        await probe.wait_for(NOTICE, {"event_type": "receiver_lost", "subject": "study"})
        await probe.wait_for(TUPLE, {"offline": ["study"]})

        async def away():
            await probe.publish("espresense/devices/y/hall", {"id": "5a5a5a5a5a5a", "rssi": -70})
            await clock.advance(0.5)
            return probe.last(STATE)["present"] is False

        await until(away)
        assert collector.health.totals["rejected"] == 1
    assert {evidence["active"] for evidence in probe.values(EVIDENCE)} == {None}
    ours = [seen for seen in probe.seen if seen.topic.startswith(("wavewarden", "homeassistant"))]
    assert not any(b"5a5a5a" in seen.payload + seen.topic.encode() for seen in ours)


async def test_a_file_is_played_and_each_instance_keeps_to_its_own_tags(house, probe, clock):
    write_csv(house.folder / "walk.csv", walk([("study", 20)]))
    config = house.configure(tags={"keys": KEYS, "cat": {"id": "tile:1"}}, scanners={"file": "walk.csv"})
    async with running(RssiCollector(config, frozenset({"keys"}), clock)), clock.hurrying():
        await probe.wait_for(TUPLE, {"room": "study"})
    assert not probe.values("wavewarden/tag/cat/#")


async def test_a_local_adapter_that_fails_is_reported_and_tried_again(house, probe, monkeypatch, clock):
    """The adapter is a stand-in: no test uses a radio."""
    faults = [bleak.exc.BleakError("adapter is off")]

    class Scanner:
        def __init__(self, hear, bluez):
            self.hear = hear
            assert bluez["adapter"] == "hci1"

        async def __aenter__(self):
            if faults:
                raise faults.pop()
            await probe.online("rssi-collector")
            for rssi in (127, -66):
                self.hear(SimpleNamespace(address=ADDRESS), SimpleNamespace(rssi=rssi, manufacturer_data={}))

        async def __aexit__(self, *_):
            pass

    monkeypatch.setattr(bleak, "BleakScanner", Scanner)
    config = house.configure(tags={"keys": KEYS}, scanners={"adapters": {"study": "hci1"}})
    async with running(RssiCollector(config, clock=clock)) as collector:
        await until(lambda: any("adapter is off" in it for it in collector.health.problems))
        async with clock.hurrying():
            await probe.wait_for(TUPLE, {"levels": {"study": -66}})
        assert not collector.health.problems


async def test_enrol_by_command_survive_a_restart_and_catch_a_thief(house, probe, clock, monkeypatch):
    config = house.configure(tags={"keys": KEYS})

    async def command(*words):
        return await asyncio.to_thread(house.command, "tag", *words)

    async with running(MoldDetector(config)) as detector:
        await probe.online("mold-detector")
        feed = Feed(probe, detector)
        await feed.live(USUAL)
    mark = probe.mark()
    async with running(MoldDetector(config, clock=clock)) as feed.detector:
        await probe.online("mold-detector", since=mark)
        assert "% done)" in (await command("status")).stdout
        assert "now judged" in (await command("stop", "keys")).stdout
        await probe.wait_for("wavewarden/tag/keys/mold", lambda mold: len(mold["cells"]) > 2)
        await feed.live([("lounge", 60), ("attic", 60)])
        evidence = await probe.wait_for(EVIDENCE, {"active": True})
        assert (evidence["origins"], evidence["zone"]) == (["tag:keys"], "attic")
        await probe.wait_for(STATE, {"intruder": True, "learning": "learnt"})
    mark = probe.mark()
    async with running(MoldDetector(config, clock=clock)) as feed.detector:
        await probe.online("mold-detector", since=mark)
        assert (await command("that-was-me", "keys")).returncode == 0
        mark = probe.mark()
        await feed.live([("lounge", 60), ("attic", 90)])
        await probe.wait_for(STATE, {"intruder": False, "room": "attic"}, since=mark)
        assert not any(it["active"] for it in probe.values(EVIDENCE, mark))
        assert (await command("stop", "kyes")).returncode == 2
        # Silence is never clear.
        mark = probe.mark()
        await clock.advance(12)
        await probe.wait_for(STATE, {"intruder": None, "present": None}, since=mark)
    monkeypatch.setattr("wavewarden.mold_detector.live_states._STATES_TIMEOUT_SECONDS", 0.3)
    assert "not running" in (await command("status")).stderr


async def test_an_armed_system_is_not_weakened(house, probe, learnt):
    config = house.configure(tags=learnt, armed_topic="alarmo/state")
    async with running(MoldDetector(config)) as detector:
        await probe.online("mold-detector")
        feed = Feed(probe, detector)
        assert "unknown" in (await feed.ask("keys", "start"))["detail"]
        await probe.publish("alarmo/state", "armed_night")
        await feed.live([("lounge", 60), ("attic", 60)])
        for action in ("start", "forget", "that_was_me"):
            assert "disarm it first" in (await feed.ask("keys", action))["detail"]
        await probe.wait_for(STATE, {"intruder": True, "learning": "learnt"})

        await probe.publish("alarmo/state", "disarmed")
        assert (await feed.ask("keys", "start"))["status"] == "done"
        await probe.wait_for(NOTICE, {"event_type": "tag_learning_changed"})
        await probe.publish("alarmo/state", "armed_away")
        await probe.wait_for(STATE, {"learning": "paused"})
        await feed.live([("attic", 300)])
        await feed.ask("keys", "stop")
        mark = probe.mark()
        await feed.live([("attic", 60)])
        await probe.wait_for(STATE, {"intruder": True}, since=mark)


async def test_what_is_added_to_a_configured_model_is_kept_until_that_model_changes(house, probe, learnt):
    config = house.configure(tags=learnt)

    async def cells(action=None):
        mark = probe.mark()
        async with running(MoldDetector(config)) as detector:
            await probe.online("mold-detector", since=mark)
            if action:
                await Feed(probe, detector).ask("keys", action)
        await probe.wait_for("wavewarden/service/mold-detector/+/status", {"state": "offline"}, since=mark)
        return len(probe.last("wavewarden/tag/keys/mold")["cells"])

    assert await cells() > 0
    assert (await cells("forget"), await cells()) == (0, 0)
    save_models(house.folder / "keys.json", {"keys": enrolled([("attic", 300)])})
    assert await cells() > 0


async def test_a_damaged_file_is_reported_and_left_alone(house, probe):
    config = house.configure(tags={"keys": KEYS})
    path = config.data_dir / "tags/keys.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"version": 9}))
    async with running(MoldDetector(config)) as detector:
        await probe.online("mold-detector")
        await Feed(probe, detector).live(USUAL)
        await probe.wait_for(STATE, {"learning": "stopped", "intruder": None, "present": True})
        assert "keys.json" in detector.health.problems[0]
    assert json.loads(path.read_text()) == {"version": 9}


async def test_a_request_that_cannot_be_saved_is_refused_and_changes_nothing(house, probe, learnt):
    config = house.configure(tags=learnt)
    async with running(MoldDetector(config)) as detector:
        await probe.online("mold-detector")
        feed = Feed(probe, detector)
        await feed.live([("lounge", 60), ("attic", 60)])
        (config.data_dir / "tags/keys.json").mkdir(parents=True)
        for action in ("start", "forget", "that_was_me"):
            mark, response = probe.mark(), await feed.ask("keys", action)
            assert (response["status"], "cannot write" in response["detail"]) == ("refused", True)
            await probe.wait_for(NOTICE, {"event_type": "tag_request_refused", "subject": "keys"}, since=mark)
        (config.data_dir / "tags/keys.json").rmdir()
        await feed.live([("attic", 30)])
        assert (probe.last(STATE)["intruder"], probe.last(STATE)["learning"]) == (True, "learnt")
        assert (await feed.ask("keys", "that_was_me"))["status"] == "done"
    assert "spell" in json.loads((config.data_dir / "tags/keys.json").read_text())


async def test_each_live_command_runs_as_a_process(house, probe, learnt):
    command = partial(asyncio.to_thread, wavewarden_process, "tag")
    async with running(MoldDetector(house.configure(tags=learnt))) as detector:
        await probe.online("mold-detector")
        await Feed(probe, detector).live([("lounge", 60), ("attic", 60)])
        for words in ("status", "that-was-me keys", "start keys", "stop keys", "forget keys"):
            done = await command(*words.split(), "--config", house.file)
            assert done.returncode == 0, done.stderr

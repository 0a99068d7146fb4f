"""All that release 0.1.0 stored opens whole. The files are its own output for the simulated flat."""

import json
import shutil
import socket
import sqlite3
from contextlib import AsyncExitStack, closing
from pathlib import Path

import pytest
import yaml

from tests.support.house import running
from wavewarden.mold_detector.store import read_models
from wavewarden.runtime.registry import SERVICES
from wavewarden.simulation.broker import free_port
from wavewarden.svm_detector.model import load_model as load_motion_model
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden.trajectory_identifier.model import load_model as load_walk_model

STORED = Path(__file__).with_name("version-1")
LOADERS = {"motion": load_motion_model, "tag": read_models, "walk": load_walk_model}


def holds(new, old):
    """Whether all of `old` is in `new`, which may have gained keys and a later version."""
    if isinstance(old, dict):
        return all(key == "version" or holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def rows(file, query):
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
        return database.execute(query).fetchall()


@pytest.fixture
def config(house):
    shutil.copytree(STORED, house.folder, dirs_exist_ok=True)
    sections, port = yaml.safe_load(house.file.read_text()), free_port(socket.SOCK_DGRAM)
    for link in sections["links"].values():
        link["source"] = f"udp://127.0.0.1:{port}"
    sections["alarm"]["notify"]["phone"]["url"] = f"json://127.0.0.1:{free_port()}/"
    return house.configure(**sections)


@pytest.mark.parametrize("file", sorted(STORED.glob("models/*.json")), ids=lambda file: file.stem)
def test_every_kind_of_model_opens_whole(file):
    model = LOADERS[file.stem.partition("-")[0]](file)
    assert holds(json.loads(model.model_dump_json(by_alias=True)), json.loads(file.read_text()))


def test_the_walks_history_opens_whole(config):
    stored = rows(STORED / "data/walks/history.sqlite", "SELECT time, sensor, person FROM events")
    lived, drawn = WalkHistory(config.data_dir / "walks").read()
    assert len(stored) > 100
    assert ([(it.time, it.sensor, it.person) for it in lived], drawn) == (stored, [])


def test_the_users_and_incidents_are_listed(house, config):
    assert {"ann", "bob"} <= set(house.command("user", "list").stdout.split())
    stored = rows(STORED / "data/alarm/alarm.sqlite", "SELECT json FROM incidents ORDER BY rowid DESC")
    listed = [json.loads(line) for line in house.command("incidents", "--json").stdout.splitlines()]
    assert len(listed) == 2
    assert holds(listed, [json.loads(text) for (text,) in stored])


async def test_the_panel_goes_on_where_it_was(config, probe, clock):
    async def disarm(code):
        await probe.publish("wavewarden/alarm/command", {"action": "DISARM", "code": code})

    async with running(SERVICES["alarm-router"].actor_class()(config, clock=clock)):
        detail = await probe.wait_for("wavewarden/alarm/detail", {"state": "triggered"})
        assert (detail["mode"], detail["bypassed"]) == ("away", ["sensor:bedroom_pir"])
        assert detail["cause"] == "front_door opened"
        sources = (await probe.wait_for("wavewarden/alarm/sources"))["sources"]
        assert [it["state"] for it in sources if it["source"] == "sensor:front_door"] == ["active"]
        await disarm("0123")
        await probe.wait_for("wavewarden/alarm/event", {"event_type": "refused", "reason": "locked_out"})
        await clock.advance(31, step=1)
        await disarm("4567")
        await probe.wait_for("wavewarden/alarm/event", {"event_type": "refused", "reason": "not_allowed"})
        await disarm("9999")  # the duress code
        await probe.wait_for("wavewarden/alarm/event", {"event_type": "disarmed", "user": "ann"})
    unsent = "SELECT key FROM letters"
    before = rows(STORED / "data/alarm/alarm.sqlite", unsent)
    assert len(before) == 3
    assert set(before) <= set(rows(config.data_dir / "alarm/alarm.sqlite", unsent))


async def test_the_detectors_find_all_that_they_learnt(config, probe):
    async with AsyncExitStack() as stack:
        actors = [
            await stack.enter_async_context(running(SERVICES[service].actor_class()(config)))
            for service in ("svm-detector", "mold-detector", "trajectory-identifier")
        ]
        await probe.wait_for("wavewarden/link/hall/tuning", {"sensitivity": 2})
        await probe.wait_for("wavewarden/tag/ann_keys/state", {"learning": "paused"})
        mold = await probe.wait_for("wavewarden/tag/ann_keys/mold")
        learning = await probe.wait_for("wavewarden/walker/learning", {"guest_mode": True})
        assert len(mold["receivers"]) == 6
        assert (learning["people"], learning["situations"]) == (["ann", "ben"], ["Watching TV"])
        assert [actor.health.problems for actor in actors] == [[], [], []]

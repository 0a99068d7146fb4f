"""The simulated home on a broker."""

import time
from contextlib import asynccontextmanager

from tests.support import walks as home
from tests.support.house import running
from wavewarden.storage.files import save
from wavewarden.timing import SYSTEM_CLOCK
from wavewarden.trajectory_identifier.actor import TrajectoryIdentifier
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden_schemas.messages.base import new_id

STATE, LEARNING = "wavewarden/walker/state", "wavewarden/walker/learning"
EVIDENCE = "wavewarden/evidence/walk/walker"
NOW = round(time.time())


def configure(house, walks=None, **sections):
    sensors = {
        name: {"topic": f"home/{name}", "format": "value", "kind": "motion", "zone": name}
        for name in home.PLACES
    }
    plan = {"sensors": {name: list(place) for name, place in home.PLACES.items()}}
    return house.configure(
        timezone="UTC", sensors=sensors, walks={"floor_plan": plan, **(walks or {})}, **sections
    )


def history(config):
    return WalkHistory(config.data_dir / "walks")


def install_model(config):
    save(config.data_dir / "walks/model.json", home.model(until=NOW))
    return config


@asynccontextmanager
async def service(config, probe, clock=SYSTEM_CLOCK):
    async with running(actor := TrajectoryIdentifier(config, clock=clock)):
        await probe.wait_for(actor.status_topic, {"state": "online", "run": actor.run_id})
        yield actor


async def walk(probe, route):
    """Set off each sensor once, and return the state after the last."""
    for sensor in dict.fromkeys(route):
        mark = probe.mark()
        for word in ("off", "on"):
            await probe.publish(f"home/{sensor}", word)
        state = await probe.wait_for(STATE, {"sensor": sensor}, since=mark)
    return state


async def ask(probe, what, **fields):
    await probe.publish(f"wavewarden/request/{what}", {"id": (asked := new_id()), **fields})
    return await probe.wait_for(
        f"wavewarden/response/{what}", lambda it: it["id"] == asked and it["status"] != "working", seconds=90
    )


async def panel(probe, state):
    await probe.publish("alarmo/state", state, retain=True)


async def tag(probe, name, **fields):
    state = {"tag": name, "time": time.time(), "learning": "learnt", "present": True, **fields}
    await probe.publish(f"wavewarden/tag/{name}/state", state)


def drawing(route):
    return [dict(zip("xy", home.PLACES[sensor], strict=True)) for sensor in route]

"""A whole installation in this process, which follows its file as the app does."""

import asyncio
from contextlib import asynccontextmanager, suppress

import aiohttp

from tests.support.waiting import until
from wavewarden.config.loader import load_config
from wavewarden.console.actor import Console
from wavewarden.console.request_filter import TOKEN_HEADER
from wavewarden.launch import Launcher
from wavewarden.simulation.broker import free_port

CODE = "0123"
SENSORS = {
    "front_door": {"topic": "zigbee2mqtt/front_door", "kind": "door", "zone": "hall"},
    "hall_motion": {"topic": "zigbee2mqtt/hall_motion", "kind": "motion", "zone": "hall"},
    "bay_window": {"topic": "zigbee2mqtt/bay_window", "kind": "window", "zone": "living_room"},
}


class Installation:
    """The settings' calls, as the page makes them."""

    def __init__(self, house, url, session):
        self.house, self.url, self.session = house, url, session

    @property
    def config(self):
        return load_config(self.house.file)

    def post(self, what, **options):
        return self.session.post(f"{self.url}api/settings/{what}", headers={TOKEN_HEADER: "none"}, **options)

    async def call(self, what, **body):
        async with self.post(what, json=body) as response:
            assert response.ok, await response.text()
            return await response.json()

    async def save(self, edits, code=CODE, version=None):
        """`edits` map a dotted path to its value."""
        version = version or (await self.call("read"))["version"]
        changes = [{"path": path.split("."), "value": value} for path, value in edits.items()]
        return await self.call("save", edits=changes, version=version, code=code)

    async def answers(self):
        with suppress(aiohttp.ClientConnectionError):
            return await self.call("read")


@asynccontextmanager
async def launched(house, probe, *, user=True, services=None, **sections):
    config = house.configure(console={"port": free_port()}, **sections)
    if user:
        house.add_user("Ann", CODE)
    task = asyncio.create_task(Launcher(house.file, services, console=Console).run())
    try:
        async with aiohttp.ClientSession() as session:
            installation = Installation(house, config.console.url, session)
            await until(installation.answers, "the console")
            if config.alarm:
                await probe.wait_for("wavewarden/alarm/state", "disarmed")
            yield installation
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def raise_alarm(probe):
    """Arm, open the window and disarm. Returns the incident's id."""
    await probe.publish("zigbee2mqtt/bay_window", {"contact": True})
    arm = {"action": "ARM_AWAY", "code": CODE, "skip_delay": True, "force": True}
    await probe.publish("wavewarden/alarm/command", arm)
    await probe.wait_for("wavewarden/alarm/state", "armed_away")
    await probe.publish("zigbee2mqtt/bay_window", {"contact": False})
    event = await probe.wait_for("wavewarden/alarm/event", {"event_type": "triggered"})
    await probe.publish("wavewarden/alarm/command", {"action": "DISARM", "code": CODE})
    await probe.wait_for("wavewarden/alarm/event", {"event_type": "disarmed"})
    return event["incident"]

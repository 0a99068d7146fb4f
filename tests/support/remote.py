"""A running router as its users see it: through the broker."""

import signal
from contextlib import asynccontextmanager

from tests.support.clock import DrivenClock
from tests.support.house import running
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.config.loader import load_config
from wavewarden.mqtt.session import connect
from wavewarden.sealing.caller import ask_router
from wavewarden_schemas.messages.base import new_id

STATE, EVENT, DETAIL = "wavewarden/alarm/state", "wavewarden/alarm/event", "wavewarden/alarm/detail"
COMMAND, SIREN = "wavewarden/alarm/command", "wavewarden/alarm/siren"
CODE = "0123"

SENSORS = {
    "front_door": {"topic": "zigbee2mqtt/front_door", "kind": "door", "zone": "hall"},
    "window": {"topic": "zigbee2mqtt/window", "kind": "window", "zone": "study"},
    "pir": {"topic": "zigbee2mqtt/pir", "kind": "motion", "zone": "study"},
}


def alarm(exit_delay=0, entry_delay=0, siren_time=180, **settings):
    """Sections for `house.configure`."""
    delays = {"exit_delay": exit_delay, "entry_delay": entry_delay, "siren_time": siren_time}
    return {"sensors": SENSORS, "alarm": {"modes": {"away": delays}, **settings}}


class Remote:
    def __init__(self, house, probe):
        self.house, self.probe = house, probe
        self.process, self.clock = None, DrivenClock()

    async def start(self, **options):
        """Start the router as a process, and return a mark from before it said anything."""
        mark = self.probe.mark()
        self.process = self.house.start("alarm-router", **options)
        await self.probe.online("alarm-router", since=mark)
        return mark

    @asynccontextmanager
    async def router(self, config):
        """Run the router in this process, which is quicker where it need not be killed."""
        mark = self.probe.mark()
        async with running(AlarmRouter(config, clock=self.clock)) as router:
            await self.probe.online("alarm-router", since=mark)
            await self.catch_up()
            yield router

    async def hurry(self, waiting):
        """Await something while time passes quickly for a router in this process."""
        async with self.clock.hurrying():
            return await waiting

    async def kill(self, how=signal.SIGKILL):
        mark = self.probe.mark()
        self.process.send_signal(how)
        self.process.wait()
        await self.probe.wait_for(
            "wavewarden/service/alarm-router/+/status", {"state": "offline"}, since=mark
        )

    async def send(self, action, code=CODE, **options):
        """Give a command, and return the router's answer."""
        command = {"id": new_id(), "action": action, "code": code, **options}
        await self.probe.publish(COMMAND, command)
        return await self.probe.wait_for("wavewarden/alarm/response", {"id": command["id"]})

    async def do(self, action, code=CODE, **options):
        answer = await self.send(action, code, **options)
        assert answer["status"] == "done", answer

    async def ask(self, request, data_dir=None):
        """Send a sealed request, from the router's machine or from one with another data folder."""
        config = load_config(self.house.file)
        async with connect(config.mqtt) as session:
            return await ask_router(session, data_dir or config.data_dir, request)

    async def catch_up(self):
        """Return once the router has dealt with all that was published before."""
        await self.do("STOP_WALK_TEST", None)

    async def open(self, name="front_door", **options):
        await self.probe.publish(f"zigbee2mqtt/{name}", {"contact": False}, **options)

    async def close(self, name="front_door", **options):
        await self.probe.publish(f"zigbee2mqtt/{name}", {"contact": True}, **options)

    async def motion(self, on=True, **options):
        await self.probe.publish("zigbee2mqtt/pir", {"occupancy": on}, **options)

    async def event(self, event_type, since=0, **fields):
        return await self.probe.wait_for(EVENT, {"event_type": event_type, **fields}, since=since)

    def events(self, event_type, since=0):
        return [event for event in self.probe.values(EVENT, since) if event["event_type"] == event_type]

    @property
    def state(self):
        return self.probe.last(STATE)

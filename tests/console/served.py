"""A running console, and stand-ins for the services whose words a test wants to choose."""

import json
import time
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
import numpy as np

from tests.support.clock import DrivenClock
from tests.support.house import running
from tests.support.waiting import until
from wavewarden.console.actor import Console
from wavewarden.console.request_filter import TOKEN_HEADER
from wavewarden.runtime.registry import SERVICES
from wavewarden.simulation.broker import free_port
from wavewarden_schemas.messages.csi import Window

PASSWORD = "correct horse battery"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
ROW = ("west", "middle", "east", "far")
"""Motion sensors that stand 3 m apart, in the one room of `PLAN`."""
SENSORS = {name: {"topic": f"zigbee2mqtt/{name}", "kind": "motion", "zone": "hall"} for name in ROW}
PLAN = {
    "rooms": {"hall": [[0, 0], [12, 0], [12, 4], [0, 4]]},
    "sensors": {name: [1.5 + 3 * index, 2] for index, name in enumerate(ROW)},
}


def links(*names):
    """Links for which no collector is started."""
    return {name: {"source": f"file:{name}.csv", "zone": name} for name in names}


def window(link, amplitudes=None, seconds=1.0):
    """A window of packets x tones, by default of noise."""
    amplitudes = np.random.default_rng(0).uniform(5, 15, (100, 56)) if amplitudes is None else amplitudes
    return Window(
        link=link,
        stream="a",
        sequence=0,
        time=time.time(),
        tones=amplitudes.shape[1],
        offsets=np.linspace(0, -seconds, len(amplitudes))[::-1].astype("<f4").tobytes(),
        amplitudes=amplitudes.astype("<f4").tobytes(),
    )


class Served:
    """The console as its page calls it."""

    def __init__(self, actor, session):
        self.actor, self.session, self.clock = actor, session, actor.clock
        self.config, self.url = actor.config, actor.config.console.url

    async def post(self, path, body=None, token="none", **headers):
        """The status, and the answer as JSON if it is that."""
        data = body if isinstance(body, bytes) else json.dumps(body or {})
        headers = {TOKEN_HEADER: token, **{name.replace("_", "-"): it for name, it in headers.items()}}
        async with self.session.post(f"{self.url}api/{path}", data=data, headers=headers) as response:
            return response.status, await (response.json() if response.ok else response.text())

    async def ask(self, what, body, token="none", late=0):
        return await self.post(f"ask/{what}?seen={self.clock.now() - late}", body, token)

    async def news(self, *trails):
        return (await self.post("news", {"trails": trails}))[1]


@asynccontextmanager
async def console(house, *services, banner=str, **sections):
    """The console and these real services, connected to the broker."""
    config = house.configure(**{**sections, "console": {"port": free_port(), **sections.get("console", {})}})
    async with AsyncExitStack() as stack:
        actors = [Console(config, clock=(clock := DrivenClock()), banner=banner)]
        actors += [SERVICES[service].actor_class()(config, clock=clock) for service in services]
        for actor in actors:  # the console first, so that it hears each first heartbeat
            await stack.enter_async_context(running(actor))
            await until(lambda it=actor: it.health.totals["published"], f"{actor.service} to connect")
        yield Served(actors[0], await stack.enter_async_context(aiohttp.ClientSession()))


def repeating(probe, messages, seconds=0.1):
    return probe.repeating({f"wavewarden/{topic}": it for topic, it in messages.items()}, seconds)


def heartbeat(service, *claims, state="online", **fields):
    status = {"service": service, "instance": "main", "state": state, "run": service, "claims": claims}
    return {f"service/{service}/main/status": status | fields}


async def retain(probe, messages):
    for topic, payload in messages.items():
        await probe.publish(f"wavewarden/{topic}", payload, retain=True)


def motion(link, moving=False, **fields):
    verdict = {"link": link, "time": time.time(), "motion": moving, "score": -1, "threshold": 0.2}
    return {f"link/{link}/motion": verdict | fields}

"""A whole house on real processes, with a simulated radio, door and tag, for faults to be done to."""

import asyncio
import json
import socket
import time
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import RawTestServer
from paho.mqtt.subscribeoptions import SubscribeOptions

from tests.support.cable import Cable
from tests.support.full_house import CODE, DOOR, LINKS, TAG, sections
from tests.support.probe import Probe, Seen
from tests.support.radio import Radio
from tests.support.stack import Stack
from tests.support.waiting import until
from wavewarden.simulation.broker import LOOPBACK, free_port
from wavewarden_schemas.messages.base import new_id
from wavewarden_schemas.names import Service

REPLICAS = [f"feature-service.{number}" for number in (1, 2, 3)]
SINGLES = [str(service) for service in Service if service is not Service.FEATURE_SERVICE]
PROCESSES = [*SINGLES, *REPLICAS]
ROUTER = "alarm-router"
AREAS = {"house": {"zones": LINKS}, "annexe": {"zones": ["kitchen"]}}

_STREAMS = ("/window", "/features", "/score", "/tuple")
_RECOVERY_SECONDS = 90


class Watch(Probe):
    """Hears all but itself. Of streams it keeps only the latest message."""

    def __init__(self, stack):
        super().__init__(stack.broker.port, login=stack.login("tester"))
        self.latest = {}
        self.client.on_message = self._hear

    def now(self, topic, since=0):
        """The latest value under the prefix, if it came after that monotonic time."""
        seen = self.latest.get(f"wavewarden/{topic}")
        return seen.value if seen and seen.time >= since else None

    def statuses(self, since=0):
        heard = [
            seen for topic, seen in self.latest.copy().items() if topic.startswith("wavewarden/service/")
        ]
        return [seen.value for seen in heard if seen.topic.endswith("/status") and seen.time >= since]

    def _hear(self, _client, _data, message):
        seen = Seen(message.topic, message.payload, bool(message.retain), time.monotonic())
        self.latest[seen.topic] = seen
        if not seen.topic.endswith(_STREAMS):
            self.seen.append(seen)

    def _subscribe(self, pattern):
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe(pattern, options=SubscribeOptions(qos=1, noLocal=True))


class Rig(Stack):
    def __init__(self, folder, seed=0):
        self.radio = Radio(free_port(socket.SOCK_DGRAM), len(LINKS), seed)
        self.notifications = []
        self.cables = {}
        self.door_open = False
        self.burglary = []
        self._phone = RawTestServer(self._notified, host=LOOPBACK, port=free_port())
        house = sections(self.radio.port)
        house["alarm"]["notify"] = {"phone": {"url": f"json://{LOOPBACK}:{self._phone.port}"}}
        house["alarm"]["areas"] = AREAS
        # As many users' brokers do, this one keeps what it has over a clean restart.
        kept = f"persistence true\npersistence_location {folder}/broker/\nautosave_interval 0"
        logged = "".join(f"\nlog_type {kind}" for kind in ("error", "warning", "notice", "subscribe"))
        super().__init__(folder, house, kept + logged)

    @asynccontextmanager
    async def running(self):
        async with AsyncExitStack() as parts:
            parts.enter_context(self)
            parts.enter_context(self.radio)
            await parts.enter_async_context(self._phone)
            self.watch = await parts.enter_async_context(Watch(self))
            self.command("user", "add", "ann", "--code-stdin", stdin=f"{CODE}\n")
            for name in PROCESSES:
                self.cables[name] = await Cable(self.broker.port).open()
                parts.push_async_callback(self.cables[name].close)
                self.launch(name)
            parts.callback(asyncio.create_task(self._play_devices()).cancel)
            await until(
                lambda: all(self.heartbeat(name).exists() for name in PROCESSES), "health", _RECOVERY_SECONDS
            )
            await self.recovered()
            yield self

    def launch(self, name):
        service = name.partition(".")[0]
        variables = self.variables(service) | {"WAVEWARDEN_MQTT__PORT": str(self.cables[name].port)}
        self.start(name, ["run", service], variables, volume=service)

    @property
    def troubles(self):
        detail = self.watch.now("alarm/detail") or {"troubles": [{"subject": ROUTER, "detail": "unheard"}]}
        return {trouble["subject"]: trouble["detail"] for trouble in detail["troubles"]}

    def online(self, since=0):
        return [status for status in self.watch.statuses(since) if status["state"] == "online"]

    async def recovered(self, processes=PROCESSES):
        """Wait until every process has spoken anew, every link is known to be quiet, and nothing is amiss."""
        since = time.monotonic()

        def amiss():
            verdicts = {link: self.watch.now(f"evidence/link/{link}", since) or {} for link in LINKS}
            speaking = [status["service"] for status in self.online(since)]
            return (
                {link: verdict for link, verdict in verdicts.items() if verdict.get("active") is not False}
                or self.troubles
                or (len(speaking) < len(processes) and f"only {speaking} to be heard")
            )

        await until(lambda: not amiss(), lambda: f"recovery from {amiss()}", _RECOVERY_SECONDS)

    async def ask(self, request, response, **fields):
        """Send a request once, and see it accepted."""
        mark, identity = self.watch.mark(), new_id()
        await self.watch.publish(f"wavewarden/{request}", {"id": identity, **fields})
        answer = await self.watch.wait_for(f"wavewarden/{response}", {"id": identity}, since=mark)
        assert answer["status"] == "done", answer

    async def order(self, action):
        await self.ask("alarm/command", "alarm/response", action=action, code=CODE)

    async def shows(self, topic, wanted):
        await until(lambda: self.watch.now(topic) == wanted, lambda: f"{wanted}, not {self.watch.now(topic)}")

    async def swing_door(self, *, opened):
        self.door_open = opened
        await self.watch.publish(DOOR, {"contact": not opened}, retain=True)

    async def walk_in(self, link):
        """Wi-Fi alone must raise the alarm, and name the link."""
        mark = self.watch.mark()
        self.radio.moving = {LINKS.index(link)}
        try:
            wanted = {"event_type": "triggered", "source": f"link:{link}"}
            await self.watch.wait_for("wavewarden/alarm/event", wanted, since=mark)
        finally:
            self.radio.moving = set()
        self.burglary = [seen for seen in self.watch.seen[mark:] if "/evidence/link/" in seen.topic]

    async def break_in(self, link):
        await self.walk_in(link)
        await self.swing_door(opened=True)
        await self.shows("alarm/siren", "ON")

    async def stand_down(self):
        await self.order("DISARM")
        await self.swing_door(opened=False)
        await self.shows("alarm/siren", "OFF")
        await self.recovered()

    async def _play_devices(self):
        while True:
            reports = {
                DOOR: {"contact": not self.door_open},
                "zigbee2mqtt/kitchen_pir": {"occupancy": False},
                "zigbee2mqtt/front_door/availability": {"state": "online"},
                f"espresense/devices/{TAG}/hall": {"id": TAG, "mac": TAG, "rssi": -60},
                f"espresense/devices/{TAG}/study": {"id": TAG, "mac": TAG, "rssi": -75},
            }
            for topic, report in reports.items():
                self.watch.client.publish(topic, json.dumps(report), retain=topic.startswith("zigbee2mqtt"))
            await asyncio.sleep(1)

    async def _notified(self, request):
        self.notifications.append(await request.text())
        return web.Response()

"""A house and a garage with Zigbee sensors and sirens, whose router runs here on a driven clock."""

from contextlib import AsyncExitStack

from tests.support.house import running
from tests.support.remote import DETAIL, SIREN
from tests.support.waiting import until
from tests.support.zigbee2mqtt import SIRENS, Zigbee2mqtt, flag
from wavewarden.alarm_router.actor import AlarmRouter

ZONES = {"front_door": "hall", "window": "study", "pir": "study", "garage_door": "garage"}
KINDS = {"front_door": "door", "window": "window", "pir": "motion", "garage_door": "door"}
AREAS = {"house": {"zones": ["hall", "study"]}, "garage": {"zones": ["garage"]}}
ALARMS = {"pending", "triggered", "confirmed"}


class DeviceHouse(AsyncExitStack):
    """Only the garage's door can be asked for its state. Each siren is named for its model."""

    def __init__(self, remote, server=None, base="zigbee2mqtt"):
        super().__init__()
        self.remote, self.server, self.probe, self.clock = remote, server, remote.probe, remote.clock
        self.zigbee = Zigbee2mqtt(self.probe, self.clock, base)
        self.configure()

    def configure(self, without=(), sensors=(), away=(), sections=(), **alarm):
        base, delays = self.zigbee.base, {"exit_delay": 0, "entry_delay": 0, "siren_time": 60, **dict(away)}
        own = {name: {"topic": f"{base}/{name}", "kind": KINDS[name], "zone": ZONES[name]} for name in KINDS}
        sirens = [{"device": f"{base}/heiman", "area": "house"}, {"device": f"{base}/neo", "area": "garage"}]
        usual = {
            "areas": AREAS,
            "sirens": sirens,
            "notify": self.server.recipient("phone") if self.server else {},
        }
        self.config = self.remote.house.configure(
            sensors={name: it for name, it in own.items() if name not in without} | dict(sensors),
            alarm={"modes": {"away": delays}, **usual, **alarm},
            **dict(sections),
        )

    async def set_up(self, *, heard=True):
        contact = [flag("contact")]
        sensors = {"front_door": contact, "window": contact, "garage_door": [flag("contact", 5)]}
        await self.zigbee.pair(**sensors, pir=[flag("occupancy")], **SIRENS)
        self.zigbee.truth = {name: {"contact": True} for name in sensors} | {"pir": {"occupancy": False}}
        await self.start()
        for name, state in list(self.zigbee.truth.items()) if heard else ():
            await self.zigbee.sense(name, **state)
        await self.remote.catch_up()

    async def start(self):
        mark = self.probe.mark()
        self.router = await self.enter_async_context(running(AlarmRouter(self.config, clock=self.clock)))
        await self.probe.wait_for(
            "wavewarden/service/alarm-router/main/status", {"state": "online"}, since=mark
        )
        await self.remote.catch_up()

    async def stop(self):
        await self.aclose()

    async def restart(self):
        await self.stop()
        await self.start()

    async def wait(self, seconds):
        await self.clock.advance(seconds, step=2)
        await self.remote.catch_up()

    async def soon(self, condition, what="it"):
        async with self.clock.hurrying(step=1):
            return await until(condition, what)

    async def trouble(self, subject, code):
        await self.soon(lambda: self.troubles.get(subject) == code, lambda: f"{code} in {self.troubles}")

    @property
    def troubles(self):
        return {it["subject"]: it["code"] for it in self.probe.last(DETAIL)["troubles"]}

    @property
    def unverified(self):
        return self.probe.last(DETAIL)["readiness"]["away"]["unverified"]

    @property
    def sounded(self):
        return "ON" in self.probe.values(SIREN)

    @property
    def alarms(self):
        return [event for kind in ALARMS for event in self.remote.events(kind)]

    def state(self, area):
        return self.probe.last(f"wavewarden/alarm/{area}/state")

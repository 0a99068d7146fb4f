"""csi-collector: reads each link's source, and publishes its windows and its health."""

import asyncio

from wavewarden.csi_collector.entities import devices
from wavewarden.csi_collector.link_health import LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter, by_source
from wavewarden.csi_collector.transports.table import read_source
from wavewarden.csi_collector.windower import StreamChange
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.timing import Throttle
from wavewarden_schemas.messages.csi import LinkHealth, Window
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH, WINDOW

_HEALTH_SECONDS = 1.0  # between checks of the links, small beside the silence that makes a problem


class CsiCollector(Actor):
    """Runs a transport and a packet router for each source, and a health monitor for each link."""

    service = Service.CSI_COLLECTOR

    def start(self) -> None:
        DiscoveryPublisher(self, devices(self.config))
        groups, now = by_source(self.assigned(self.config.links)), self.clock.now()
        self._routers = [PacketRouter(links, self._on_window, self._on_change) for links in groups]
        self._monitors = {name: LinkHealthMonitor(name, it, now) for it in self._routers for name in it.links}
        self._throttle = Throttle()
        self._connected = asyncio.Event()
        for router in self._routers:
            self.spawn(self._read(router))
            for name in router.sessions:  # the broker is the only memory that a collector has
                self.subscribe(LINK_HEALTH, self._on_own_health, link=name)
        self.every(_HEALTH_SECONDS, self._check)

    def connection_changed(self, up: bool) -> None:
        if up:
            self._connected.set()

    async def _read(self, router: PacketRouter) -> None:
        if not router.source.transport.live:  # it plays only once, so not before it can be heard
            await self._connected.wait()
        await read_source(router, self.clock)

    def _on_window(self, window: Window) -> None:
        self.publish(WINDOW, window.model_copy(update={"time": self.clock.wall()}), link=window.link)

    def _on_own_health(self, health: LinkHealth) -> None:
        if health.sensor and (monitor := self._monitors.get(health.link)) and monitor.sensor:
            monitor.sensor.remember(health.sensor)

    def _on_change(self, link: str, change: StreamChange) -> None:
        self.notice(change.event_type, link, str(change))

    def _check(self) -> None:
        now, packets = self.clock.now(), 0
        for monitor in self._monitors.values():
            health = monitor.check(now, self.clock.wall())
            link, packets = health.link, packets + health.packets
            if problem := health.problem_detail:  # a status speaks of many links, so name this one
                problem = problem.model_copy(update={"cause": f"{link}: {problem.cause}"[:2000]})
            self.health.set_problem(f"link {link}", problem)
            if self._throttle.due(link, now, monitor.fingerprint(health)):
                self.publish(LINK_HEALTH, health, link=link)
        dropped = sum(router.dropped for router in self._routers)
        for what, total in (("packets", packets), ("packets_rejected", dropped)):
            # A handover takes some packets back from the dropped, but a status's total must never fall.
            self.health.count(what, max(total - self.health.totals[what], 0))

"""csi-collector: reads each link's source, and publishes its windows and its health."""

import asyncio
import time

from wavewarden.csi_collector.entities import devices
from wavewarden.csi_collector.link_health import LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter, by_source
from wavewarden.csi_collector.sources import read_source
from wavewarden.csi_collector.windower import StreamChange
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.timing import Throttle
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH, WINDOW

_CHECK_SECONDS = 1.0


class CsiCollector(Actor):
    service = Service.CSI_COLLECTOR

    def start(self) -> None:
        DiscoveryPublisher(self, devices(self.config))
        groups = by_source(self.assigned(self.config.links))
        self._feeds = [PacketRouter(links, self._on_window, self._on_change) for links in groups]
        self._monitors = {
            name: LinkHealthMonitor(name, feed, time.monotonic())
            for feed in self._feeds
            for name in feed.links
        }
        self._pacer = Throttle()
        self._connected = asyncio.Event()
        for feed in self._feeds:
            self.spawn(self._read(feed))
        self.every(_CHECK_SECONDS, self._check)

    def connection_changed(self, up: bool) -> None:
        if up:
            self._connected.set()

    async def _read(self, feed: PacketRouter) -> None:
        if feed.source.kind == "file":  # it plays only once, so not before it can be heard
            await self._connected.wait()
        await read_source(feed)

    def _on_window(self, window: Window) -> None:
        self.publish(WINDOW, window.model_copy(update={"time": time.time()}), link=window.link)

    def _on_change(self, link: str, change: StreamChange) -> None:
        self.notice(change.event_type, link, str(change))

    def _check(self) -> None:
        now = time.monotonic()
        for name, monitor in self._monitors.items():
            health = monitor.check(now)
            self.health.set_problem(f"link {name}", health.problem and f"{name}: {health.problem}")
            if self._pacer.due(name, now, monitor.fingerprint(health)):
                self.publish(LINK_HEALTH, health, link=name)
        self._count("packets", sum(feed.packets for feed in self._feeds))
        self._count("packets_rejected", sum(feed.dropped for feed in self._feeds))

    def _count(self, what: str, total: int) -> None:
        """A handover takes some packets back from the dropped, but a status's total must never fall."""
        self.health.count(what, max(total - self.health.totals[what], 0))

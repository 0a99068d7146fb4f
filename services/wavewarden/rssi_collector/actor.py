"""rssi-collector's subscriptions and wiring."""

import asyncio
from functools import partial
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.mqtt.client import Incoming
from wavewarden.rssi_collector import sources
from wavewarden.rssi_collector.entities import devices
from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden.rssi_collector.scanners import Decoder, ScannerReport, receiver_name, subscriptions
from wavewarden.rssi_collector.tracker import TagTracker
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.tags import identity
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.messages.tags import TagReceivers
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.tags import TAG_RECEIVERS, TAG_TUPLE


class RssiCollector(Actor):
    """Collects BLE readings from scanners, adapters or a file, and publishes each tag's tuples."""

    service = Service.RSSI_COLLECTOR

    def start(self) -> None:
        scanners = self.config.scanners
        self._tags = self.assigned(self.config.tags)
        self._tracker = TagTracker(self._tags, scanners)
        self._offline: list[str] = []
        self._published: TagReceivers | None = None
        before = self.predecessor
        if before and before.config.scanners.model_copy(update={"rooms": scanners.rooms}) == scanners:
            self._tracker.take_over(before._tracker)
            self._offline = before._offline
        DiscoveryPublisher(self, devices(self.config))
        if not self._tags:
            return
        for pattern, decode in subscriptions(self.config).items():
            self.subscribe_raw(pattern, partial(self._on_message, decode), Delivery.STREAM)
        for name, adapter in scanners.adapters.items():
            self.spawn(sources.scan(self, receiver_name(name), adapter, self._offer))
        if scanners.file:
            self.spawn(self._play(scanners.file))
        self._await_second()

    def connection_changed(self, up: bool) -> None:
        if not up:  # what we miss meanwhile says nothing about tags or receivers
            self._tracker, self._offline = TagTracker(self._tags, self.config.scanners), []

    def _on_message(self, decode: Decoder, message: Incoming) -> None:
        if message.payload:
            report = decode(message.topic, message.payload)
            if not message.retained or report.health in ("online", "offline"):  # a replayed reading is old
                self._on_report(report)

    def _on_report(self, report: ScannerReport) -> None:
        if self._tracker.update(report, self.clock.now()):
            self.health.count("readings")

    def _offer(self, report: ScannerReport) -> None:
        """Queue a report from beside the inbox, as one from the broker would be."""

        def take() -> None:
            try:
                self._on_report(report)
            except ValueError as error:
                self.health.rejected(report.receiver, str(error))

        if not self.inbox.offer_stream(take):
            self.health.dropped()

    async def _play(self, path: Path) -> None:
        ids = {identity(it): identity(tag.id) for name, tag in self._tags.items() for it in (name, tag.id)}
        try:
            recording = await asyncio.to_thread(RssiFile, path, self.config.zone_info, ids)
        except WavewardenError as error:
            problem = Problem(subject="file", code="unreadable", cause=error.cause, fix=error.fix)
        else:
            await sources.play(recording, ids, self._offer, self.clock)
            ending = "has been played to its end" if recording.names else "names none of the configured tags"
            problem = Problem(subject="file", code="ended", cause=f"{path} {ending}")
        self.health.set_problem("file", problem)

    def _await_second(self) -> None:
        # A little past the second, so that a timer that is early does not close the same one twice.
        self.after(1.01 - self.clock.wall() % 1, self._close_second)

    def _close_second(self) -> None:
        now = self.clock.now()
        for sample in self._tracker.tuples(int(self.clock.wall()), now):
            self.publish(TAG_TUPLE, sample, tag=sample.tag)
        self._report_receivers(self._tracker.offline(now))
        self._await_second()

    def _report_receivers(self, offline: list[str]) -> None:
        receivers = self._tracker.registry.receivers
        if (
            summary := TagReceivers(working=len(receivers) - len(offline), offline=offline)
        ) == self._published:
            return
        self._published = summary
        for tag in self._tags:
            self.publish(TAG_RECEIVERS, summary, tag=tag)
        # Scanners that report only our tags fall silent whenever those leave, which is no news.
        lost = [name for name in offline if receivers[name].offline(self.clock.now())]
        for name in sorted(set(lost) ^ set(self._offline)):
            if name in lost:
                self.notice("receiver_lost", name, "the receiver is offline; tags are judged without it")
            else:
                self.notice("receiver_back", name, "the receiver is working again")
        self._offline = lost
        cause = f"receivers are offline: {', '.join(lost)}"[:500]
        problem = Problem(subject="receivers", code="offline", cause=cause) if lost else None
        self.health.set_problem("receivers", problem)

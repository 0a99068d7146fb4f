"""Each link's packets: as the running collector counts them, or else from the source itself."""

import asyncio
import time
from collections.abc import Iterator

from wavewarden.csi_collector.link_health import NO_CSI_SECONDS, LinkHealthMonitor
from wavewarden.csi_collector.packet import Drop
from wavewarden.csi_collector.packet_router import PacketRouter, by_source
from wavewarden.csi_collector.sensor_health import WEAK_SIGNAL
from wavewarden.csi_collector.transports.table import SOURCE_IN_USE, read_source
from wavewarden.feature_service.features import MIN_RATE
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.services import RESTART, ServicesCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import LinkHealth, WifiSensorStatus
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH
from wavewarden_schemas.topics.motion import MOTION

_STRAYS = (Drop.OTHER_SENDER, Drop.OTHER_NODE, Drop.OTHER_TRANSMITTER, Drop.OTHER_KEY)
_ATTACKS = (Drop.FORGED, Drop.REPLAYED, Drop.DELAYED)
_TOLERATED_LOSS = 0.1  # dropped packets for each good one; more point to the cable or the baud rate
_MEASURE_SECONDS = 0.5  # between readings, so that the last is recent when the doctor stops


class LinksCheck:
    """Checks that each link gets enough good packets."""

    def __init__(self, config: Config, snapshot: BrokerSnapshot, services: ServicesCheck) -> None:
        self._links, self._services = config.links, services
        self._collected, self._motion = snapshot.latest(LINK_HEALTH), snapshot.latest(MOTION)
        self._measured: dict[str, LinkHealth] = {}
        self._out_of_reach: set[str] = set()

    async def measure(self) -> None:
        """Read the sources that no collector holds, until cancelled."""
        held = self._services.claims(Service.CSI_COLLECTOR)
        free = [links for links in by_source(self._links) if held.isdisjoint(links)]
        self._out_of_reach = set(self._links).difference(held, *free)
        routers = [PacketRouter(links) for links in free]
        now = time.monotonic()
        monitors = {name: LinkHealthMonitor(name, it, now) for it in routers for name in it.links}
        async with asyncio.TaskGroup() as group:
            for router in routers:
                group.create_task(read_source(router))
            while monitors:
                await asyncio.sleep(_MEASURE_SECONDS)
                self._measured = {name: it.check(time.monotonic()) for name, it in monitors.items()}

    def results(self) -> Iterator[CheckResult]:
        collected, judged = map(self._services.claims, (Service.CSI_COLLECTOR, Service.SVM_DETECTOR))
        for name in self._links:
            if name in self._out_of_reach:
                yield note(f"link {name}", "a collector holds its source, and does not know it", RESTART)
                continue
            health = self._collected.get(link=name) if name in collected else self._measured.get(name)
            result = _judge(f"link {name}", health, collected=name in collected)
            motion = self._motion.get(link=name) if name in collected & judged else None
            if result.verdict != "fail" and motion and motion.problem:
                result = fail(result.subject, motion.problem, "see the log of svm-detector")
            yield result


def _judge(subject: str, health: LinkHealth | None, *, collected: bool) -> CheckResult:
    if problem := health.problem_detail if health else None:
        fix = problem.fix or "check the link's `source`"
        if problem.code == SOURCE_IN_USE and not collected:
            fix += ", unless that is a csi-collector that cannot reach the broker"
        return fail(subject, problem.cause, fix)
    if not (health and health.rate):
        return fail(subject, "no packets so far", f"listen for over {NO_CSI_SECONDS:g} s to learn the cause")
    causes = ", ".join(f"{count} {cause}" for cause, count in health.rejected.items() if count)
    figures = f"{health.rate:.0f} packets/s; {health.packets} good, rejected: {causes or 'none'}"
    lost = sum(count for cause, count in health.rejected.items() if cause not in _STRAYS)
    if health.rate < MIN_RATE:
        cause = f"{figures}; too slow: a verdict needs at least {MIN_RATE} packets a second"
        return fail(subject, cause, "raise the transmitter's rate, or bring it closer")
    if health.sensor:
        return _judge_sensor(subject, health, health.sensor, figures)
    if lost > _TOLERATED_LOSS * health.packets:
        fix = "check the cable and the firmware's format; on a serial port, raise `baud` or lower the rate"
        return note(subject, figures, fix)
    return ok(subject, figures)


def _judge_sensor(subject: str, health: LinkHealth, sensor: WifiSensorStatus, figures: str) -> CheckResult:
    figures += f"; signal {sensor.signal} dBm"
    if sensor.signal <= WEAK_SIGNAL:
        return note(subject, figures, "move the sensor closer to the access point")
    if sum(health.rejected.get(cause, 0) for cause in _ATTACKS) > _TOLERATED_LOSS * health.packets:
        return note(subject, figures, "look for an overloaded network, or a device that repeats its traffic")
    return ok(subject, figures)

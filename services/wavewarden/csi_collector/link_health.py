"""How well a link is doing and, when it is not, what to do about it."""

import math
from collections import Counter, deque

from wavewarden.csi_collector.packet import Drop
from wavewarden.csi_collector.packet_router import LinkFault, PacketRouter
from wavewarden.csi_collector.sender_check import SEVERAL_SENDERS, SEVERAL_SENDERS_FIX
from wavewarden.csi_collector.sensor_health import SensorMonitor
from wavewarden_schemas.config.links import Format
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import SourceId

NO_CSI_SECONDS = 8.0  # of silence are a problem; working radios pause for a few seconds now and then

_RATE_SECONDS = 5.0  # the span of the packet rate, long enough to even out bursts
_STATUS_SECONDS = 65.0  # for which a RuView node counts as online: two of its health reports
_DROP_FAULTS = {
    Drop.OTHER_FORMAT: ("datagrams arrive in another format", "check `format` and the device's firmware"),
    Drop.OTHER_NODE: ("only other nodes are heard", "check this node's power, and `node`"),
    Drop.OTHER_TRANSMITTER: (
        "only other transmitters are heard",
        "check that this link's is on, or name a new one as `transmitter`",
    ),
    Drop.OTHER_LAYOUT: ("the channel or the kind of frame keeps changing", "fix both on the transmitter"),
    Drop.NO_ANTENNA: ("packets arrive without the chosen antenna", "check `antenna`"),
    Drop.TOO_FAST: ("packets come faster than any radio sends them", "check the device"),
}
_NO_ADDRESS = (
    "; if the capturing interface has no address, the kernel drops its datagrams, "
    "so run `ip addr add 10.10.10.1/24 dev wlan0`"
)
_NEXMON_SENDER = "10.10.10.10"


class LinkHealthMonitor:
    """Measures one link's packet rate, and explains its silences. Call `check` about once a second."""

    def __init__(self, name: str, router: PacketRouter, now: float) -> None:
        self._name, self._router, self._windower = name, router, router.windowers[name]
        self.sensor = SensorMonitor(name, router) if name in router.sessions else None
        self._without_csi, self._without_csi_at = 0, -math.inf
        self._counts = deque([(now, 0)])
        self._packets = 0
        self._heard_at = now
        self._unknown_sender: str | None = None
        self._when_heard: tuple[Counter[str], int] = (Counter(), 0)

    def fingerprint(self, health: LinkHealth) -> object:
        """The fields whose change is published at once. The rate is left out, except when first measured."""
        measured = self._counts[-1][0] - self._counts[0][0]
        path, restarts = (health.transmitter, health.channel), health.sensor and health.sensor.restarts
        return health.problem, path, restarts, measured > 0, measured >= _RATE_SECONDS

    def check(self, now: float, wall: float = 0.0) -> LinkHealth:
        """The link's health. `wall` is the same moment in Unix seconds, to say when a sensor was heard."""
        windower, router = self._windower, self._router
        if self.sensor:  # what its port drops for naming no sensor is not this link's
            self.sensor.check(now, wall)
        rejected = windower.rejected + (router.sessions[self._name] if self.sensor else router).rejected
        if (without_csi := router.without_csi[router.links[self._name].sender]) > self._without_csi:
            self._without_csi, self._without_csi_at = without_csi, now
        if windower.packets > self._packets:
            self._packets, self._heard_at, self._unknown_sender = windower.packets, now, None
            self._when_heard, self._without_csi_at = (rejected, router.chunks), -math.inf
        fault, problem, origin = router.fault, None, windower.origin
        if not fault and now - self._heard_at >= NO_CSI_SECONDS:
            fault = (self.sensor and self.sensor.diagnose(now)) or self._diagnose(rejected, now)
            fault = fault._replace(cause=f"no CSI on {router.source}: {fault.cause}")
        flowing = self._packets > 0 and not fault
        if not fault and windower.several_senders:
            fault = LinkFault("several_senders", SEVERAL_SENDERS, SEVERAL_SENDERS_FIX)
        if fault:
            subject = SourceId.of("link", self._name)
            problem = Problem(subject=subject, code=fault.code, cause=fault.cause[:2000], fix=fault.fix)
        return LinkHealth(
            link=self._name,
            rate=self._rate(now, flowing=flowing),
            packets=windower.packets,
            rejected=rejected,
            transmitter=origin.transmitter if origin else None,
            channel=origin.channel if origin else None,
            layout=origin.layout.name if origin else None,
            sensor=self.sensor.status if self.sensor else None,
            problem=problem.text if problem else None,
            problem_detail=problem,
        )

    def _rate(self, now: float, *, flowing: bool) -> float:
        counts = self._counts
        if not flowing:
            counts.clear()
        counts.append((now, self._windower.packets + self._windower.waiting))
        while len(counts) > 1 and now - counts[1][0] >= _RATE_SECONDS:
            counts.popleft()
        (start, before), (_, after) = counts[0], counts[-1]
        return round(max(after - before, 0) / (now - start), 1) if now > start else 0.0

    def _diagnose(self, rejected: Counter[str], now: float) -> LinkFault:
        """Explain a silence by what was dropped in it. No figures are given, so that it seldom changes."""
        router, (rejected_before, chunks_before) = self._router, self._when_heard
        drop = next((cause for cause, _ in (rejected - rejected_before).most_common(1)), "")
        if drop in ("", Drop.OTHER_SENDER, Drop.OTHER_KEY) and now - self._without_csi_at < _STATUS_SECONDS:
            fix = "flash RuView 0.8.8 or later, and check that `--filter-mac` is your access point's"
            return LinkFault("node_starved", "a RuView node is online there, but measures nothing", fix)
        if drop == Drop.OTHER_KEY:
            return LinkFault("other_key", "only a Wi-Fi sensor with a key sends", "give the link that `key`")
        if drop in _DROP_FAULTS:
            return LinkFault(drop.replace(" ", "_"), *_DROP_FAULTS[drop])
        if drop == Drop.OTHER_SENDER:
            self._unknown_sender = self._unknown_sender or router.unknown_sender
            cause = f"only other addresses send, such as {self._unknown_sender}"
            return LinkFault("other_sender", cause, "check the device, and `sender`")
        if router.noise_fault and router.chunks > chunks_before:
            return router.noise_fault
        if drop or router.chunks > chunks_before:
            cause = f"all that arrives is dropped ({drop or 'no CSI record'})"
            return LinkFault("all_dropped", cause, "check the device's format")
        fix = "check that the device and its transmitter are on, and where it sends to"
        if (link := router.links[self._name]).format == Format.NEXMON or link.sender == _NEXMON_SENDER:
            fix += _NO_ADDRESS
        return LinkFault("no_packets", "nothing arrives", fix)

"""How well a link is doing and, when it is not, what to do about it."""

from collections import Counter, deque

from wavewarden.csi_collector.packet import Drop
from wavewarden.csi_collector.packet_router import LinkFault, PacketRouter
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import SourceId

NO_CSI_SECONDS = 8.0  # of silence are a problem; working radios pause for a few seconds now and then

_RATE_SECONDS = 5.0  # the span of the packet rate, long enough to even out bursts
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


class LinkHealthMonitor:
    """Measures one link's packet rate, and explains its silences. Call `check` about once a second."""

    def __init__(self, name: str, router: PacketRouter, now: float) -> None:
        self._name, self._router, self._windower = name, router, router.windowers[name]
        self._counts = deque([(now, 0)])
        self._packets = 0
        self._heard_at = now
        self._unknown_sender: str | None = None
        self._when_heard: tuple[Counter[str], int] = (Counter(), 0)

    def fingerprint(self, health: LinkHealth) -> object:
        """The fields whose change is published at once. The rate is left out, except when first measured."""
        measured = self._counts[-1][0] - self._counts[0][0]
        return health.problem, health.transmitter, health.channel, measured > 0, measured >= _RATE_SECONDS

    def check(self, now: float) -> LinkHealth:
        windower, router = self._windower, self._router
        rejected = windower.rejected + router.rejected
        if windower.packets > self._packets:
            self._packets, self._heard_at, self._unknown_sender = windower.packets, now, None
            self._when_heard = (rejected, router.chunks)
        fault, problem, origin = router.fault, None, windower.origin
        if not fault and now - self._heard_at >= NO_CSI_SECONDS:
            fault = self._diagnose(rejected)
            fault = fault._replace(cause=f"no CSI on {router.source}: {fault.cause}")
        if fault:
            subject = SourceId.of("link", self._name)
            problem = Problem(subject=subject, code=fault.code, cause=fault.cause[:2000], fix=fault.fix)
        return LinkHealth(
            link=self._name,
            rate=self._rate(now, flowing=self._packets > 0 and not problem),
            packets=windower.packets,
            rejected=rejected,
            transmitter=origin.transmitter if origin else None,
            channel=origin.channel if origin else None,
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

    def _diagnose(self, rejected: Counter[str]) -> LinkFault:
        """Explain a silence by what was dropped in it. No figures are given, so that it seldom changes."""
        router, (rejected_before, chunks_before) = self._router, self._when_heard
        drop = next((cause for cause, _ in (rejected - rejected_before).most_common(1)), "")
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
        return LinkFault("no_packets", "nothing arrives", fix)

"""How well a link is doing and, when it is not, what to do about it."""

from collections import Counter, deque

from wavewarden.csi_collector import packet
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden_schemas.messages.csi import LinkHealth

PATIENCE_SECONDS = 8.0
"""Radios pause for seconds now and then. A longer silence is a problem."""

_RATE_SECONDS = 5.0

_FIXES = {
    packet.OTHER_FORMAT: "datagrams arrive in another format; check `format` and the device's firmware",
    packet.OTHER_NODE: "only other nodes are heard; check this node's power, and `node`",
    packet.OTHER_TRANSMITTER: "only other transmitters are heard; check that this link's is on, "
    "or name a new one as `transmitter`",
    packet.OTHER_LAYOUT: "the channel or the kind of frame keeps changing; fix both on the transmitter",
    packet.NO_ANTENNA: "packets arrive without the chosen antenna; check `antenna`",
    packet.TOO_FAST: "packets come faster than any radio sends them; check the device",
}


class LinkHealthMonitor:
    """Call `check` about once a second."""

    def __init__(self, name: str, feed: PacketRouter, now: float) -> None:
        self._name, self._feed, self._windower = name, feed, feed.windowers[name]
        self._counts = deque([(now, 0)])
        self._packets = 0
        self._heard_at = now
        self._stranger: str | None = None
        self._then: tuple[Counter[str], int] = (Counter(), 0)

    def fingerprint(self, health: LinkHealth) -> object:
        """What is news at once. A wavering rate is not, but its first value and its first good one are."""
        measured = self._counts[-1][0] - self._counts[0][0]
        return health.problem, health.transmitter, health.channel, measured > 0, measured >= _RATE_SECONDS

    def check(self, now: float) -> LinkHealth:
        windower = self._windower
        rejected = windower.rejected + self._feed.rejected
        if windower.packets > self._packets:
            self._packets, self._heard_at, self._stranger = windower.packets, now, None
            self._then = (rejected, self._feed.chunks)
        problem = self._feed.fault
        if not problem and now - self._heard_at >= PATIENCE_SECONDS:
            problem = f"no CSI on {self._feed.source}: {self._diagnosis(rejected)}"
        origin = windower.origin
        return LinkHealth(
            link=self._name,
            rate=self._rate(now, flowing=self._packets > 0 and not problem),
            packets=windower.packets,
            rejected=rejected,
            transmitter=origin.transmitter if origin else None,
            channel=origin.channel if origin else None,
            problem=problem[:2000] if problem else None,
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

    def _diagnosis(self, rejected: Counter[str]) -> str:
        """From what was dropped during the silence. It holds no figures, so that it seldom changes."""
        feed, (rejected_then, chunks_then) = self._feed, self._then
        cause = next((cause for cause, _ in (rejected - rejected_then).most_common(1)), None)
        if cause in _FIXES:
            return _FIXES[cause]
        if cause == packet.OTHER_SENDER:
            self._stranger = self._stranger or feed.stranger
            return f"only other addresses send, such as {self._stranger}; check the device, and `sender`"
        if feed.source.kind == "serial" and feed.chunks > chunks_then:
            return (
                "bytes arrive but hold no valid CSI_DATA line; check the baud rate "
                f"(`baud` is {feed.baud}), the firmware's output format, and that the transmitter is on"
            )
        if cause or feed.chunks > chunks_then:
            return f"all that arrives is dropped ({cause or 'no CSI record'}); check the device's format"
        return "nothing arrives; check that the device and its transmitter are on, and where it sends to"

"""Which packets belong to a link, when its receiver also hears strays and the network may change."""

from collections import deque
from dataclasses import dataclass, field

from wavewarden.csi_collector.packet import Origin, Packet

HANDOVER_SECONDS = 1.0
"""For how long another origin must send alone before it takes a link over."""

_LONGEST_PAUSE_SECONDS = 20.0  # that a working transmitter is known to make
_FEWEST_PACKETS = 5  # from which an origin counts as sending, and has a rate
_SLOWEST_NEWCOMER = 4.0  # packets per second, just under the least that gives a verdict
_KEPT_PACKETS = 128  # of each origin: a full window, for when it takes over
_BETTER_KIND = 3  # times as many packets, so that two kinds of frame that are about even do not take turns
_MAX_RIVALS = 32  # origins, to bound the memory in a crowded building
_MAX_CREDIT = 20  # packets for one gap, so that a long outage cannot promote a stray
_HALF_LIFE_PACKETS = 20_000  # after which old counts lose half their weight


@dataclass(slots=True)
class _OriginHistory:
    """What has been heard from one origin."""

    times: deque[float] = field(default_factory=lambda: deque(maxlen=_KEPT_PACKETS))
    backlog: deque[Packet] = field(default_factory=lambda: deque(maxlen=_KEPT_PACKETS))
    """For a rival: the latest packets of its run."""
    count: int = 0
    """For a rival: the packets heard between those of the followed origin."""
    run: int = 0
    """For a rival: the packets heard since `after`, the first of them at `since`."""
    after: Packet | None = None
    since: float = 0.0

    def rate(self, packets: int = _KEPT_PACKETS) -> float:
        packets = min(packets, len(self.times))
        seconds = self.times[-1] - self.times[-packets]
        return (packets - 1) / max(seconds, 1e-6)


class TransmitterSelector:
    """Follows one origin, and hands over only to one that has replaced or clearly outnumbers it.

    A stray that was heard all along does not inherit the link when its transmitter dies:
    the link would read as clear while it watched another path. One that appears during an outage
    looks like roaming, so it gets the link, but only until the old transmitter is back.
    """

    def __init__(self) -> None:
        self.origin: Origin | None = None
        self._followed = _OriginHistory()
        self._latest: Packet | None = None  # of the followed origin
        self._rivals: dict[Origin, _OriginHistory] = {}
        self._ousted: dict[Origin, float] = {}
        """The transmitter that lost the link by falling silent, with the rate that it had."""

    @property
    def settled(self) -> bool:
        """Whether the followed origin is more than a stray that happened to be heard first."""
        return self._followed.count > _MAX_CREDIT

    def keeps(self, packet: Packet) -> bool:
        """Whether the packet is of the followed origin. If not, pass it to `challenge`."""
        if packet.origin is not self.origin and packet.origin != self.origin:
            return False
        self._latest, followed = packet, self._followed
        followed.times.append(packet.time)
        followed.count += 1
        return True

    def challenge(self, packet: Packet) -> list[Packet]:
        """If the packet's origin now takes over, its latest packets, ending with this one."""
        rival = self._hear(packet)
        if not self.origin or self._returns(rival, packet.origin) or self._outnumbers(rival):
            self._ousted = {}
        elif not (self._replaces(rival, packet, self.origin) or self._prevails(rival, packet, self.origin)):
            return []
        elif self.settled and packet.origin.transmitter != self.origin.transmitter:
            self._ousted = {self.origin: self._followed.rate()}
        rival.count += rival.run
        self.origin, self._followed, self._rivals = packet.origin, rival, {}
        self._latest, backlog = packet, list(rival.backlog)
        rival.backlog.clear()
        return backlog

    def interrupt(self) -> None:
        """Begin every rival's run anew, so that none hands over packets from before a break."""
        for rival in self._rivals.values():
            rival.after = None
            rival.times.clear()  # the device's clock may begin anew

    def _hear(self, packet: Packet) -> _OriginHistory:
        while self._followed.count > _HALF_LIFE_PACKETS:
            for track in (self._followed, *self._rivals.values()):
                track.count //= 2
        if (rival := self._rivals.get(packet.origin)) is None:
            if len(self._rivals) == _MAX_RIVALS:
                del self._rivals[min(self._rivals.items(), key=lambda pair: pair[1].count + pair[1].run)[0]]
            rival = self._rivals[packet.origin] = _OriginHistory()
        if self.origin and rival.after is not self._latest:
            rival.count += min(rival.run, _MAX_CREDIT)
            rival.run, rival.after, rival.since = 0, self._latest, packet.time
            rival.backlog.clear()
        rival.run += 1
        rival.times.append(packet.time)
        rival.backlog.append(packet)
        return rival

    def _returns(self, rival: _OriginHistory, origin: Origin) -> bool:
        """Whether the ousted origin is back at its old rate. Its beacons alone outlast a roaming."""
        if (old_rate := self._ousted.get(origin)) is None:
            return False
        packets = min(max(round(old_rate * HANDOVER_SECONDS), _FEWEST_PACKETS), _KEPT_PACKETS)
        return len(rival.times) >= packets and rival.rate(packets) >= old_rate / 2

    def _outnumbers(self, rival: _OriginHistory) -> bool:
        followed = self._followed
        heard = rival.count + min(rival.run, _MAX_CREDIT)
        return heard >= 2 * followed.count + _FEWEST_PACKETS and (
            not self.settled or rival.rate() > followed.rate()
        )

    def _prevails(self, rival: _OriginHistory, packet: Packet, origin: Origin) -> bool:
        """Whether the same transmitter now mostly sends another kind of frame. The path stays the same.

        An access point does so when the signal changes, or when it answers pings again. The few frames of
        the old kind would keep the link slow, or without a verdict, for minutes.
        """
        times, few = self._followed.times, _KEPT_PACKETS // _BETTER_KIND
        if len(rival.times) < _KEPT_PACKETS or (len(times) >= few and times[-few] >= rival.times[0]):
            return False
        return bool(origin.transmitter) and packet.origin._replace(layout=origin.layout) == origin

    def _replaces(self, rival: _OriginHistory, packet: Packet, origin: Origin) -> bool:
        alone = packet.time - rival.since
        if rival.run < _FEWEST_PACKETS or alone < HANDOVER_SECONDS:
            return False
        if (packet.origin.transmitter, packet.origin.node) == (origin.transmitter, origin.node):
            return True
        rate, old_rate = rival.rate(rival.run), self._followed.rate()
        if rival.count < _FEWEST_PACKETS:  # a much slower newcomer is likely a stray that fills a pause
            return rate >= _SLOWEST_NEWCOMER and (rate >= old_rate / 5 or alone >= _LONGEST_PAUSE_SECONDS)
        # After roaming, an access point that was heard now and then sends as fast as the old one did.
        was_minor = rival.count * 4 <= self._followed.count
        return was_minor and rate >= old_rate / 2

"""One source's packets, shared out among its links."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from wavewarden.csi_collector.formats.signed import KEY_ID
from wavewarden.csi_collector.formats.table import parse_datagram
from wavewarden.csi_collector.packet import BadPacketError, Drop, Origin, Packet
from wavewarden.csi_collector.sender_check import CheckedWindower
from wavewarden.csi_collector.sensor_session import SensorSession
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.csi_collector.windower import StreamChange, Windower
from wavewarden_schemas.config.links import Format, Link
from wavewarden_schemas.messages.csi import Window

_TURNS = 7
"""All ports open together. They take turns within a hop, or all their windows would wait in memory at once.
The links of one port stay in step, which is cheaper, and are read in batches instead."""


class LinkFault(NamedTuple):
    """Why a link has no packets: a `Problem` without its subject."""

    code: str
    cause: str
    fix: str = ""


class PacketRouter:
    """Gives each packet of one source to the windower of its link, and counts those that fit none."""

    def __init__(
        self,
        links: Mapping[str, Link],
        on_window: Callable[[Window], object] = lambda _window: None,
        on_change: Callable[[str, StreamChange], object] = lambda _link, _change: None,
    ) -> None:
        self.links = links
        first = next(iter(links.values()))
        self.source, self.baud = first.endpoint, first.baud
        self.windowers = {
            name: CheckedWindower(name, link.antenna, partial(on_change, name))
            for name, link in links.items()
        }
        self.sessions = {
            name: SensorSession(bytes.fromhex(link.key.get_secret_value()))
            for name, link in links.items()
            if link.key
        }
        self.fault: LinkFault | None = None  # why the source is not being read
        self.noise_fault: LinkFault | None = None  # the transport's account of bytes that hold no packet
        self.rejected: Counter[str] = Counter()  # what could not be put down to one link
        self.unknown_sender: str | None = None  # the latest that no link names
        self.windows = 0
        self.chunks = 0  # reads from a stream of bytes, whether or not they held a packet
        self.without_csi: Counter[str | None] = Counter()  # sound datagrams, by their link's `sender`
        self._on_window = on_window
        self._by_key = {session.key_id: name for name, session in self.sessions.items()}
        self._unsigned = {name: link for name, link in links.items() if not link.key}
        self._formats: dict[str | None, set[Format]] = {}
        for link in self._unsigned.values():
            self._formats.setdefault(link.sender, set()).update([link.format] if link.format else Format)
        self._route = lru_cache(maxsize=4 * len(links) + 64)(self._find_route)
        self._routed: tuple[Origin | None, str | None, Windower | str] = None, None, ""  # the latest

    @property
    def dropped(self) -> int:
        counts = [it.rejected for it in self.windowers.values()] + [
            it.rejected for it in self.sessions.values()
        ]
        return self.rejected.total() + sum(count.total() for count in counts)

    def next_due(self, after: float) -> float:
        """The first arrival time after this one at which a packet can complete a window."""
        sessions = self.sessions
        times = (
            windower.due + sessions[name].clock_offset if name in sessions else windower.due
            for name, windower in self.windowers.items()
        )
        return min((time for time in times if time > after), default=math.inf)

    def admits(self, sender: str) -> bool:
        if sender in self._formats or None in self._formats:
            return True
        self.rejected[Drop.OTHER_SENDER] += 1
        self.unknown_sender = sender
        return False

    def take_datagram(self, datagram: bytes, time: float, sender: str) -> None:
        """Parse and route a datagram. Ask `admits` about its sender first."""
        try:
            packet = parse_datagram(datagram, time, sender, self._formats.get(sender) or self._formats[None])
        except BadPacketError as error:
            self.rejected[str(error)] += 1
        else:
            if packet:
                self.take(packet, sender)
            else:
                self.without_csi[sender if sender in self._formats else None] += 1

    def take_signed(self, datagram: bytes, time: float, sender: str) -> bytes | None:
        """Check and route a sensor's datagram, from any address. Returns what to send back, if anything."""
        if (name := self._by_key.get(datagram[KEY_ID])) is None:
            self.rejected[Drop.OTHER_KEY] += 1
            return None
        packets, answer = self.sessions[name].take(datagram, time, sender)
        windower, transmitter = self.windowers[name], self.links[name].transmitter
        for packet in packets:
            if packet.after_break:
                windower.interrupt()
            if transmitter and packet.origin.transmitter != transmitter:
                windower.rejected[Drop.OTHER_TRANSMITTER] += 1
            elif window := windower.add(packet):
                self._deliver(window)
        return answer

    def take(self, packet: Packet, sender: str | None = None) -> None:
        if packet.after_break:
            self.interrupt(sender)
        if packet.origin is not self._routed[0] or sender != self._routed[1]:
            self._routed = packet.origin, sender, self._route(sender, packet.origin)
        if isinstance(route := self._routed[2], str):
            self.rejected[route] += 1
        elif window := route.add(packet):
            self._deliver(window)

    def interrupt(self, sender: str | None = None) -> None:
        for name in self._links_of(sender):
            self.windowers[name].interrupt()

    def _deliver(self, window: Window) -> None:
        self.windows += 1
        if window.sequence == 1:
            turn = self.source.port % _TURNS
            self.windowers[window.link].due += HOP_SECONDS * turn / _TURNS
        self._on_window(window)

    def _links_of(self, sender: str | None) -> Iterable[str]:
        return (name for name, link in self._unsigned.items() if link.sender in (None, sender))

    def _find_route(self, sender: str | None, origin: Origin) -> Windower | str:
        """The one link that a packet belongs to, or the cause for dropping it."""
        cause = Drop.OTHER_NODE
        for name in self._links_of(sender):
            link = self.links[name]
            if link.node in (None, origin.node):
                if link.transmitter in (None, origin.transmitter):
                    return self.windowers[name]
                cause = Drop.OTHER_TRANSMITTER
        return cause


def by_source(links: Mapping[str, Link]) -> list[dict[str, Link]]:
    """Group the links by source. A port can be opened only once, but a file by each of its links."""
    groups: dict[str, dict[str, Link]] = {}
    for name, link in links.items():
        groups.setdefault(link.source if link.endpoint.transport.live else name, {})[name] = link
    return list(groups.values())

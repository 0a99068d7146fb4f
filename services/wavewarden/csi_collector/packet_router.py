"""One source's packets, shared out among the links that it feeds."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial

from wavewarden.csi_collector.formats.datagram import parse_datagram
from wavewarden.csi_collector.packet import (
    OTHER_NODE,
    OTHER_SENDER,
    OTHER_TRANSMITTER,
    BadPacketError,
    Origin,
    Packet,
)
from wavewarden.csi_collector.windower import StreamChange, Windower
from wavewarden_schemas.config.links import Format, Link
from wavewarden_schemas.messages.csi import Window


class PacketRouter:
    def __init__(
        self,
        links: Mapping[str, Link],
        on_window: Callable[[Window], object],
        on_change: Callable[[str, StreamChange], object],
    ) -> None:
        self.links = links
        first = next(iter(links.values()))
        self.source, self.baud = first.endpoint, first.baud
        self.windowers = {
            name: Windower(name, link.antenna, partial(on_change, name)) for name, link in links.items()
        }
        self.fault: str | None = None
        """Why the source is not being read."""
        self.rejected: Counter[str] = Counter()
        """What could not be put down to one link."""
        self.stranger: str | None = None
        """The latest sender that no link names."""
        self.chunks = 0
        """Reads from a stream of bytes, whether or not they held a packet."""
        self._on_window = on_window
        self._formats: dict[str | None, set[Format]] = {}
        for link in links.values():
            self._formats.setdefault(link.sender, set()).update([link.format] if link.format else Format)
        self._route = lru_cache(maxsize=4 * len(links) + 64)(self._find_route)

    @property
    def due(self) -> float:
        """No packet before this time completes a window."""
        return min(windower.due for windower in self.windowers.values())

    @property
    def packets(self) -> int:
        return sum(windower.packets for windower in self.windowers.values())

    @property
    def dropped(self) -> int:
        return self.rejected.total() + sum(windower.rejected.total() for windower in self.windowers.values())

    def admits(self, sender: str) -> bool:
        if sender in self._formats or None in self._formats:
            return True
        self.rejected[OTHER_SENDER] += 1
        self.stranger = sender
        return False

    def take_datagram(self, datagram: bytes, time: float, sender: str) -> None:
        """For a sender that it admits."""
        try:
            packet = parse_datagram(datagram, time, sender, self._formats.get(sender) or self._formats[None])
        except BadPacketError as error:
            self.rejected[str(error)] += 1
        else:
            if packet:
                self.take(packet, sender)

    def take(self, packet: Packet, sender: str | None = None) -> None:
        if packet.after_break:
            self.interrupt(sender)
        route = self._route(sender, packet.origin)
        if isinstance(route, str):
            self.rejected[route] += 1
        elif window := route.add(packet):
            self._on_window(window)

    def interrupt(self, sender: str | None = None) -> None:
        for name in self._fed_by(sender):
            self.windowers[name].interrupt()

    def _fed_by(self, sender: str | None) -> Iterable[str]:
        return (name for name, link in self.links.items() if link.sender in (None, sender))

    def _find_route(self, sender: str | None, origin: Origin) -> Windower | str:
        """The one link that a packet belongs to, or the cause for dropping it."""
        cause = OTHER_NODE
        for name in self._fed_by(sender):
            link = self.links[name]
            if link.node in (None, origin.node):
                if link.transmitter in (None, origin.transmitter):
                    return self.windowers[name]
                cause = OTHER_TRANSMITTER
        return cause


def by_source(links: Mapping[str, Link]) -> list[dict[str, Link]]:
    """The links of each feed. A port can be opened only once, but a file by each of its links."""
    groups: dict[str, dict[str, Link]] = {}
    for name, link in links.items():
        groups.setdefault(name if link.endpoint.kind == "file" else link.source, {})[name] = link
    return list(groups.values())

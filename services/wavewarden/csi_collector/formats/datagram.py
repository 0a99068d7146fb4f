"""Telling the UDP formats apart by their first bytes."""

from collections.abc import Container

from wavewarden.csi_collector.formats import espectre, nexmon, ruview
from wavewarden.csi_collector.packet import OTHER_FORMAT, BadPacketError, Packet
from wavewarden_schemas.config.links import Format

_STARTS = {
    **dict.fromkeys(ruview.STARTS, Format.RUVIEW),
    nexmon.MAGIC: Format.NEXMON,
    espectre.MAGIC: Format.ESPECTRE,
}
_ANY = frozenset(_STARTS.values())


def is_csi(datagram: bytes) -> bool:
    return datagram[:2] in _STARTS


def parse_datagram(
    datagram: bytes, time: float, sender: str, allowed: Container[Format] = _ANY
) -> Packet | None:
    """None for a datagram that is in order but holds no CSI."""
    found = _STARTS.get(datagram[:2])
    if found is None or found not in allowed:
        raise BadPacketError(OTHER_FORMAT)
    if found == "ruview":
        return ruview.parse(datagram, time)
    return nexmon.parse(datagram, time) if found == "nexmon" else espectre.parse(datagram, time, sender)

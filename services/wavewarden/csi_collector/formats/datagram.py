"""Telling the UDP formats apart by their first bytes."""

from wavewarden.csi_collector.formats import espectre, nexmon, ruview
from wavewarden.csi_collector.packet import BadPacketError, Packet
from wavewarden_schemas.config.links import Format


def format_of(datagram: bytes) -> Format | None:
    if datagram[2:4] == ruview.MAGIC and not datagram[1]:
        return Format.RUVIEW
    if datagram.startswith(nexmon.MAGIC):
        return Format.NEXMON
    return Format.ESPECTRE if datagram.startswith(espectre.MAGIC) else None


_PARSERS = {Format.RUVIEW: ruview.parse, Format.NEXMON: nexmon.parse, Format.ESPECTRE: espectre.parse}


def parse_datagram(datagram: bytes, time: float, expected: Format | None = None) -> Packet | None:
    """None for a datagram that is in order but holds no CSI."""
    if (found := format_of(datagram)) is None:
        raise BadPacketError("unknown format")
    if expected and found is not expected:
        raise BadPacketError(f"{found} format")
    return _PARSERS[found](datagram, time)

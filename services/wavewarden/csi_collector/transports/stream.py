"""Reading a stream of bytes, as serial ports and TCP connections are."""

import asyncio

from wavewarden.csi_collector.device_clock import DeviceClock
from wavewarden.csi_collector.formats.table import stream_format
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.timing import Clock

_READ_BYTES = 65_536  # asyncio's own limit for a stream


async def read_stream(
    router: PacketRouter, clock: Clock, stream: asyncio.StreamReader, sender: str | None = None
) -> None:
    parser, device = stream_format(router.source.transport.formats).parser(router.rejected), DeviceClock()
    router.interrupt(sender)
    while chunk := await stream.read(_READ_BYTES):
        router.chunks += 1
        for packet in device.timed(parser.parse(chunk), clock.now()):
            router.take(packet, sender)
        await asyncio.sleep(0)  # `read` does not yield while data is waiting

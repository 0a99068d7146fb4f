"""Serving a TCP port. The device is the client, and one that connects anew replaces its dead connection."""

import asyncio
from contextlib import closing, suppress

from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.csi_collector.transports.stream import read_stream
from wavewarden.timing import Clock


async def read(router: PacketRouter, clock: Clock) -> None:
    accepted: asyncio.Queue[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = asyncio.Queue()
    connections: dict[str, asyncio.Task[None]] = {}

    async def read_connection(stream: asyncio.StreamReader, sender: str) -> None:
        with suppress(OSError):
            await read_stream(router, clock, stream, sender)

    def take_over(stream: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if (peer := writer.get_extra_info("peername")) and router.admits(sender := peer[0]):
            if sender in connections:
                connections[sender].cancel()
            connections[sender] = group.create_task(read_connection(stream, sender))
            connections[sender].add_done_callback(lambda _: writer.close())
        else:
            writer.close()

    address, port = router.source.address, router.source.port
    with closing(await asyncio.start_server(lambda *ends: accepted.put_nowait(ends), address, port)):
        router.fault = None
        async with asyncio.TaskGroup() as group:
            while True:
                take_over(*await accepted.get())

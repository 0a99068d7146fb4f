"""Keeping each kind of source open. One that fails is a problem of its links, and is tried again."""

import asyncio
import errno
import os
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.device_clock import DeviceClock
from wavewarden.csi_collector.formats.intel import RecordReader
from wavewarden.csi_collector.formats.lines import LineReader
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.csi_collector.udp import read_udp
from wavewarden.errors import WavewardenError

RETRY_SECONDS = 1.0

_CHUNK_BYTES = 65_536
_IN_USE = "stop the other program that uses it"
_FIXES = {
    errno.ENOENT: "plug the device in, or correct the path",
    errno.EACCES: "give this user access; for a serial port, that is the group `dialout`",
    errno.ENOTTY: "it is not a serial port",
    errno.EADDRINUSE: _IN_USE,
    errno.EBUSY: _IN_USE,
    errno.EADDRNOTAVAIL: "`source` takes an address of this machine, and `sender` the device's",
}


async def read_source(feed: PacketRouter) -> None:
    """Returns only when a file has played to its end."""
    read = {"serial": _read_serial, "udp": read_udp, "tcp": _serve_tcp, "file": _play}[feed.source.kind]
    while True:
        try:
            return await read(feed)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else str(error)
            fix = _FIXES.get(error.errno or 0, "check the device and its cable")
            feed.fault = f"cannot read {feed.source}: {cause}; {fix}"
        await asyncio.sleep(RETRY_SECONDS)


async def _read_stream(
    feed: PacketRouter,
    stream: asyncio.StreamReader,
    reader: LineReader | RecordReader,
    sender: str | None = None,
) -> None:
    clock = DeviceClock()
    feed.interrupt(sender)
    while chunk := await stream.read(_CHUNK_BYTES):
        feed.chunks += 1
        for packet in clock.timed(reader.feed(chunk), time.monotonic()):
            feed.take(packet, sender)
        await asyncio.sleep(0)  # `read` does not yield while data is waiting


async def _read_serial(feed: PacketRouter) -> NoReturn:
    import termios

    import serialx

    try:
        stream, writer = await serialx.open_serial_connection(feed.source.place, baudrate=feed.baud)
    except (serialx.SerialException, termios.error, ValueError) as error:
        raise OSError(f"it does not work as a serial port at {feed.baud} baud ({error})") from None
    try:
        feed.fault = None
        await _read_stream(feed, stream, LineReader(feed.rejected))
    finally:
        writer.close()
        with suppress(OSError):
            await writer.wait_closed()
    raise OSError("it was unplugged")


async def _serve_tcp(feed: PacketRouter) -> None:
    """The Intel tool's logger is the client. One that connects anew replaces its old, dead connection."""
    accepted: asyncio.Queue[tuple[asyncio.StreamReader, asyncio.StreamWriter, str]] = asyncio.Queue()
    current: dict[str, asyncio.Task[None]] = {}

    def accept(stream: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if (peer := writer.get_extra_info("peername")) and feed.admits(peer[0]):
            accepted.put_nowait((stream, writer, peer[0]))
        else:
            writer.close()

    async def follow(stream: asyncio.StreamReader, sender: str) -> None:
        with suppress(OSError):
            await _read_stream(feed, stream, RecordReader(feed.rejected), sender)

    server = await asyncio.start_server(accept, feed.source.place, feed.source.port)
    feed.fault = None
    with closing(server):
        async with asyncio.TaskGroup() as group:
            while True:
                stream, writer, sender = await accepted.get()
                if sender in current:
                    current[sender].cancel()
                current[sender] = group.create_task(follow(stream, sender))
                current[sender].add_done_callback(partial(_hang_up, writer))


def _hang_up(writer: asyncio.StreamWriter, _: object) -> None:
    writer.close()


async def _play(feed: PacketRouter) -> None:
    """Once, in real time."""
    recording = CsiFile(Path(feed.source.place))
    recording.path.stat()  # a file that is not there yet is waited for
    recording.rejected, feed.fault = feed.rejected, None
    start = time.monotonic()
    try:
        for packet in recording.packets():
            await asyncio.sleep(start + packet.time - time.monotonic())
            feed.take(packet)
    except WavewardenError as error:
        feed.fault = str(error)
    else:
        feed.fault = "; ".join(filter(None, (f"{recording.path} has played to its end", recording.cut)))

"""Reading a UDP port in batches. Waking for each datagram would cost more than parsing it."""

import asyncio
import socket
import struct
import sys
import time
from contextlib import suppress

from wavewarden.csi_collector.formats.signed import MAGIC
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.csi_collector.window_shape import HOP_SECONDS

_SO_TIMESTAMP = 29  # Linux's; Python does not name it
_TIMEVAL = struct.Struct("@ll")
_MAX_DATAGRAM_BYTES = 8192  # over any format's largest
_BUFFER_BYTES = 4 << 20  # the system grants less unless net.core.rmem_max is raised
_BATCH = 32  # datagrams; their windows can leave before the next are cut, and do not pile up in memory
_SAFE_BACKLOG = 64  # datagrams, well within the smallest buffer
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.004, HOP_SECONDS  # the longest delays only a silent link's return
_LONG_OVERDUE = 0.125  # seconds, three of a sensor's batches
_PAUSE_PER_LINK = 0.0002  # seconds; of many links one is always due, and each wait for it has a cost
_PAUSE_PER_WINDOW = 0.0001  # seconds, about what sending one takes
_STAMPED = sys.platform == "linux"


async def read(router: PacketRouter, _clock: object) -> None:
    family = socket.AF_INET6 if ":" in router.source.address else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM) as port:
        port.setblocking(False)
        port.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        if _STAMPED:
            port.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
        port.bind((router.source.address, router.source.port))
        router.fault = None
        drained_at = time.monotonic()  # the real clock, as the kernel's stamps are
        shortest = max(_SHORTEST_PAUSE, _PAUSE_PER_LINK * len(router.links))
        while True:
            windows = router.windows
            if not (count := _drain(port, router)):
                await _readable(port)
                continue
            previous, drained_at = drained_at, time.monotonic()
            if count == _BATCH or not _STAMPED:  # only the kernel's stamps make waiting harmless
                await asyncio.sleep(_PAUSE_PER_WINDOW * (router.windows - windows))
                continue
            until_full = (drained_at - previous) * _SAFE_BACKLOG / count
            # A link that is long overdue is silent, and must not keep the others' port busy.
            until_due = router.next_due(drained_at - _LONG_OVERDUE) - drained_at
            if until_due <= 0 and len(router.links) == 1:  # the next datagram completes its window
                await _readable(port)
            else:
                await asyncio.sleep(min(max(until_due, shortest), until_full, _LONGEST_PAUSE))


def _drain(port: socket.socket, router: PacketRouter) -> int:
    """Take one batch, so that a flood cannot keep the loop from its other work."""
    now = time.monotonic()
    shift = now - time.time()  # stamps are by the wall clock, which may be set
    for count in range(_BATCH):
        try:
            datagram, stamps, _, address = port.recvmsg(_MAX_DATAGRAM_BYTES, 32)
        except BlockingIOError:
            return count
        sender, signed = address[0].removeprefix("::ffff:"), datagram[:2] == MAGIC
        if not (signed or router.admits(sender)):
            continue
        arrival = now
        if stamps:
            seconds, microseconds = _TIMEVAL.unpack(stamps[0][2])
            stamped = seconds + microseconds * 1e-6 + shift
            arrival = stamped if stamped < now + 1 else now
        if not signed:
            router.take_datagram(datagram, arrival, sender)
        elif answer := router.take_signed(datagram, arrival, sender):
            with suppress(OSError):  # the sensor asks again with its next report
                port.sendto(answer, address)
    return _BATCH


async def _readable(port: socket.socket) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(port.fileno(), ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(port.fileno())

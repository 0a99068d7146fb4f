"""The table of transports. A source that fails is a problem of its links, and is tried again."""

import errno
import os
from collections.abc import Awaitable, Callable

from wavewarden.csi_collector.packet_router import LinkFault, PacketRouter
from wavewarden.csi_collector.transports import file, serial, tcp, udp
from wavewarden.timing import SYSTEM_CLOCK, Clock

ReadSource = Callable[[PacketRouter, Clock], Awaitable[None]]
"""Opens the router's source, clears its `fault`, and gives it packets. Raises OSError to be tried again."""

READERS: dict[str, ReadSource] = {"serial": serial.read, "udp": udp.read, "tcp": tcp.read, "file": file.read}
SOURCE_IN_USE = "source_in_use"

_REOPEN_SECONDS = 1.0  # soon enough that plugging a device in seems to work at once
_OPEN_FIXES = {
    errno.ENOENT: "plug the device in, or correct the path",
    errno.EACCES: "give this user access; for a serial port, that is the group `dialout`",
    errno.ENOTTY: "it is not a serial port",
    errno.EADDRNOTAVAIL: "`source` takes an address of this machine, and `sender` the device's",
}


async def read_source(router: PacketRouter, clock: Clock = SYSTEM_CLOCK) -> None:
    """Keep reading a source. Returns only when a file has played to its end."""
    while True:
        try:
            return await READERS[router.source.kind](router, clock)
        except OSError as error:
            cause = f"cannot read {router.source}: {os.strerror(error.errno) if error.errno else error}"
            if error.errno in (errno.EADDRINUSE, errno.EBUSY):
                router.fault = LinkFault(SOURCE_IN_USE, cause, "stop the other program that uses it")
            else:
                fix = _OPEN_FIXES.get(error.errno or 0, "check the device and its cable")
                router.fault = LinkFault("source_unreadable", cause, fix)
        await clock.sleep(_REOPEN_SECONDS)

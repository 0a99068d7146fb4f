"""Stand-ins for devices, on real ptys and loopback sockets."""

import os
import pty
import socket
import tty
from contextlib import asynccontextmanager, suppress

from tests.csi import wire
from tests.support.background import repeatedly


class Cable:
    """A serial device that appears at `path` while it is plugged in."""

    def __init__(self, path):
        self._path = path

    def __enter__(self):
        self._near, self._far = pty.openpty()
        tty.setraw(self._far)
        self._path.symlink_to(os.ttyname(self._far))
        return self

    def __exit__(self, *_):
        self._path.unlink()
        os.close(self._near)
        os.close(self._far)

    def write(self, data):
        """As on a real line, what nobody reads is lost."""
        os.set_blocking(self._near, False)
        with suppress(BlockingIOError):
            os.write(self._near, data)


def sending(send, make, pause=0.01):
    """Send `make(0)`, `make(1)` and so on in the background."""
    return repeatedly(lambda number: send(make(number)), pause)


@asynccontextmanager
async def datagrams(port, make, sender="127.0.0.1"):
    with socket.socket(type=socket.SOCK_DGRAM) as radio:
        radio.bind((sender, 0))
        async with sending(lambda datagram: radio.sendto(datagram, ("127.0.0.1", port)), make):
            yield


def line(number, **fields):
    return wire.esp_csi(wire.buffer(number), number * 10_000, **fields)


def node(number, **fields):
    return wire.ruview(wire.buffer(number), number, **fields)

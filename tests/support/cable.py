"""A TCP proxy between one service and the broker, which can be cut, or can repeat and reorder messages."""

import asyncio
from contextlib import suppress

from tests.support.waiting import until
from wavewarden.simulation.broker import LOOPBACK

_PUBLISH = 3
_LONGEST_HOLD = 1.5


async def read_packet(reader):
    """One whole MQTT packet: its type, its length in digits of seven bits, and that many bytes."""
    head = await reader.readexactly(2)
    while head[-1] & 0x80:
        head += await reader.readexactly(1)
    return head + await reader.readexactly(sum((byte & 0x7F) << 7 * n for n, byte in enumerate(head[1:])))


class Cable:
    def __init__(self, broker_port):
        self._broker_port = broker_port
        self._writers = set()
        self._shuffle = None
        self.state = "whole"
        self.tampered = 0

    async def open(self):
        self._server = await asyncio.start_server(self._carry, LOOPBACK, 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def close(self):
        self._server.close()
        self.cut()
        await until(lambda: not self._writers, "the cable's connections to end")

    def cut(self):
        """Both ends are told at once."""
        self.state = "cut"
        for writer in self._writers:
            writer.transport.abort()

    def mute(self):
        """Neither end is told: bytes just stop arriving."""
        self.state = "mute"

    def scramble(self, random):
        self._shuffle = random

    def restore(self):
        if self.state == "mute":  # bytes are missing, so these connections cannot go on
            self.cut()
        self.state, self._shuffle = "whole", None

    async def _carry(self, service_reader, service_writer):
        writers = [service_writer]
        try:
            with suppress(OSError):
                if self.state != "cut":
                    broker_reader, broker_writer = await asyncio.open_connection(LOOPBACK, self._broker_port)
                    writers.append(broker_writer)
                    self._writers.update(writers)
                    await asyncio.gather(
                        self._pump(service_reader, broker_writer, self._pass),
                        self._pump(broker_reader, service_writer, self._tamper),
                    )
        finally:
            self._writers.difference_update(writers)
            for writer in writers:
                writer.close()

    async def _pump(self, reader, writer, forward):
        with suppress(OSError, asyncio.IncompleteReadError):
            while True:
                forward(await read_packet(reader), writer)
        if self.state != "mute":
            writer.close()

    def _pass(self, packet, writer):
        if self.state == "whole" and not writer.is_closing():
            writer.write(packet)

    def _tamper(self, packet, writer):
        """Deliver a message up to three times, each copy at once or after later ones."""
        if not self._shuffle or packet[0] >> 4 != _PUBLISH:
            self._pass(packet, writer)
            return
        self.tampered += 1
        for _ in range(self._shuffle.randint(1, 3)):
            hold = self._shuffle.choice([0, self._shuffle.uniform(0, _LONGEST_HOLD)])
            asyncio.get_running_loop().call_later(hold, self._pass, packet, writer)

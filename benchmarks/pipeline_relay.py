"""The yardstick of `pipeline.py`: one stage of a bare aiomqtt relay, which parses and computes nothing.

Each stage takes what the real one takes, and publishes as many messages, of the same size.
It gives the sensors no tickets, so their datagrams come as often but hold no packets, which favours it.
"""

import asyncio
import socket
import sys
from collections import Counter

import aiomqtt

DATAGRAMS_PER_WINDOW = 25 / 3  # of four packets each, for three windows a second


class Datagrams(asyncio.DatagramProtocol):
    def __init__(self):
        self.counts, self.due = Counter(), asyncio.Queue()

    def datagram_received(self, data, _):
        sensor = data[4:12]
        self.counts[sensor] += 1
        if self.counts[sensor] % DATAGRAMS_PER_WINDOW < 1:
            self.due.put_nowait(sensor.hex())


async def relay(broker_port, source, target, size):
    no_delay = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
    options = {"protocol": aiomqtt.ProtocolVersion.V5, "socket_options": no_delay}
    payload = bytes(size)
    async with aiomqtt.Client("127.0.0.1", broker_port, **options) as client:
        if source.isdecimal():
            address = ("127.0.0.1", int(source))
            _, datagrams = await asyncio.get_running_loop().create_datagram_endpoint(Datagrams, address)
            while True:
                await client.publish(f"relay/{await datagrams.due.get()}/{target}", payload)
        await client.subscribe(f"relay/+/{source}")
        async for message in client.messages:
            await client.publish(message.topic.value.replace(source, target), payload)


if __name__ == "__main__":
    asyncio.run(relay(int(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4])))

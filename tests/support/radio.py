"""Simulated CSI at 100 packets/s for any number of links, computed once so that sending is cheap."""

import itertools
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import numpy as np

from wavewarden.simulation.broker import LOOPBACK, free_port
from wavewarden.simulation.house import PACKETS_PER_SECOND
from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import LINKS
from wavewarden.simulation.radio import SimulatedSensor, WifiLink

_LOOP_SECONDS = 12
_RUVIEW_HEADER = 20


def recordings(seed=0):
    """The datagrams of an empty room, and of someone who paces it."""
    link, count = WifiLink(LINKS["living_room"], 0, seed), _LOOP_SECONDS * PACKETS_PER_SECOND
    walker = Person(1.0, (1, 1))
    walker.walk(0, (4, 1), (4, 2.5), (1, 2.5), (4, 1), (1, 1))
    track = walker.track(np.arange(count) / PACKETS_PER_SECOND)
    return link.datagrams(count), link.datagrams(count, [track])


def stamped(datagram, node, sequence):
    return b"%b%c%b%b%b" % (datagram[:4], node, datagram[5:12], sequence.to_bytes(4, "little"), datagram[16:])


class Radio(threading.Thread):
    """Nodes 0, 1, ... send to one loopback port. Someone walks by the nodes in `moving`."""

    def __init__(self, port, nodes, seed=0):
        super().__init__(daemon=True)
        self.port, self.nodes = port, nodes
        self.quiet, self.walking = recordings(seed)
        self.moving = set()
        self.sent = 0
        self._ended = threading.Event()

    @contextmanager
    def sender(self):
        with socket.socket(type=socket.SOCK_DGRAM) as port:
            yield lambda datagram, node, sequence, _: port.sendto(
                stamped(datagram, node, sequence), (LOOPBACK, self.port)
            )

    def run(self):
        with self.sender() as send:
            self.began = due = time.monotonic()
            for sequence in itertools.count():
                for node in range(self.nodes):
                    loop = self.walking if node in self.moving else self.quiet
                    send(loop[(sequence + 37 * node) % len(loop)], node, sequence, due)
                self.sent += self.nodes
                due = max(due + 1 / PACKETS_PER_SECOND, time.monotonic() - 0.2)
                if self._ended.wait(due - time.monotonic()):
                    return

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self.join()


class SignedRadio(Radio):
    """Wi-Fi sensors with these keys, numbered from 0. They send to one port, or each to its own of a list."""

    def __init__(self, port, keys, seed=0):
        super().__init__(port, len(keys), seed)
        self.keys = keys
        self.ports = port if isinstance(port, list) else [port] * len(keys)

    def links(self, names):
        pairs = zip(names, self.ports, self.keys, strict=True)
        return {
            name: {"source": f"udp://{LOOPBACK}:{port}", "key": key, "zone": name}
            for name, port, key in pairs
        }

    @contextmanager
    def sender(self):
        with ExitStack() as stack:
            pairs = zip(self.keys, self.ports, strict=True)
            sensors = [stack.enter_context(SimulatedSensor(key, (LOOPBACK, port))) for key, port in pairs]
            yield lambda datagram, node, _, due: sensors[node].send([datagram[_RUVIEW_HEADER:]], [due])


def udp_ports(count):
    """So many free ports, all different."""
    ports = set()
    while len(ports) < count:
        ports.add(free_port(socket.SOCK_DGRAM))
    return list(ports)


def sensor_keys(count):
    return [f"{0xC0FFEE00 + number:032x}" for number in range(count)]

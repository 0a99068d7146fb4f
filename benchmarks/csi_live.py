"""The CPU that csi-collector needs for 1, 10 and 100 RuView links, and what a flood costs its links.

The datagrams are simulated and stay on loopback. Needs Linux.

python -m benchmarks.csi_live
"""

import asyncio
import multiprocessing
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks.processes import cpu_seconds
from wavewarden.config.loader import load_config
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.mqtt.session import connect
from wavewarden.simulation.broker import embedded_broker, free_port
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.service import STATUS

RATE, SECONDS = 100, 6


def send(port, links):
    payload, start, count = os.urandom(128), time.monotonic(), RATE * SECONDS * links
    with socket.socket(type=socket.SOCK_DGRAM) as radio:
        for number in range(count + links):
            if number == count:  # one late packet per link brings its last hop into a window
                start += 2 * HOP_SECONDS
            if (wait := start + number / RATE / links - time.monotonic()) > 0:
                time.sleep(wait)
            header = struct.pack("<IBBHII4x", 0xC5110001, number % links, 1, 64, 2437, number)
            radio.sendto(header + payload, ("127.0.0.1", port))


def flood(port):
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.bind(("127.0.0.2", 0))
        while True:
            stranger.sendto(bytes(148), ("127.0.0.1", port))


async def packets(config, statuses):
    async with connect(config.mqtt) as caller:
        await caller.subscribe(STATUS, service=Service.CSI_COLLECTOR)
        while statuses:
            status = await caller.receive()
            statuses -= status.state == "online"
    return status.totals.get("packets", 0)


def measure(folder, links, flooded):
    port = free_port(socket.SOCK_DGRAM)
    link = {"source": f"udp://127.0.0.1:{port}", "sender": "127.0.0.1"}
    file = Path(folder, "wavewarden.yaml")
    with embedded_broker() as broker:
        sections = {"mqtt": {"port": broker}, "links": {f"n{n}": {**link, "node": n} for n in range(links)}}
        file.write_text(yaml.safe_dump(sections))
        command = [sys.executable, "-m", "wavewarden", "run", "csi-collector", "--config", file]
        collector = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        flooder = multiprocessing.get_context("spawn").Process(target=flood, args=(port,), daemon=True)
        try:
            asyncio.run(packets(load_config(file), statuses=2))
            if flooded:
                flooder.start()
            before = cpu_seconds(collector)
            send(port, links)
            share = (cpu_seconds(collector) - before) / SECONDS
            if flooded:
                flooder.terminate()
            kept = asyncio.run(packets(load_config(file), statuses=3)) / ((RATE * SECONDS + 1) * links)
        finally:
            collector.terminate()
            collector.wait()
    print(f"{links} links{', flooded' * flooded}: {share:.1%} of a core, {kept:.1%} of the packets kept")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for case in ((1, False), (10, False), (100, False), (10, True)):
            measure(scratch, *case)

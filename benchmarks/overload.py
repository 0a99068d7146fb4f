"""How promptly doors and commands are answered while all seven services, in one process, drown in windows.

python -m benchmarks.overload
"""

import asyncio
import json
import socket
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.processes import resident_megabytes
from tests.support.full_house import CODE, DOOR, sections
from tests.support.house import House
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.radio import Radio
from wavewarden.simulation.broker import free_port

WINDOW, STATE, COMMAND = "wavewarden/link/hall/window", "wavewarden/alarm/state", "wavewarden/alarm/command"
WINDOWS_PER_SECOND, SECONDS = 5000, 20


def flood(sender, window):
    began = time.monotonic()
    for burst in range(1, 100 * SECONDS):
        sent = [sender.client.publish(WINDOW, window) for _ in range(WINDOWS_PER_SECOND // 100)]
        sent[-1].wait_for_publish(5)
        time.sleep(max(0, began + burst / 100 - time.monotonic()))


async def milliseconds(panel, topic, payload, state):
    mark, began = panel.mark(), time.monotonic()
    panel.client.publish(topic, json.dumps(payload), qos=1)
    await panel.wait_for(STATE, state, since=mark)
    return 1000 * (panel.seen[-1].time - began)


async def rounds(panel, name):
    doors, commands, ends = [], [], time.monotonic() + SECONDS - 2
    while time.monotonic() < ends:
        await panel.publish(DOOR, {"contact": True})
        await milliseconds(panel, COMMAND, {"action": "ARM_AWAY", "code": CODE}, "armed_away")
        doors.append(await milliseconds(panel, DOOR, {"contact": False}, "triggered"))
        commands.append(await milliseconds(panel, COMMAND, {"action": "DISARM", "code": CODE}, "disarmed"))
        await asyncio.sleep(0.2)
    for what, times in (("door to triggered", doors), ("code to disarmed", commands)):
        median = statistics.median(times)
        print(f"{name}, {what}: median {median:.0f} ms, worst {max(times):.0f} ms of {len(times)}")


async def measure(house, process):
    async with (
        Probe(house.port, STATE) as panel,
        Probe(house.port, "wavewarden/service/#") as statuses,
        Probe(house.port, "nothing") as sender,
    ):
        await statuses.online("alarm-router")
        async with Probe(house.port, WINDOW) as windows:
            window = await windows.wait_for(WINDOW, lambda it: it["elapsed"] > 2)
        await rounds(panel, "at rest")
        await asyncio.gather(asyncio.to_thread(flood, sender, json.dumps(window)), rounds(panel, "flooded"))
        status = statuses.last("wavewarden/service/feature-service/+/status")
    print(f"feature-service: rates {status['rates']}, lag {status['lag']} s, problems {status['problems']}")
    print(f"the process holds {resident_megabytes(process):.0f} MB")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        Radio(free_port(socket.SOCK_DGRAM), 1) as radio,
    ):
        house = House(Path(folder), broker.port)
        house.configure(**sections(radio.port, ["hall"]))
        house.add_user(code=CODE)
        process = house.start()
        try:
            asyncio.run(measure(house, process))
        finally:
            process.kill()


if __name__ == "__main__":
    main()

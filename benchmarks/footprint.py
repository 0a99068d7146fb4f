"""Resident memory with 10 links, before and after training, and with 100; and the time of commands.

python -m benchmarks.footprint
"""

import asyncio
import random
import socket
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.processes import resident_megabytes
from tests.support.full_house import TAG, sections
from tests.support.house import House, wavewarden_process
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.radio import Radio, SignedRadio, sensor_keys, udp_ports
from wavewarden.simulation.broker import free_port
from wavewarden_schemas.names import Service

LINKS = [f"link{node}" for node in range(10)]
STEP_SECONDS = 10


async def ask(probe, what, **fields):
    await probe.publish(f"wavewarden/request/{what}", {"id": what, **fields})
    answer = await probe.wait_for(
        f"wavewarden/response/{what}", lambda it: it["status"] != "working", seconds=300
    )
    assert answer["status"] == "done", answer


async def train_motion(probe, radio):
    training = asyncio.create_task(
        ask(probe, "calibrate", link=LINKS[0], action="guided", delay=3, seconds=STEP_SECONDS)
    )
    await asyncio.sleep(STEP_SECONDS + 4)
    radio.moving = {0}
    await training
    radio.moving = set()


async def train_walks(probe):
    """A week of two simulated residents, each with a round and a pace of their own."""
    chance, start = random.Random(0), time.time() - 8 * 86_400
    habits = {"ann": (LINKS[:7], 1.5), "ben": (LINKS[:2:-1], 3)}
    events = [
        {
            "time": start + 1800 * walk + pace * step + chance.random(),
            "sensor": f"link:{link}",
            "person": person,
        }
        for walk in range(7 * 48)
        for person, (route, pace) in [chance.choice([*habits.items()])]
        for step, link in enumerate(route)
    ]
    await ask(probe, "import_walks", events=events)
    await probe.wait_for("wavewarden/service/+/notice", {"event_type": "walks_learnt"}, seconds=300)


async def train_tag(probe):
    for second in range(200):
        for room, level in (("hall", -55 - second % 30), ("study", -85 + second % 30)):
            await probe.publish(f"espresense/devices/{TAG}/{room}", {"id": TAG, "mac": TAG, "rssi": level})
        await asyncio.sleep(1)
    await probe.publish("wavewarden/request/learn_tag", {"tag": "keys", "action": "stop"})
    await probe.wait_for("wavewarden/tag/keys/state", {"learning": "learnt"})


async def memory(groups):
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        Radio(free_port(socket.SOCK_DGRAM), len(LINKS)) as radio,
    ):
        house = House(Path(folder), broker.port)
        house.configure(**sections(radio.port, LINKS))
        house.add_user()
        processes = {name: house.start(*services) for name, services in groups.items()}
        try:
            async with Probe(broker.port, "wavewarden/+/+/#") as probe:
                probe.client.message_callback_add("wavewarden/link/#", lambda *_: None)
                for service in Service:
                    await probe.online(service)
                await asyncio.sleep(10)
                before = {name: resident_megabytes(process) for name, process in processes.items()}
                await asyncio.gather(train_motion(probe, radio), train_walks(probe), train_tag(probe))
                await probe.publish("wavewarden/alarm/command", {"action": "ARM_AWAY", "code": "0123"})
                await probe.wait_for("wavewarden/alarm/state", "armed_away")
            for name, process in processes.items():
                after = resident_megabytes(process)
                print(f"{name:24}{before[name]:6.1f} MB, trained and armed {after:6.1f} MB")
        finally:
            for process in processes.values():
                process.kill()


async def many_links():
    """100 sensors, each on a port of its own, through the three services that they load."""
    ports = udp_ports(100)
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        radio = SignedRadio(ports, sensor_keys(len(ports)))
        with House(Path(folder), broker.port) as house:
            house.configure(links=radio.links([f"link{node}" for node in range(len(ports))]))
            services = (Service.CSI_COLLECTOR, Service.FEATURE_SERVICE, Service.SVM_DETECTOR)
            processes = {service: house.start(service) for service in services}
            async with Probe(broker.port, "wavewarden/service/#") as probe:
                for service in services:
                    await probe.online(service)
            with radio:
                await asyncio.sleep(20)
                for name, process in processes.items():
                    print(f"{name:24}{resident_megabytes(process):6.1f} MB with 100 links on 100 ports")


def seconds(*arguments):
    began = time.perf_counter()
    done = wavewarden_process(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - began


async def commands():
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        house = House(Path(folder), broker.port)
        house.configure(alarm={})
        house.add_user()
        router = house.start()
        try:
            async with Probe(broker.port) as probe:
                await probe.online("alarm-router")
            for arguments in (["--help"], ["status", "--config", house.file]):
                median = statistics.median(seconds(*arguments) for _ in range(11))
                print(f"wavewarden {arguments[0]}: median {median:.3f} s")
        finally:
            router.kill()


async def main():
    await commands()
    await many_links()
    await asyncio.gather(memory({service: [service] for service in Service}), memory({"all seven": []}))


if __name__ == "__main__":
    asyncio.run(main())

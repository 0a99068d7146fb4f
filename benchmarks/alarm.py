"""The router as a real process on Mosquitto: latency, memory and its commands (Linux only).

Each latency stands beside a bare message's round trip through the same broker.
python -m benchmarks.alarm [SENSORS...]
"""

import asyncio
import json
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import peak_megabytes
from tests.support.house import House, wavewarden_process
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.remote import CODE, COMMAND, STATE, Remote, alarm
from wavewarden.alarm_router.access.users import change_users

ROUNDS, USERS = 200, 50
FLOOD_A_SECOND = 1000
ECHO = "wavewarden/echo"


def report(what, seconds, bare=None):
    ms = [1000 * share for share in statistics.quantiles(seconds, n=100, method="inclusive")]
    ratio = f" ({ms[49] / bare:.1f} x bare)" if bare else ""
    print(f"  {what}: median {ms[49]:.1f} ms{ratio}, 99th percentile {ms[98]:.1f} ms")
    return ms[49]


async def timed(probe, topic, payload, answer_topic, answer):
    mark, began = probe.mark(), time.monotonic()
    probe.client.publish(topic, json.dumps(payload))
    await probe.wait_for(answer_topic, answer, since=mark)
    return (
        next(it.time for it in probe.seen[mark:] if it.topic == answer_topic and it.value == answer) - began
    )


async def break_in(remote):
    await remote.close()
    await remote.do("ARM_AWAY")
    return await timed(remote.probe, "zigbee2mqtt/front_door", {"contact": False}, STATE, "triggered")


async def flood(port):
    """From a client of its own, so that the door's message and the answer do not queue in ours."""
    async with Probe(port, "nothing") as guesser:
        while True:
            for _ in range(FLOOD_A_SECOND // 100):
                guesser.client.publish(COMMAND, '{"action": "DISARM", "code": "9999"}')
            await asyncio.sleep(0.01)


async def under_flood(remote):
    """Nobody can disarm during a lock-out, so this waits for the short siren time to re-arm the panel."""
    probe, bare, triggers = remote.probe, [], []
    await remote.close()
    await remote.do("ARM_AWAY")
    flooding = asyncio.create_task(flood(remote.house.port))
    for number in range(ROUNDS // 2):
        mark = probe.mark()
        bare.append(await timed(probe, ECHO, number, ECHO, number))
        triggers.append(await timed(probe, "zigbee2mqtt/front_door", {"contact": False}, STATE, "triggered"))
        await remote.close()
        await probe.wait_for(STATE, "armed_away", since=mark)
    flooding.cancel()
    flooded = f"{FLOOD_A_SECOND} wrong codes a second"
    report(f"door to triggered, {flooded}", triggers, report(f"bare message, {flooded}", bare))


def command_cost(house, *arguments):
    def once():
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        assert wavewarden_process(*arguments, "--config", house.file).returncode == 0
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic() - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    wall, cpu = map(min, zip(*(once() for _ in range(5)), strict=True))
    print(f"  wavewarden {arguments[0]}: {wall:.2f} s, of which CPU {cpu:.2f} s")


def add_users(users):
    for number in range(USERS):
        users.add(f"user {number}", f"9{number:04}" if number else CODE, may_arm=True, may_disarm=True)


async def measure(house, count):
    sections = alarm(siren_time=0.1)
    extra = {f"w{n}": {"topic": f"zigbee2mqtt/w{n}", "kind": "window"} for n in range(count - 3)}
    change_users(
        house.configure(sensors=sections["sensors"] | extra, alarm=sections["alarm"]).data_dir, add_users
    )
    async with Probe(house.port, "wavewarden/service/#") as probe:
        probe.client.subscribe([(topic, 1) for topic in (STATE, ECHO, "wavewarden/alarm/response")])
        remote = Remote(house, probe)
        await remote.start()
        print(f"{count} sensors, {USERS} users")
        bare = report("bare message", [await timed(probe, ECHO, n, ECHO, n) for n in range(ROUNDS)])
        triggers, disarms = [], []
        for _ in range(ROUNDS):
            triggers.append(await break_in(remote))
            disarms.append(await timed(probe, COMMAND, {"action": "DISARM", "code": CODE}, STATE, "disarmed"))
        report("door to triggered", triggers, bare)
        report("code to disarmed", disarms, bare)
        command_cost(house, "status")
        command_cost(house, "incidents")
        await under_flood(remote)
    print(f"  peak memory: {peak_megabytes(remote.process):.0f} MB")
    remote.process.log.write_text("")  # the house prints it on leaving


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (20, 1000)):
        with (
            tempfile.TemporaryDirectory() as name,
            Mosquitto(Path(name)) as broker,
            House(Path(name), broker.port) as place,
        ):
            asyncio.run(measure(place, size))

"""How long trajectory-identifier takes to learn and to answer, and its memory (Linux only).

Ten times the data is the training days ten times over, one after the other.

python -m benchmarks.walks_speed DATA/walks/kyoto
"""

import asyncio
import resource
import statistics
import sys
import tempfile
from datetime import UTC
from pathlib import Path

from benchmarks.processes import cpu_seconds, resident_megabytes
from tests.support.house import House, wavewarden_process
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.walks import DAY, write
from wavewarden.offline.walks.files import EventReader
from wavewarden.trajectory_identifier.model import load_model

LIVE_EVENTS = 300


def cpu_of(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = wavewarden_process("walk", *arguments)
    assert done.returncode == 0, done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_files(train, folder, model):
    events = EventReader(UTC).read(train)
    span = ((events[-1].time - events[0].time) // DAY + 2) * DAY
    tenfold = write(
        folder / "tenfold.csv", (e._replace(time=e.time + n * span) for n in range(10) for e in events)
    )
    once = cpu_of("learn", train, "--model", model)
    ten = cpu_of("learn", tenfold, "--model", folder / "tenfold.json")
    print(f"learn, {len(events)} events: {once:.1f} s of CPU (target 20)")
    print(f"learn, ten times as many: {ten / once:.1f} times as long (target 12)")
    print(f"detect: {len(events) / cpu_of('detect', train, '--model', model, '--json'):.0f} events a second")


async def time_live(house, broker, sensors):
    """From the broker passing on a sensor's message to its passing on the new state."""
    house.configure(
        walks={},
        sensors={name: {"topic": f"home/{name}", "format": "value", "kind": "motion"} for name in sensors},
    )
    process, delays = house.start(), []
    async with Probe(broker.port) as probe:
        await probe.online("trajectory-identifier")
        before = cpu_seconds(process)
        for number in range(LIVE_EVENTS):
            sensor = sensors[number % len(sensors)]
            await probe.publish(f"home/{sensor}", "off")
            mark = probe.mark()
            await probe.publish(f"home/{sensor}", "on")
            await probe.wait_for("wavewarden/walker/state", {"sensor": sensor}, since=mark)
            seen = probe.seen[mark:]
            sent = next(it.time for it in seen if it.payload == b"on")
            delays.append(1000 * (next(it.time for it in seen if it.topic.endswith("walker/state")) - sent))
        cpu = 1000 * (cpu_seconds(process) - before) / LIVE_EVENTS
    memory = resident_megabytes(process)
    median, slow = statistics.median(delays), statistics.quantiles(delays, n=20)[-1]
    print(f"a live event: answered in {median:.1f} ms, 95 % within {slow:.1f} ms (target 5)")
    print(f"the service: {cpu:.1f} ms of CPU for an on and an off; {memory:.0f} MB (target 70)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        time_files(Path(sys.argv[1], "train.csv"), folder, model := folder / "data/walks/model.json")
        with Mosquitto(folder) as broker, House(folder, broker.port) as house:
            asyncio.run(time_live(house, broker, load_model(model).sensors))

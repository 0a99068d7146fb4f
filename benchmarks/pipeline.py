"""CPU, drops and latency from signed datagram to verdict, on real processes and Mosquitto (Linux only).

python -m benchmarks.pipeline [LINKS...]
"""

import asyncio
import socket
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.processes import cpu_seconds
from tests.support.house import House
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.radio import SignedRadio, sensor_keys
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import PACKETS_PER_SECOND
from wavewarden.simulation.radio import PACKETS_PER_DATAGRAM

STAGES = ("csi-collector", "feature-service", "svm-detector")
WARM_UP, SECONDS = 4, 20
UNCOUNTED = round(HOP_SECONDS * PACKETS_PER_SECOND) + 2 * PACKETS_PER_DATAGRAM


async def shares_of_a_core(processes, seconds=SECONDS):
    await asyncio.sleep(WARM_UP)
    before = [*map(cpu_seconds, processes)]
    await asyncio.sleep(seconds)
    return [
        (cpu_seconds(process) - start) / seconds for process, start in zip(processes, before, strict=True)
    ]


def delays(radio, windows, scores):
    """In ms. A window tells how long after its link's first packet the radio heard its last.

    So this includes the wait for a datagram to fill. The first datagram only asks for a ticket.
    """
    first = radio.began + PACKETS_PER_DATAGRAM / PACKETS_PER_SECOND
    arrivals = {(it["link"], it["time"]): first + it["elapsed"] for it in windows.values("#")}
    for seen in scores.seen:
        arrival = arrivals.get((seen.value["link"], seen.value["time"]), 0)
        if arrival > radio.began + WARM_UP:
            yield 1000 * (seen.time - arrival)


async def measure_services(house, broker, radio):
    house.configure(links=radio.links([f"link{node}" for node in range(radio.nodes)]))
    processes = [house.start(stage) for stage in STAGES]
    # Reading the windows of 100 links would make this script the bottleneck. The last link waits longest.
    timed = "+" if radio.nodes <= 10 else f"link{radio.nodes - 1}"
    async with (
        Probe(broker.port, "wavewarden/service/#") as statuses,
        Probe(broker.port, f"wavewarden/link/{timed}/window") as windows,
        Probe(broker.port, "wavewarden/link/+/features") as features,
        Probe(broker.port, "wavewarden/link/+/score") as scores,
    ):
        for stage in STAGES:
            await statuses.online(stage)
        with radio:
            shares = await shares_of_a_core([*processes, broker.process])
        await asyncio.sleep(4.5)  # for the last counts to be published
    for process in processes:
        process.terminate()
    totals = [
        [it["totals"] for it in statuses.values(f"+/service/{stage}/+/status") if it["state"] == "online"][-1]
        for stage in STAGES
    ]
    # The packets after a link's last window are not counted yet, and those before its ticket never are.
    lost = max(0, radio.sent - totals[0]["packets"] - UNCOUNTED * radio.nodes)
    cut = sum({it["link"]: it["sequence"] for it in features.values("#")}.values())
    dropped = sum(it["dropped"] for it in totals)
    ms = statistics.quantiles(delays(radio, windows, scores), n=100)
    print(
        f"  {radio.sent} packets, {lost} lost; {cut} windows, {len(scores.seen)} verdicts, {dropped} dropped"
    )
    print(f"  last packet to verdict: median {ms[49]:.1f} ms, 99th percentile {ms[98]:.1f} ms")
    return shares, [len(probe.seen[-1].payload) for probe in (windows, features, scores)]


@contextmanager
def relay_stage(*arguments):
    script = Path(__file__).with_name("pipeline_relay.py")
    with subprocess.Popen([sys.executable, script, *map(str, arguments)]) as process:
        try:
            yield process
        finally:
            process.kill()


async def measure_relay(broker, radio, sizes):
    hops = (radio.port, "window", "features", "score")
    with ExitStack() as running:
        stages = zip(hops, hops[1:], sizes, strict=False)
        processes = [running.enter_context(relay_stage(broker.port, *stage)) for stage in stages]
        async with Probe(broker.port, "relay/+/score") as scores:
            with radio:
                await scores.wait_for("#")
                return await shares_of_a_core(processes)


def percentages(shares):
    return f"{' + '.join(f'{100 * share:.2f}' for share in shares)} = {100 * sum(shares):.2f} % of a core"


async def main(counts):
    for count in counts:
        print(f"{count} links of 100 packets/s, every tenth with a walker, for {SECONDS} s")
        radios = [SignedRadio(free_port(socket.SOCK_DGRAM), sensor_keys(count)) for _ in range(2)]
        radios[0].moving = set(range(0, count, 10))
        with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
            house = House(Path(folder), broker.port)
            (*ours, mosquitto), sizes = await measure_services(house, broker, radios[0])
            bare = await measure_relay(broker, radios[1], sizes)
        print(f"  collector + features + detector: {percentages(ours)}; Mosquitto {100 * mosquitto:.2f} %")
        print(f"  bare relay: {percentages(bare)}\n  ratio {sum(ours) / sum(bare):.2f}")


if __name__ == "__main__":
    asyncio.run(main([*map(int, sys.argv[1:])] or [1, 10, 100]))

"""The CPU that csi-collector needs for signed and for RuView links, and what a flood costs its links.

The datagrams are simulated and stay on loopback. Needs Linux.

python -m benchmarks.csi_live
"""

import asyncio
import multiprocessing
import socket
import tempfile
from pathlib import Path

from benchmarks.processes import cpu_seconds
from tests.support.full_house import sections
from tests.support.house import House
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.radio import Radio, SignedRadio, sensor_keys
from wavewarden.simulation.broker import LOOPBACK, free_port
from wavewarden.simulation.radio import SensorFirmware

WARM_UP, SECONDS = 2, 15
STATUS = "wavewarden/service/csi-collector/+/status"


def flood(port):
    """Forgeries that name a real key, which are the dearest to refuse."""
    forged = SensorFirmware(sensor_keys(1)[0]).report([], 0)[:-1] + bytes(600)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        while True:
            stranger.sendto(forged, (LOOPBACK, port))


async def measure(house, probe, count, *, signed, flooded=False):
    port, names, mark = free_port(socket.SOCK_DGRAM), [f"link{n}" for n in range(count)], probe.mark()
    radio = SignedRadio(port, sensor_keys(count)) if signed else Radio(port, count)
    house.configure(links=radio.links(names) if signed else sections(port, names)["links"])
    collector = house.start("csi-collector")
    flooder = multiprocessing.get_context("spawn").Process(target=flood, args=(port,), daemon=True)
    await probe.online("csi-collector", since=mark)
    with radio:
        if flooded:
            flooder.start()
        await asyncio.sleep(WARM_UP)
        before = cpu_seconds(collector)
        await asyncio.sleep(SECONDS)
        share = (cpu_seconds(collector) - before) / SECONDS
        if flooded:
            flooder.terminate()
    await asyncio.sleep(1.5)  # for the last packets to be counted
    kept = (await probe.wait_for(STATUS, since=probe.mark()))["totals"]["packets"] / radio.sent
    collector.terminate()
    collector.wait()
    what = f"{count} {'signed' if signed else 'RuView'} links{', flooded' * flooded}"
    print(f"{what}: {share:.1%} of a core, {kept:.1%} of the packets in a window")
    return share


async def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        House(Path(folder), broker.port) as house,
    ):
        async with Probe(broker.port, STATUS) as probe:
            for count in (10, 100):
                signed, plain = [await measure(house, probe, count, signed=it) for it in (True, False)]
                print(f"  ratio {signed / plain:.2f}")
            await measure(house, probe, 10, signed=True, flooded=True)


if __name__ == "__main__":
    asyncio.run(main())

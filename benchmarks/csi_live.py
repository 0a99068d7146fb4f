"""csi-collector's CPU for signed links, beside the earlier release's for RuView links; and a flood's cost.

The datagrams are simulated and stay on loopback. Needs Linux.

python -m benchmarks.csi_live
"""

import asyncio
import multiprocessing
import socket
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.earlier import EARLIER, ROOT, environment, unpack_earlier
from benchmarks.pipeline import shares_of_a_core
from tests.support.full_house import sections
from tests.support.house import House
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.radio import Radio, SignedRadio, sensor_keys, udp_ports
from wavewarden.simulation.broker import LOOPBACK
from wavewarden.simulation.radio import SensorFirmware

SECONDS = 15
STATUS = "wavewarden/service/csi-collector/+/status"


def flood(port):
    """Forgeries that name a real key, which are the dearest to refuse."""
    forged = SensorFirmware(sensor_keys(1)[0]).report([], 0)[:-1] + bytes(600)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        while True:
            stranger.sendto(forged, (LOOPBACK, port))


def names(count):
    return [f"link{number}" for number in range(count)]


@asynccontextmanager
async def collector(links, tree=ROOT):
    """The process, on a broker of its own, and a probe for its status."""
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        house = House(Path(folder), broker.port)
        house.configure(links=links)
        with house.start("csi-collector", env=environment(tree)) as process:
            try:
                async with Probe(broker.port, STATUS) as probe:
                    await probe.online("csi-collector")
                    yield process, probe
            finally:
                process.kill()


async def kept(probe, radio):
    """The share of the packets that got into a window. Those before a ticket and after the last do not."""
    await asyncio.sleep(1.5)  # for the last to be counted
    return (await probe.wait_for(STATUS, since=probe.mark()))["totals"]["packets"] / radio.sent


async def compare(earlier_tree, count, ports):
    """Both run at once, so that a busy machine slows them alike."""
    plain_port, *signed_ports = udp_ports(1 + ports)
    plain = Radio(plain_port, count)
    signed = SignedRadio(signed_ports * (count // ports), sensor_keys(count))
    async with (
        collector(sections(plain_port, names(count))["links"], earlier_tree) as (earlier, earlier_probe),
        collector(signed.links(names(count))) as (present, probe),
    ):
        with plain, signed:
            before, now = await shares_of_a_core([earlier, present], SECONDS)
        kept_before, kept_now = await asyncio.gather(kept(earlier_probe, plain), kept(probe, signed))
    print(f"{count} signed links on {ports} ports: {now:.1%} of a core, {kept_now:.1%} of the packets kept")
    print(f"  RuView links on one port at {EARLIER}: {before:.1%}, and {kept_before:.1%} kept")
    print(f"  ratio for a packet {now / signed.sent / (before / plain.sent):.2f}")


async def flooded(count):
    radio = SignedRadio(*udp_ports(1), sensor_keys(count))
    flooder = multiprocessing.get_context("spawn").Process(target=flood, args=(radio.port,), daemon=True)
    async with collector(radio.links(names(count))) as (process, probe):
        with radio:
            flooder.start()
            (share,) = await shares_of_a_core([process], SECONDS)
            flooder.terminate()
        print(f"{count} links, flooded: {share:.1%} of a core, {await kept(probe, radio):.1%} kept")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        unpack_earlier(folder)
        for count, ports in ((10, 1), (100, 1), (100, 100)):
            await compare(Path(folder), count, ports)
    await flooded(10)


if __name__ == "__main__":
    asyncio.run(main())

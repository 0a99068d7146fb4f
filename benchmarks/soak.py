"""Resident memory of every service while a house is armed, broken into and disarmed, over and over.

python -m benchmarks.soak [MINUTES]
"""

import asyncio
import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import resident_megabytes
from tests.support.fault_rig import LINKS, Rig


async def soak(rig, minutes):
    """Yields the minutes so far after each break-in. Every fifth, all connections are cut as well."""
    began = time.monotonic()
    for turn in itertools.count():
        await rig.order("ARM_AWAY")
        await asyncio.sleep(10)
        if turn % 5 == 4:
            for cable in rig.cables.values():
                cable.cut()
                cable.restore()
            await rig.recovered()
        assert rig.watch.now("alarm/state") == "armed_away"
        await rig.break_in(LINKS[turn % len(LINKS)])
        await rig.stand_down()
        rig.watch.seen.clear()
        yield (passed := (time.monotonic() - began) / 60)
        if passed >= minutes:
            return


async def main(minutes):
    with tempfile.TemporaryDirectory() as folder:
        async with Rig(Path(folder)).running() as rig:
            samples = {
                passed: [*map(resident_megabytes, rig.processes.values())]
                async for passed in soak(rig, minutes)
            }
    print(f"{len(samples)} break-ins in {max(samples):.1f} minutes, all caught; resident MB")
    print(f"{'':22}{'first':>8}{'a third':>8}{'half':>8}{'last':>8}  MB/hour over the second half")
    times, half = [*samples], len(samples) // 2
    for name, sizes in zip(rig.processes, zip(*samples.values(), strict=True), strict=True):
        slope = 60 * statistics.linear_regression(times[half:], sizes[half:]).slope
        shown = "".join(f"{sizes[at]:8.1f}" for at in (0, len(sizes) // 3, half, -1))
        print(f"{name:22}{shown}  {slope:+.2f}")


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1]) if sys.argv[1:] else 30))

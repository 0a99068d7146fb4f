"""Reading ESP32 lines against csiread, and the memory that an hour's file needs against six minutes'.

The lines are simulated, in the two common shapes.

python -m benchmarks.csi_files
"""

import subprocess
import sys
import tempfile
import time
from collections import deque
from itertools import islice
from pathlib import Path

import csiread
import numpy as np

from wavewarden.csi_collector.csi_file import CsiFile

RADIO = "-48,11,1,0,1,1,1,0,0,0,0,-97,0,11,2,{ticks},0,47,0"
ESP_CSI = f'CSI_DATA,1,1a:00:00:00:00:00,{RADIO},384,0,"[{{values}}]"\n', ",", 384
CSI_TOOL = f"CSI_DATA,AP,1A:00:00:00:00:00,{RADIO},0,1.5,128,[{{values}} ]\n", " ", 128
LIVE_BINS = [*range(6, 32), *range(33, 59)]
PEAK_MEMORY = """
import pathlib, re, sys
from wavewarden.csi_collector.csi_file import CsiFile
for _ in CsiFile(pathlib.Path(sys.argv[1])).windows(): pass
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def write(path, template, separator, size, count):
    lists = [separator.join(map(str, row)) for row in np.random.default_rng(0).integers(-30, 30, (997, size))]
    with path.open("w") as file:
        for number in range(count):
            file.write(template.format(ticks=number * 10_000, values=lists[number % len(lists)]))
    return path


def our_amplitudes(path):
    packets, parts = CsiFile(path).packets(), []
    while batch := list(islice(packets, 500)):
        parts.append(batch[0].origin.layout.decode([packet.raw for packet in batch])[:, 0])
    return np.concatenate(parts)


def csireads_amplitudes(path):
    reader = csiread.ESP32(str(path), if_report=False)
    reader.read()
    return np.abs(reader.csi[:, LIVE_BINS])


def our_windows(path):
    deque(CsiFile(path).windows(), maxlen=0)


def microseconds(jobs, path, count):
    """CPU time a line: the best of five rounds, in each of which every job runs, so load hits all alike."""

    def seconds(job):
        start = time.process_time()
        job(path)
        return time.process_time() - start

    return np.min([list(map(seconds, jobs)) for _ in range(5)], axis=0) / count * 1e6


def compare(path, size, count):
    write(path, CSI_TOOL[0].replace(",128,", f",{size},"), " ", size, count)
    np.testing.assert_allclose(our_amplitudes(path), csireads_amplitudes(path), rtol=1e-6)
    theirs, ours, cut = microseconds((csireads_amplitudes, our_amplitudes, our_windows), path, count)
    print(
        f"ESP32-CSI-Tool, {count} lines of {size} values, to the same amplitudes: {ours:.1f} us a line, "
        f"{theirs / ours:.1f} times the speed of csiread (target: 2 or more)\n"
        f"  cut into windows too, which csiread does not do: {cut:.1f} us, {theirs / cut:.1f} times"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lines.csv")
        for count in (1000, 30_000):
            for size in (128, 384):
                compare(path, size, count)
        (ours,) = microseconds([our_amplitudes], write(path, *ESP_CSI, 30_000), 30_000)
        print(f"esp-csi, which csiread cannot read, 30000 lines of 384 values: {ours:.1f} us a line")
        short, long = (
            int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, write(path, *CSI_TOOL, count)]))
            for count in (36_000, 360_000)
        )
        print(f"peak memory, an hour against six minutes: {long / short:.2f} ({long * 1024 / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()

"""Reading ESP32 lines against csiread, and the memory that an hour's file needs against six minutes'.

The lines are simulated, in the two common shapes. Usage: python benchmarks/csi_files.py
"""

import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import csiread
import numpy as np

from wavewarden.csi_collector.recording import Recording

RADIO = "-48,11,1,0,1,1,1,0,0,0,0,-97,0,11,2,{ticks},0,47,0"
ESP_CSI = f'CSI_DATA,1,1a:00:00:00:00:00,{RADIO},384,0,"[{{values}}]"\n', ",", 384
CSI_TOOL = f"CSI_DATA,AP,1A:00:00:00:00:00,{RADIO},0,1.5,128,[{{values}} ]\n", " ", 128
PEAK_MEMORY = """
import pathlib, re, sys
from wavewarden.csi_collector.recording import Recording
for _ in Recording(pathlib.Path(sys.argv[1])).windows(): pass
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def write(path, template, separator, size, count):
    lists = [separator.join(map(str, row)) for row in np.random.default_rng(0).integers(-30, 30, (997, size))]
    with path.open("w") as file:
        for number in range(count):
            file.write(template.format(ticks=number * 10_000, values=lists[number % len(lists)]))
    return path


def best_of_five(job):
    def seconds():
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(seconds() for _ in range(5))


def compare(name, path, count):
    parsed = best_of_five(lambda: deque(Recording(path).packets(), maxlen=0))
    cut = best_of_five(lambda: deque(Recording(path).windows(), maxlen=0))
    print(
        f"{name}, {count} lines: {parsed / count * 1e6:.1f} us a line, {cut / count * 1e6:.1f} with windows"
    )
    return parsed


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lines.csv")
        for count in (1000, 30_000):
            for size in (128, 384):
                template = CSI_TOOL[0].replace(",128,", f",{size},")
                ours = compare(
                    f"ESP32-CSI-Tool, {size} values", write(path, template, " ", size, count), count
                )
                theirs = best_of_five(lambda: csiread.ESP32(str(path), if_report=False).read())
                print(f"  {theirs / ours:.1f} times the speed of csiread (target: 2 or more)")
        compare("esp-csi, which csiread cannot read, 384 values", write(path, *ESP_CSI, 30_000), 30_000)
        short, long = (
            int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, write(path, *CSI_TOOL, count)]))
            for count in (36_000, 360_000)
        )
        print(f"peak memory, an hour against six minutes: {long / short:.2f} ({long / 1024:.0f} MB)")


if __name__ == "__main__":
    main()

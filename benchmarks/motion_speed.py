"""CPU time from raw packet to verdict beside release 7f7294b, and the memory of `motion detect`.

The CSI is simulated: 52 tones at 100 packets a second, half quiet and half walking. The earlier
release comes from git, so run it in a clone.

python -m benchmarks.motion_speed
"""

import json
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.earlier import EARLIER, ROOT, environment, unpack_earlier
from tests.csi.wire import esp_csi
from wavewarden.simulation.radio import WifiLink

PACKETS, ROUNDS = 3000, 25
STAGES = ("decoding and windows", "features", "SVM and verdict")
CHANCE = np.random.default_rng(0)
DETECT = """
import atexit, pathlib, re, sys
from wavewarden.cli.app import main
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
atexit.register(lambda: print(peak(), file=sys.stderr))
main()
"""


def write_inputs(folder):
    link, walked = WifiLink(((0, 0), (4, 0)), 1), np.arange(PACKETS // 2) / 100
    track = np.column_stack((2 + np.cos(walked), 0.5 + np.sin(walked), walked))
    datagrams = link.datagrams(PACKETS // 2) + link.datagrams(PACKETS // 2, [track])
    inputs = {"datagrams": folder / "packets.pickle", "serial lines": folder / "packets.log"}
    inputs["datagrams"].write_bytes(pickle.dumps([(n / 100, it) for n, it in enumerate(datagrams)]))
    lines = (esp_csi(np.frombuffer(it[20:], np.int8), n * 10_000) for n, it in enumerate(datagrams))
    inputs["serial lines"].write_bytes(b"".join(lines))
    return inputs


def worker(release, tree):
    return subprocess.Popen(
        [sys.executable, Path(__file__).with_name("motion_speed_worker.py"), release],
        env=environment(tree),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def timed(process, path):
    print(path, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def compare(folder):
    """The best of many short rounds, taken in turn, so that a busy machine slows both alike."""
    unpack_earlier(folder)
    with worker("earlier", folder) as earlier, worker("present", ROOT) as present:
        for name, path in write_inputs(folder).items():
            rounds = [(timed(earlier, path), timed(present, path)) for _ in range(ROUNDS)]
            before, now = np.min(rounds, axis=0) / PACKETS * 1e6
            ratio = now.sum() / before.sum()
            print(f"{name}: {ratio:.2f} of {EARLIER}'s time, at {now.sum():.2f} us a packet")
            for stage, old, new in zip(STAGES, before, now, strict=True):
                print(f"  {stage}: {new:.2f} us, against {old:.2f}")


def detect(folder, minutes):
    """Peak memory in MB, and seconds."""
    rows = [",".join(map(str, row)) for row in CHANCE.integers(15, 25, (997, 52))]
    with (path := Path(folder, "room.csv")).open("w") as file:
        file.write(",".join(["time", *(f"a{tone}" for tone in range(52))]) + "\n")
        file.writelines(f"{number / 100},{rows[number % 997]}\n" for number in range(minutes * 6000))
    command, start = [sys.executable, "-c", DETECT, "motion", "detect", "--json", path], time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr) / 1024, time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch))
        (short, _), (long, seconds) = detect(scratch, 6), detect(scratch, 60)
    print(f"motion detect: an hour in {seconds:.1f} s, with {long / short:.2f} of the memory of six minutes")

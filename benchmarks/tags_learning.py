"""The time and memory that `tag learn` needs for 3 and 30 days of one tag, at one reading a second.

The readings are simulated, and take 75 MB of disk per receiver for 30 days. Needs Linux.

python -m benchmarks.tags_learning [RECEIVERS...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROW = b"0000000000.250,keys,r00,-00\n"


def readings(receivers, seconds, random):
    """dBm by second and receiver, of someone who stays a while at one of a house's places after another."""
    house = np.random.default_rng(0)
    scanners, places = house.uniform(0, 15, (receivers, 2)), house.uniform(0, 15, (40, 2))
    stays = random.integers(0, len(places), seconds // 120 + 1).repeat(120)[:seconds]
    metres = np.linalg.norm(places[stays, None] - scanners, axis=2) + 1
    return np.clip(-55 - 28 * np.log10(metres) + random.normal(0, 5, metres.shape), -99, -20).astype(int)


def write(path, receivers, days):
    def digits(numbers, count):
        return numbers.reshape(-1, 1) // 10 ** np.arange(count - 1, -1, -1) % 10 + ord("0")

    random = np.random.default_rng(1)
    with path.open("wb") as file:
        file.write(b"time,tag,receiver,rssi\n")
        for hour in range(24 * days):
            rows = np.tile(np.frombuffer(ROW, np.uint8), (3600 * receivers, 1))
            rows[:, :10] = digits(1_800_000_000 + 3600 * hour + np.arange(3600), 10).repeat(receivers, axis=0)
            rows[:, 21:23] = np.tile(digits(np.arange(receivers), 2), (3600, 1))
            rows[:, 25:27] = digits(-readings(receivers, 3600, random), 2)
            file.write(rows.tobytes())


def measure(*arguments):
    """The command's CPU seconds and peak megabytes."""
    process = subprocess.Popen(
        [sys.executable, "-m", "wavewarden", "tag", *arguments], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tag {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        recording, model = Path(folder, "readings.csv"), Path(folder, "model.json")
        for receivers in map(int, sys.argv[1:] or (4, 10)):
            times = []
            for days in (3, 30):
                write(recording, receivers, days)
                seconds, megabytes = measure("learn", recording, "--model", model)
                times.append(seconds)
                print(f"{receivers} receivers, {days} days: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
            print(f"  ten times the days took {times[1] / times[0]:.1f} times as long")
            write(recording, receivers, 1)
            print(f"  judging one day: {measure('detect', recording, '--model', model, '--json')[0]:.1f} s")

"""`wavewarden replay` on simulated logs of 50 sensors: ten days, and ten times as long.

python -m benchmarks.replay [TRIPS_A_SENSOR_A_DAY]
"""

import json
import random
import resource
import sys
import tempfile
from pathlib import Path

from tests.support.house import wavewarden_process

SENSORS, DOORS, DAY, START = 50, 5, 86_400, 1_800_000_000
AWAY = (8 * 3600, 17 * 3600)  # each day


def write_house(folder, days, trips, *, empty):
    """With `empty`, only a twentieth of the trips fall in the armed hours, and no door's."""
    rng, rows = random.Random(1), []
    for number in range(SENSORS):
        for _ in range(days * trips // (20 if number < DOORS else 1)):
            time = rng.uniform(0, days * DAY)
            while empty and AWAY[0] < time % DAY < AWAY[1] and (number < DOORS or rng.random() > 0.05):
                time = rng.uniform(0, days * DAY)
            rows += [(START + time, number, "on"), (START + time + rng.uniform(1, 30), number, "off")]
    lines = (f"{time:.2f},s{number},{state}\n" for time, number, state in sorted(rows))
    (folder / "log.csv").write_text("time,sensor,state\n" + "".join(lines))
    periods = (f"{START + day * DAY + AWAY[0]},{START + day * DAY + AWAY[1]}\n" for day in range(days))
    (folder / "armed.csv").write_text("start,end\n" + "".join(periods))
    sensors = {
        f"s{n}": {"topic": f"z/s{n}", "kind": "door" if n < DOORS else "motion"} for n in range(SENSORS)
    }
    (folder / "wavewarden.yaml").write_text(json.dumps({"sensors": sensors, "alarm": {}}))
    return len(rows)


def cpu_seconds(folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    files = (folder / "log.csv", "--armed", folder / "armed.csv", "--config", folder / "wavewarden.yaml")
    assert wavewarden_process("replay", *files, "--json").returncode == 0
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    for title, empty in (("a noisy empty home", True), ("somebody in all through the armed hours", False)):
        with tempfile.TemporaryDirectory() as name:
            print(title)
            costs = []
            for days in (10, 100):
                rows = write_house(Path(name), days, int(sys.argv[1]) if sys.argv[1:] else 100, empty=empty)
                costs.append(cpu_seconds(Path(name)))
                print(
                    f"  {days} days, {rows:,} rows: {costs[-1]:.1f} s of CPU ({costs[-1] / costs[0]:.1f} x)"
                )

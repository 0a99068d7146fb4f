"""The CPU time of the set-up commands for a small and a very large house, beside that of `--help`.

python -m benchmarks.setup_commands
"""

import asyncio
import resource
import tempfile
from pathlib import Path

from tests.support.house import wavewarden_process
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.zigbee2mqtt import bridge, paired


def cpu_seconds(*arguments, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = wavewarden_process(*arguments, stdin="", **options)
    assert not done.stderr.startswith(("Error", "Traceback")), done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


async def measure(sensors, folder):
    with Mosquitto(folder) as broker:
        async with Probe(broker.port, "nothing") as probe:
            await bridge(probe, *(paired(f"door_{number}", "contact") for number in range(sensors)))
        bare = cpu_seconds("--help")
        print(f"{sensors} sensors; --help takes {bare:.2f} s")
        commands = [
            ("init", "--port", broker.port, "--listen", 1),
            ("doctor",),
            ("dashboard",),
            ("blueprints",),
        ]
        for command in commands:
            seconds = cpu_seconds(*command, cwd=folder)
            print(f"  {command[0]:11}{seconds:.2f} s ({seconds / bare:.1f} x)")


def main():
    for size in (10, 100, 1000):
        with tempfile.TemporaryDirectory() as place:
            asyncio.run(measure(size, Path(place)))


if __name__ == "__main__":
    main()

"""First run in the app, as a real process, for a large simulated home (Linux only).

It times the proposal and the replay of ten days through ingress, and reads the app's memory. Home Assistant
is a stand-in that answers from memory, so the time that a real one takes to read its database is not in it.
python -m benchmarks.first_run [ENTITIES [SENSORS [MOVEMENTS_A_DAY]]]
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import aiohttp

from benchmarks.processes import cpu_seconds, peak_megabytes, resident_megabytes
from tests.settings.invented_home import family_home
from tests.settings.launched import CODE, Installation
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.supervisor import Supervisor
from tests.support.waiting import until

ADMINISTRATOR = {"id": "ann", "is_active": True, "is_owner": True, "group_ids": []}


def large_home(entities, sensors, movements):
    home = family_home()
    for number in range(entities - len(home.states)):
        room = f"Room {number % 20}"
        if number < sensors:
            kind = "motion" if number % 2 else "window"
            home.add(f"binary_sensor.{kind}_{number}", f"{kind} {number}", kind, room)
        else:
            home.add(
                f"sensor.reading_{number}", f"Reading {number}", "power", room, device=f"plug_{number // 8}"
            )
    home.past = {}
    home.live(movements)
    home.past = {entity: rows for entity, rows in home.past.items() if not entity.startswith("sensor.")}
    home.more_commands["config/auth/list"] = [ADMINISTRATOR]
    return home


def shared_megabytes(pid):
    """The memory of a process and its children, counting once what they share."""
    try:
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2].split()[0])
        children = [it.read_text().split() for it in Path(f"/proc/{pid}/task").glob("*/children")]
    except (OSError, IndexError):  # it has just ended
        return 0
    return own * 1024 / 1e6 + sum(shared_megabytes(child) for its in children for child in its)


async def measure(folder, broker, entities=2000, sensors=50, movements=5000):
    home = large_home(entities, sensors, movements)
    print(f"{len(home.states)} entities, {sum(map(len, home.past.values()))} rows of history")
    async with (
        home.serving() as section,
        Supervisor(folder, broker, SimpleNamespace(**section, user_id="ann")) as supervisor,
        aiohttp.ClientSession() as session,
        Probe(broker.port) as probe,
    ):
        await supervisor.start_app()
        await probe.online("bridge")
        app, process = Installation(None, supervisor.ingress_url, session), supervisor.process
        await until(app.answers)

        async def timed(what, **body):
            started, used = time.perf_counter(), cpu_seconds(process)
            answer = await app.call(what, **body)
            assert "refused" not in answer, answer
            seconds, cpu = time.perf_counter() - started, cpu_seconds(process) - used
            print(
                f"{what}: {seconds:.2f} s, {cpu:.2f} s of CPU, peak so far {peak_megabytes(process):.0f} MB"
            )
            return answer

        proposal = (await timed("proposal"))["proposal"]
        await timed("history", proposal=proposal)
        await timed("first-run", proposal=proposal, name="Ann", code=CODE)
        most = 0.0
        while not any(it["days"] for it in probe.values("wavewarden/walker/learning")):
            most = max(most, shared_megabytes(process.pid))
            await asyncio.sleep(0.05)
        print(f"the app afterwards: {resident_megabytes(process):.0f} MB")
        print(f"while it learns the walks, with its child processes: {most:.0f} MB")
        await timed("doctor")
        supervisor.log.write_text("")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (broker_folder := Path(scratch, "broker")).mkdir()
        with Mosquitto(broker_folder) as mosquitto:
            asyncio.run(measure(Path(scratch), mosquitto, *map(int, sys.argv[1:])))

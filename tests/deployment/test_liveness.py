"""The heartbeat file behind the containers' health check."""

import asyncio
import os
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.support.house import wavewarden_process
from tests.support.recorder import Recorder
from tests.support.waiting import until
from wavewarden.runtime import supervisor, watchdog
from wavewarden.simulation.broker import free_port

HANGS = """
import asyncio, re
from wavewarden.runtime import watchdog
watchdog.STALL_SECONDS = 1
def stuck_handler():
    re.match("(a+)+$", "a" * 99 + "b")  # holds the GIL, so no Python thread could step in
async def main():
    asyncio.get_running_loop().call_soon(stuck_handler)
    await watchdog.Watchdog().report()
asyncio.run(main())
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv(watchdog.FILE_VARIABLE, str(tmp_path / "heartbeat"))
    return tmp_path / "heartbeat"


async def test_one_actor_that_keeps_crashing_stops_the_heartbeat_until_it_recovers(house, file, monkeypatch):
    for module in (watchdog, supervisor):
        monkeypatch.setattr(module, "HEARTBEAT_SECONDS", 0.05)
    config, lives, repaired = house.configure(mqtt={"port": free_port()}), [], asyncio.Event()

    class Broken(Recorder):
        def start(self):
            lives.append(time.monotonic())
            if not repaired.is_set():
                raise RuntimeError("broken")

    shared = watchdog.Watchdog()
    actors = (supervisor.Supervisor(partial(kind, config), shared).run() for kind in (Recorder, Broken))
    work = asyncio.gather(*actors, shared.report())
    await until(lambda: len(lives) >= 4)
    assert not file.exists()
    repaired.set()
    await until(file.exists, "a heartbeat, although there is no broker")
    work.cancel()
    await asyncio.wait([work])


async def test_a_service_with_nothing_to_do_is_healthy(house, file):
    house.configure(alarm={})
    house.start("mold-detector")
    await until(file.exists)
    first = file.stat().st_mtime
    await until(lambda: file.stat().st_mtime > first)


def test_a_stalled_process_says_where_and_exits(file):
    done = subprocess.run(
        [sys.executable, "-c", HANGS], capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode == 1
    assert "in stuck_handler" in done.stderr


def test_a_file_that_cannot_be_written_is_an_error(house, tmp_path):
    house.configure(alarm={})
    environment = os.environ | {watchdog.FILE_VARIABLE: f"{tmp_path}/no/file"}
    done = wavewarden_process("run", "mold-detector", "--config", house.file, env=environment)
    assert done.returncode == 2
    assert f"{watchdog.FILE_VARIABLE}: cannot write" in done.stderr

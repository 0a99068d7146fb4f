"""The demo tells its whole story, and runs from an installed package outside the checkout."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.house import COMMAND, running
from tests.support.waiting import PATIENCE, until
from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden.simulation.demo import play_story, simulated_flat, use_keypad
from wavewarden.simulation.narrator import Narrator

ROOT = Path(__file__).parents[2]
START_SECONDS = 15  # of a newcomer's wait, left for learning and for the services to start

pytestmark = pytest.mark.timeout(600)  # each costs up to half a CPU minute, which a loaded machine stretches


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


def second_of(words, lines):
    """When the narrator first said these words, on the story's clock."""
    minutes, seconds = next(it for it in lines if words in it).split()[0].split(":")
    return 60 * int(minutes) + int(seconds)


def test_the_demo_starts_from_a_wheel_and_serves_until_ctrl_c(tmp_path):
    pip("wheel", ROOT, "--wheel-dir", tmp_path)
    pip("install", *tmp_path.glob("*.whl"), "--target", tmp_path / "site", "--no-compile")
    # The variable must not lead the demo away from its own broker.
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site"), "WAVEWARDEN_MQTT__PORT": "not a port"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # what it compiles shows which copy ran
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "demo"], cwd=tmp_path, env=environment, **pipes) as demo:
        try:
            said = ""
            while "Ann arms the alarm" not in said:  # the services are up
                line = demo.stdout.readline()
                assert line, said + demo.stderr.read()
                said += line
            with build_opener(ProxyHandler({})).open(re.search(r"http://\S+", said)[0]) as page:
                assert b"Wavewarden" in page.read()
        finally:
            demo.send_signal(signal.SIGINT)
        _, errors = demo.communicate(timeout=PATIENCE)
    assert (demo.returncode, errors) == (0, ""), said
    assert list((tmp_path / "site/wavewarden/simulation").glob("__pycache__/story.*"))


async def test_the_story_plays_to_its_end(clock, caplog, monkeypatch):
    typing = asyncio.Lock()

    async def ask_in_no_time(*arguments):
        """Checking a code takes real time, in which the entry delay must not be hurried."""
        async with typing:
            return await use_keypad(*arguments)

    monkeypatch.setattr("wavewarden.simulation.demo.use_keypad", ask_in_no_time)
    lines = []
    narrator = Narrator(lambda line, _: lines.append(line), clock)
    async with AsyncExitStack() as stack:
        config, csi_port = stack.enter_context(simulated_flat(narrator))
        for service in needed_services(config):
            actor = await stack.enter_async_context(
                running(SERVICES[service].actor_class()(config, clock=clock))
            )
            await until(lambda it=actor: it.health.totals["published"], f"{service} to connect")

        story = asyncio.create_task(play_story(config, csi_port, narrator, browser=False))
        while not story.done():
            async with typing:
                await clock.advance(0.1)
        said = "\n".join(lines)
        print(said)  # noqa: T201 (shown on failure)
        story.result()
    assert not [record for record in caplog.records if record.levelname == "ERROR"]

    residents, _, burglary = said.partition("A burglar climbs in")
    assert "SIMULATED" in residents
    assert residents.count("panel: armed away") == 2
    assert "DISARMED" in residents
    assert not any(alarm in residents for alarm in ("triggered", "unusual carrier", "a stranger"))

    events, _, incident = burglary.partition("explains what happened")
    assert events.index("TRIGGERED: study") < events.index("siren on") < events.index("He pockets")
    assert events.index("He pockets") < events.index("unusual carrier")
    assert "walker: a stranger" in events
    assert "_" not in residents + events
    begins, alarm, ends = (second_of(it, lines) for it in ("Ann arms", "TRIGGERED", "explains what"))
    assert alarm - begins < 60 - START_SECONDS
    assert ends - begins < 180 - START_SECONDS
    assert "[study > hall > kitchen" in incident
    assert "disarmed by ann" in incident

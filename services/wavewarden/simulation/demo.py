"""The demo: the real services and commands, around a simulated flat, in a temporary folder."""

import asyncio
import csv
import json
import logging
import os
import socket
import subprocess
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import yaml

from wavewarden.alarm_router.access.users import add_user
from wavewarden.alarm_router.outputs.incident_text import incident_lines
from wavewarden.alarm_router.storage.database import read_incidents
from wavewarden.alarm_router.storage.paths import database_file
from wavewarden.config.loader import VARIABLE_PREFIX, load_config
from wavewarden.console.actor import Console
from wavewarden.errors import WavewardenError
from wavewarden.launch import Launcher
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.offline.walks.files import EventReader
from wavewarden.runtime.supervisor import until_signal
from wavewarden.sealing.caller import ask_router
from wavewarden.simulation import habits
from wavewarden.simulation.broker import embedded_broker, free_port
from wavewarden.simulation.house import send_csi, send_reports
from wavewarden.simulation.narrator import Narrator, Printer
from wavewarden.simulation.scene import Scene
from wavewarden.simulation.settings import TAG_MODEL, WALK_MODEL, settings
from wavewarden.simulation.story import CODE, Story, StoryError
from wavewarden.timing import SYSTEM_CLOCK, until_first
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.access import Answer
from wavewarden_schemas.messages.commands import Command


def run_demo(show: Printer, *, browser: bool) -> None:
    logging.basicConfig(level=logging.ERROR)
    for variable in [name for name in os.environ if name.startswith(VARIABLE_PREFIX)]:
        del os.environ[variable]  # they would lead the demo to the user's real broker and data
    narrator = Narrator(show, SYSTEM_CLOCK)
    with simulated_flat(narrator) as (config, csi_port):
        console = partial(Console, banner=lambda: f"Simulated flat, code {CODE}. {narrator.caption}")
        story = play_story(config, csi_port, narrator, browser=browser)
        asyncio.run(until_signal([Launcher(Path(str(config.file)), console=console).run(), story]))


@contextmanager
def simulated_flat(narrator: Narrator) -> Iterator[tuple[Config, int]]:
    """Set up a broker, a user and learnt models. Yield the configuration and the port that takes CSI."""
    narrator.announce(
        "The flat and its people are SIMULATED; the services are real. Learning their habits..."
    )
    with tempfile.TemporaryDirectory(prefix="wavewarden-demo-") as folder, embedded_broker() as broker_port:
        csi_port, file = free_port(socket.SOCK_DGRAM), Path(folder, "wavewarden.yaml")
        file.write_text(_as_yaml(settings(broker_port, csi_port, free_port())), encoding="utf-8")
        now = narrator.clock.wall()
        with ThreadPoolExecutor() as pool:  # side by side, since a newcomer is waiting
            lessons = (
                pool.submit(_learn, "walk", habits.walk_rows(now), file.with_name("walks.csv"), WALK_MODEL),
                pool.submit(_learn, "tag", habits.enrolment_rows(now), file.with_name("keys.csv"), TAG_MODEL),
            )
        for lesson in lessons:
            lesson.result()
        config = load_config(file)
        add_user(config.data_dir, "ann", CODE)
        # With its history, the service can learn again when a walk is drawn in the console.
        WalkHistory(config.data_dir / "walks").add(EventReader(None).read(file.with_name("walks.csv")))
        narrator.announce(f"The console is at {config.console.url} and the code is {CODE}.")
        yield config, csi_port


def _as_yaml(values: object) -> str:
    """Through JSON, so that a point that is used twice gets no anchor."""
    return yaml.safe_dump(json.loads(json.dumps(values)), sort_keys=False, default_flow_style=None)


def _learn(kind: str, rows: Iterable[Iterable[object]], table: Path, model: str) -> None:
    """Save a table, and run the command that a user would to learn from it."""
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    command = [sys.executable, "-m", "wavewarden", kind, "learn", table.name, "--model", model]
    done = subprocess.run(command, cwd=table.parent, capture_output=True, text=True, check=False)
    if done.returncode:
        raise WavewardenError(f"the demo's `{kind} learn` failed: {done.stderr.strip()}")


async def play_story(config: Config, csi_port: int, narrator: Narrator, *, browser: bool) -> None:
    """Play the story to the running services, on the narrator's clock."""
    scene, clock = Scene(), narrator.clock
    keys = {name: link.key.get_secret_value() for name, link in config.links.items() if link.key}
    async with connect(config.mqtt) as session:
        if browser:  # the console listens by now; some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[config.console.url], daemon=True).start()
        telling = _tell(
            Story(scene, narrator, partial(use_keypad, config)),
            config,
            narrator,
            stay=browser,
        )
        devices = send_csi(scene, csi_port, clock, keys), _report_once_heard(scene, session, narrator)
        await until_first([narrator.listen(session), *devices, telling])


async def use_keypad(config: Config, command: Command) -> Answer:
    """On a connection of its own, as the command line does, so that the narrator misses no message."""
    async with connect(config.mqtt) as session:
        return await ask_router(session, config.data_dir, command)


async def _report_once_heard(scene: Scene, session: BrokerSession, narrator: Narrator) -> None:
    """A report from before the services listen would reach them as a retained one, which verifies nothing."""
    while not narrator.ready():
        await narrator.clock.sleep(0.1)
    await send_reports(scene, session, narrator.clock)


async def _tell(story: Story, config: Config, narrator: Narrator, *, stay: bool) -> None:
    ending = "The end."
    try:
        await story.play()
    except StoryError as error:
        if not stay:
            raise
        ending = f"The story ends early, perhaps because you used the keypad: {error}."
    else:
        narrator.announce("`wavewarden incidents last` explains what happened:")
        for incident in read_incidents(database_file(config.data_dir), 1):
            narrator.show("\n".join(incident_lines(incident, config.zone_info)), "plain")
    if stay:
        narrator.announce(f"{ending} Look around, arm the panel or draw a walk; Ctrl-C stops the demo.")
        await asyncio.Event().wait()

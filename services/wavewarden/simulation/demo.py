"""Staging the demo: the real services and commands, around a simulated flat, in a temporary folder."""

import asyncio
import logging
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import typer
import yaml

from wavewarden.cli import incidents
from wavewarden.config.loader import VARIABLE_PREFIX, load_config
from wavewarden.console.actor import Console
from wavewarden.errors import WavewardenError
from wavewarden.launch import service_tasks
from wavewarden.mqtt.session import connect
from wavewarden.offline.walks.files import EventReader
from wavewarden.runtime.supervisor import supervise_all, until_signal
from wavewarden.simulation import habits
from wavewarden.simulation.broker import embedded_broker, free_port
from wavewarden.simulation.house import send_csi, send_reports
from wavewarden.simulation.narrator import Narrator
from wavewarden.simulation.scene import Scene
from wavewarden.simulation.settings import TAG_MODEL, WALK_MODEL, settings
from wavewarden.simulation.story import CODE, Story, StoryError
from wavewarden.timing import until_first
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden_schemas.config.root import Config

_COLOURS = {"scene": "cyan", "alarm": "yellow", "sense": None}


def run_demo(*, browser: bool) -> None:
    logging.basicConfig(level=logging.ERROR)
    for variable in [name for name in os.environ if name.startswith(VARIABLE_PREFIX)]:
        del os.environ[variable]  # they would lead the demo to the user's real broker and data
    narrator = Narrator(lambda line, kind: typer.secho(line, fg=_COLOURS[kind], dim=kind == "sense"))
    narrator.scene("The flat and its people are SIMULATED; the services are real. Learning their habits...")
    with tempfile.TemporaryDirectory(prefix="wavewarden-demo-") as folder, embedded_broker() as broker_port:
        csi_port, file = free_port(socket.SOCK_DGRAM), Path(folder, "wavewarden.yaml")
        file.write_text(yaml.safe_dump(settings(broker_port, csi_port, free_port())), encoding="utf-8")
        _enrol(file)
        config, scene = load_config(file), Scene()
        # With its history, the service can learn again when a walk is drawn in the console.
        WalkHistory(config.data_dir / "walks").add(EventReader(None).read(file.with_name("walks.csv")))
        narrator.scene(f"The console is at {config.console.url} and the code is {CODE}.")
        console = partial(Console, config, banner=lambda: f"Simulated flat, code {CODE}. {narrator.caption}")
        flat = [send_csi(scene, csi_port), _perform(config, scene, narrator, browser=browser)]
        asyncio.run(until_signal([*service_tasks(config), *supervise_all([console]), *flat]))


def _enrol(file: Path) -> None:
    """Run the commands that a user would."""
    folder = file.parent
    habits.write_walks(folder / "walks.csv", time.time())
    habits.write_enrolment(folder / "keys.csv", time.time())
    commands = (
        ["walk", "learn", "walks.csv", "--model", WALK_MODEL],
        ["tag", "learn", "keys.csv", "--model", TAG_MODEL],
        ["user", "add", "ann", "--code-stdin", "--config", file.name],
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(_command, folder), commands))


def _command(folder: Path, words: list[str]) -> None:
    command = [sys.executable, "-m", "wavewarden", *words]
    done = subprocess.run(command, cwd=folder, input=CODE, capture_output=True, text=True, check=False)
    if done.returncode:
        raise WavewardenError(f"the demo's `{' '.join(words[:2])}` failed: {done.stderr.strip()}")


async def _perform(config: Config, scene: Scene, narrator: Narrator, *, browser: bool) -> None:
    async with connect(config.mqtt) as caller:
        if browser:  # the console listens by now; some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[config.console.url], daemon=True).start()
        telling = _tell(Story(scene, narrator, caller), config, narrator, stay=browser)
        await until_first([narrator.listen(caller), send_reports(scene, caller), telling])


async def _tell(story: Story, config: Config, narrator: Narrator, *, stay: bool) -> None:
    ending = "The end."
    try:
        await story.play()
    except StoryError as error:
        if not stay:
            raise
        ending = f"The story ends early, perhaps because you used the keypad: {error}."
    else:
        narrator.scene("`wavewarden incidents last` explains what happened:")
        incidents.show(config, "last", 1, as_json=False)
    if stay:
        narrator.scene(f"{ending} Look around, arm the panel or draw a walk; Ctrl-C stops the demo.")
        await asyncio.Event().wait()

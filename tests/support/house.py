"""A configuration in a folder, with its services as actors in this process or as real processes."""

import asyncio
import io
import itertools
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import yaml

from wavewarden.cli.app import main
from wavewarden.config.loader import load_config
from wavewarden.runtime.supervisor import Supervisor

COMMAND = [sys.executable, "-m", "wavewarden"]


_STREAMS = threading.Lock()


def wavewarden_process(*arguments, stdin=None, **options):
    """Run the command as a user would, and return the finished process."""
    words = [*COMMAND, *map(str, arguments)]
    return subprocess.run(words, input=stdin, capture_output=True, text=True, check=False, **options)


def wavewarden(*arguments, stdin=None, cwd=".", env=None):
    """The same in this process, which saves starting Python. One command runs at a time."""
    words, out, errors = list(map(str, arguments)), io.StringIO(), io.StringIO()
    with (
        _STREAMS,
        chdir(cwd),
        patch.dict(os.environ, env or {}, clear=bool(env)),
        patch("sys.stdin", io.TextIOWrapper(io.BytesIO((stdin or "").encode()))),
        redirect_stdout(out),
        redirect_stderr(errors),
        ThreadPoolExecutor(1) as thread,  # the command needs an event loop of its own
    ):
        ending = thread.submit(main, words).exception()
    if not isinstance(ending, SystemExit):
        raise ending
    return subprocess.CompletedProcess(words, ending.code or 0, out.getvalue(), errors.getvalue())


@asynccontextmanager
async def running(actor):
    """One life of an actor. A crash fails the test, and so does a handler that broke on a message."""
    supervisor = Supervisor(lambda: actor)
    started, task = supervisor.started, asyncio.create_task(supervisor.live(actor))
    task.add_done_callback(lambda _: started.set())
    driven = getattr(actor.clock, "actors", [])
    driven.append(actor)
    try:
        await started.wait()
        yield actor
    finally:
        driven.remove(actor)
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
    assert not actor.health.totals["failed"], "a handler raised; see the log"


class House:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port
        self.file = folder / "wavewarden.yaml"
        self._processes = []
        self._numbers = itertools.count()

    def configure(self, **sections):
        """Write `wavewarden.yaml` for the test's broker, and return it as loaded."""
        sections["mqtt"] = {"host": "127.0.0.1", "port": self.port, **sections.get("mqtt", {})}
        self.file.write_text(yaml.safe_dump(sections, allow_unicode=True), encoding="utf-8")
        return load_config(self.file)

    def command(self, *arguments, **options):
        return wavewarden(*arguments, "--config", self.file, **options)

    def add_user(self, name="ann", code="0123", *options):
        done = self.command("user", "add", name, "--code-stdin", *options, stdin=f"{code}\n")
        assert done.returncode == 0, done.stderr

    def start(self, *arguments, **options):
        """`wavewarden run ARGUMENTS` as a process, whose `log` is the path of its output."""
        log = self.folder / f"run-{next(self._numbers)}.log"
        with log.open("w") as output:
            command = [*COMMAND, "run", *arguments, "--config", self.file]
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        process.log = log
        self._processes.append(process)
        return process

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()
            sys.stdout.write(
                f"--- {process.args[3:-2]}\n{process.log.read_text()[-3000:]}"
            )  # shown on failure

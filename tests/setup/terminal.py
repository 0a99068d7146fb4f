"""A user at a real terminal."""

import os
import pty
import select
import subprocess

from tests.support.house import COMMAND
from tests.support.waiting import PATIENCE


class Terminal:
    """Runs `wavewarden ARGUMENTS` on a pty. `screen` is all that it has shown."""

    def __init__(self, *arguments, **options):
        self._keyboard, device = pty.openpty()
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,  # or hidden prompts would go to the terminal that runs the tests
            **options,
        )
        os.close(device)
        self.screen, self._read_up_to = "", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)

    def expect(self, text):
        while (place := self.screen.find(text, self._read_up_to)) < 0:
            assert self._read(), f"it ended before showing {text!r}:\n{self.screen}"
        self._read_up_to = place + len(text)

    def answer(self, question, text):
        self.expect(question)
        self.expect(": ")  # the space comes once a hidden prompt has turned the echo off
        os.write(self._keyboard, f"{text}\n".encode())

    def finish(self):
        while self._read():
            pass
        return self.process.wait(PATIENCE)

    def _read(self):
        assert select.select([self._keyboard], [], [], PATIENCE)[0], f"it is stuck at:\n{self.screen}"
        try:
            self.screen += (chunk := os.read(self._keyboard, 4096)).decode(errors="replace")
        except OSError:  # the process has closed its end
            return False
        return bool(chunk)

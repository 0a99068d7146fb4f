"""Telling a container engine, or any other supervisor, a stalled process from a live one."""

import asyncio
import faulthandler
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from wavewarden.errors import UsageError
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS

FILE_VARIABLE = "WAVEWARDEN_HEARTBEAT_FILE"
STALL_SECONDS = 30  # longer than any handler takes, even on a swapping Raspberry Pi


class Watchdog:
    """Touches a file while every actor's inbox turns, so that a health check need only read its age."""

    def __init__(self) -> None:
        self._beats: dict[object, float] = {}

    @contextmanager
    def expecting(self, actor: object) -> Iterator[None]:
        """Hold the process for stalled unless this actor keeps calling `beat` from its inbox."""
        self._beats[actor] = -math.inf
        try:
            yield
        finally:
            del self._beats[actor]

    def beat(self, actor: object) -> None:
        if actor in self._beats:
            self._beats[actor] = time.monotonic()

    async def report(self) -> NoReturn:
        """Keep touching the file that the environment names, if it names one."""
        if not os.environ.get(FILE_VARIABLE):
            await asyncio.Event().wait()
        file = Path(os.environ[FILE_VARIABLE])
        try:
            while True:
                # Docker restarts a container that exits, but leaves an unhealthy one as it is.
                # This timer needs neither the loop nor the GIL, and logs where the process hung.
                faulthandler.dump_traceback_later(STALL_SECONDS, exit=True, file=2)
                overdue = time.monotonic() - 2 * HEARTBEAT_SECONDS
                if all(beat > overdue for beat in self._beats.values()):
                    file.touch()  # noqa: ASYNC240  # it lies in memory, and a thread would cost more
                await asyncio.sleep(HEARTBEAT_SECONDS)
        except OSError as error:
            raise UsageError(f"{FILE_VARIABLE}: cannot write {file}: {error.strerror}") from None
        finally:
            faulthandler.cancel_dump_traceback_later()

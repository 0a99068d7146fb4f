"""Telling a container engine, or any other supervisor, a stalled process from a live one."""

import asyncio
import faulthandler
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from wavewarden.errors import UsageError
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS

FILE_VARIABLE = "WAVEWARDEN_HEARTBEAT_FILE"
STALL_SECONDS = 30


class Watchdog:
    """Touches a file while every actor's inbox turns, so that a health check need only read its age."""

    def __init__(self) -> None:
        self._beats: dict[object, float] = {}

    def pulse(self) -> Callable[[], None]:
        """What one more actor must call from its inbox at each heartbeat."""

        def beat() -> None:
            self._beats[beat] = time.monotonic()

        self._beats[beat] = -math.inf
        return beat

    async def report(self, file: Path) -> NoReturn:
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

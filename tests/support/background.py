"""Doing something again and again while a test goes on, as a device would."""

import asyncio
import itertools
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def repeatedly(act, pause):
    """Call `act(0)`, `act(1)` and so on. If one raises, so does leaving the block."""

    async def forever():
        for number in itertools.count():
            act(number)
            await asyncio.sleep(pause)

    task = asyncio.create_task(forever())
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

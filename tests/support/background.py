"""Doing something again and again while a test goes on, as a device would."""

import asyncio
import itertools
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def in_background(work):
    """Run a coroutine beside a block. If it raises, so does leaving the block."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def repeatedly(act, pause):
    """Call `act(0)`, `act(1)` and so on beside a block."""

    async def forever():
        for number in itertools.count():
            act(number)
            await asyncio.sleep(pause)

    return in_background(forever())

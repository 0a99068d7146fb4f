"""Waiting on conditions, so that tests are quick on a fast machine and right on a slow one."""

import asyncio
import inspect
import time

PATIENCE = 30


async def until(condition, what="the condition", seconds=PATIENCE):
    """Return the first true value of `condition`, which may be async."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        await asyncio.sleep(0.02)

"""The clock that services read, and helpers that wait or hold back."""

import asyncio
import random
import time
from collections.abc import Callable, Coroutine, Hashable, Iterable, Iterator
from typing import Any

RECORDER_SECONDS = 75.0
"""The pace of a wavering value that Home Assistant records: under 60 states in a quiet hour."""


class Clock:
    """The time of a running service. Tests pass a clock that they can move forward."""

    def now(self) -> float:
        """Seconds on a steady clock, which setting the system's time does not move."""
        return time.monotonic()

    def wall(self) -> float:
        """Unix seconds."""
        return time.time()

    def call_at(self, when: float, callback: Callable[[], object]) -> asyncio.Handle:
        """Call back once `now` has reached `when`."""
        return asyncio.get_running_loop().call_later(when - self.now(), callback)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


SYSTEM_CLOCK = Clock()


class Throttle:
    """Lets a message through at once when its content changes, and seldom when it does not."""

    def __init__(self, seconds: float = RECORDER_SECONDS) -> None:
        self._seconds = seconds
        self._last: dict[Hashable, tuple[float, object]] = {}

    def due(self, subject: Hashable, now: float, fingerprint: object = None) -> bool:
        """Whether to report `subject` now: its fingerprint has changed, or the interval has passed."""
        last = self._last.get(subject)
        if last and last[1] == fingerprint and now - last[0] < self._seconds:
            return False
        self._last[subject] = (now, fingerprint)
        return True


def backoff(longest: float = 4.0) -> Iterator[float]:
    """Yield waits that double, with jitter so that services do not all come back at once."""
    wait = 0.1
    while True:
        yield wait * random.uniform(0.75, 1.0)
        wait = min(2 * wait, longest)


async def until_first(work: Iterable[Coroutine[Any, Any, object]]) -> None:
    """Run everything until one part returns or raises, and then cancel the rest."""
    tasks = [asyncio.create_task(part) for part in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

"""A clock that runs like the real one, and that a test can also move forward."""

import asyncio
import heapq
import itertools

from tests.support.background import in_background
from wavewarden.timing import Clock

STEP = 0.25


class DrivenClock(Clock):
    """Give one to each actor of a test. Sockets, brokers and other processes keep the real time.

    Time moves in small steps, and each waits for the actors to handle and send all that they have,
    so heartbeats keep arriving through the real broker however far it is moved.
    """

    def __init__(self):
        self.actors = []
        """Those that are `running`."""
        self._ahead = 0.0
        self._timers = []
        self._order = itertools.count()

    def now(self):
        return super().now() + self._ahead

    def wall(self):
        return super().wall() + self._ahead

    def call_at(self, when, callback):
        def once():
            if not (handle.cancelled() or called):
                called.append(True)
                callback()

        called, handle = [], super().call_at(when, once)
        heapq.heappush(self._timers, (when, next(self._order), once))
        return handle

    async def sleep(self, seconds):
        over = asyncio.Event()
        handle = self.call_at(self.now() + seconds, over.set)
        try:
            await over.wait()
        finally:
            handle.cancel()

    def jump(self, seconds):
        """Move at once, as time does for a process that is frozen."""
        self._ahead += seconds
        while self._timers and self._timers[0][0] <= self.now():
            heapq.heappop(self._timers)[2]()

    async def advance(self, seconds, step=STEP):
        """Let that many seconds pass, with the actors keeping up."""
        end = self.now() + seconds
        await self._settle()
        while (left := end - self.now()) > 0:
            self.jump(min(left, step))
            await self._settle()

    def hurrying(self, step=STEP):
        """Let time pass as fast as the actors keep up, while the test waits for something."""
        return in_background(self.advance(float("inf"), step))

    async def _settle(self):
        for _ in range(2):  # once for what was sent, and once for what that set off
            await asyncio.sleep(0.002)
            for actor in list(self.actors):
                while actor in self.actors and not actor.inbox.empty:
                    await asyncio.sleep(0)
                await actor.outbox.flushed()

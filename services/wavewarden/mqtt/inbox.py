"""An actor's inbox: one job at a time, decisions before streams, and never unbounded."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import NoReturn

from wavewarden.timing import Clock
from wavewarden_schemas.messages.service import SILENCE_SECONDS

Job = Callable[[], object]

MAX_DECISIONS = 20_000  # messages, in an inbox or an outbox
MAX_STREAMED = 500  # likewise; about a second of windows from 100 links
_READ_AHEAD = 64  # turns of the event loop


class Inbox:
    """The queue of an actor's jobs: messages to handle, timers that are due, and finished tasks."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._decisions: deque[tuple[float, Job]] = deque()
        self._streamed: deque[tuple[float, Job]] = deque(maxlen=MAX_STREAMED)
        self._filled = asyncio.Event()
        self._arrivals = 0
        self._lag = 0.0
        self._last_turn = self.clock.now()
        self._late_until = 0.0

    def post(self, job: Job) -> None:
        """Queue the actor's own work, such as a timer. It is never dropped."""
        self._decisions.append((self.clock.now(), job))
        self._filled.set()

    def offer_decision(self, job: Job) -> bool:
        """Queue a job that must not be dropped; False if a flood has left no room."""
        room = len(self._decisions) < MAX_DECISIONS
        if room:
            self.post(job)
        return room

    def offer_stream(self, job: Job) -> bool:
        """Queue a job that may be dropped; False if that pushed out the oldest."""
        room = len(self._streamed) < MAX_STREAMED
        self._streamed.append((self.clock.now(), job))
        self._arrivals += 1
        self._filled.set()
        return room

    @property
    def late(self) -> bool:
        """Whether the present job may have waited too long to be obeyed."""
        return self._last_turn <= self._late_until

    @property
    def empty(self) -> bool:
        return not self._filled.is_set()

    def take_lag(self) -> float:
        """The longest wait since the last call, in seconds."""
        lag, self._lag = self._lag, 0.0
        return lag

    async def run(self) -> NoReturn:
        """Do jobs until one raises."""
        while True:
            await self._filled.wait()
            await self._read_ahead()
            queued, job = (self._decisions or self._streamed).popleft()
            if not self._decisions and not self._streamed:
                self._filled.clear()
            self._note_turn(queued)
            job()
            if self._filled.is_set():
                await asyncio.sleep(0)  # let sockets and neighbouring actors have a turn

    async def _read_ahead(self) -> None:
        """Let a backlog leave the socket: there it could neither be dropped nor overtaken."""
        seen = -1
        for _ in range(_READ_AHEAD):
            if self._decisions or seen == self._arrivals:
                return
            seen = self._arrivals
            await asyncio.sleep(0)

    def _note_turn(self, queued: float) -> None:
        now = self.clock.now()
        self._lag = max(self._lag, now - queued)
        # Heartbeats pass through here, so a long gap means that the process was frozen,
        # and what it reads next has been lying in the socket.
        if now - self._last_turn > SILENCE_SECONDS:
            self._late_until = now + 1
        elif now - queued > SILENCE_SECONDS:
            self._late_until = max(self._late_until, now)
        self._last_turn = now


class Timer:
    """Posts a job to an inbox after a delay, or at a steady period. It ignores the wall clock."""

    def __init__(self, inbox: Inbox, seconds: float, job: Job, *, repeat: bool = False) -> None:
        self._inbox, self._job = inbox, job
        self._period = seconds if repeat else None
        self._schedule(inbox.clock.now() + seconds)

    def cancel(self) -> None:
        self._handle.cancel()

    def _schedule(self, due: float) -> None:
        self._due = due
        self._handle = self._inbox.clock.call_at(due, lambda: self._inbox.post(self._fire))

    def _fire(self) -> None:
        if self._handle.cancelled():  # while it waited in the inbox
            return
        if self._period is not None:
            now, due = self._inbox.clock.now(), self._due + self._period
            self._schedule(due if due >= now else now + self._period)  # turns missed in a stall are dropped
        self._job()

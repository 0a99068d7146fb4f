"""Serving requests one at a time and in order, with their codes hashed beside the inbox."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from wavewarden.alarm_router.core.permissions import CodeOwner, CommandRefusedError
from wavewarden.runtime.actor import Actor
from wavewarden.timing import Throttle
from wavewarden_schemas.messages.service import SILENCE_SECONDS

MAX_WAITING = 100  # requests; hashing that many takes a few seconds
MAX_REFUSALS_A_SECOND = 10  # more than people cause
_FLOOD_REASONS = ("locked_out", "busy")

T = TypeVar("T")
Refuse = Callable[[CommandRefusedError], object]


class QueuedRequest(NamedTuple):
    """A request's steps. The first two refuse by raising CommandRefusedError."""

    code: str | None
    precheck: Callable[[], object]
    carry_out: Callable[[CodeOwner | None], object]
    refuse: Refuse | None
    """Answers the caller, if it waits for an answer."""


class RequestQueue:
    """Looks up each request's code, and bounds what a flood of requests can cost."""

    def __init__(
        self,
        actor: Actor,
        code_finder: Callable[[str], Callable[[], CodeOwner | None]],
        on_refusal: Refuse,
    ) -> None:
        self._actor, self._code_finder, self._on_refusal = actor, code_finder, on_refusal
        self._waiting: deque[tuple[QueuedRequest, float]] = deque()
        self._refusals: deque[float] = deque(maxlen=MAX_REFUSALS_A_SECOND)
        self._floods = Throttle(1)
        self._hasher = ThreadPoolExecutor(1)  # each thread would keep a hash's worth of memory
        self._hashing = False

    @property
    def busy(self) -> bool:
        return self._hashing

    def close(self) -> None:
        self._hasher.shutdown(wait=False, cancel_futures=True)

    def submit(self, request: QueuedRequest) -> None:
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append((request, self._actor.clock.now()))
            self._serve()
        else:
            self.refuse(CommandRefusedError("busy", "too many commands are waiting"), request.refuse)

    def hash_beside(self, work: Callable[[], T], then: Callable[[asyncio.Future[T]], object]) -> None:
        """Run work that hashes codes in the thread. The next request waits for it."""

        def finished(outcome: asyncio.Future[T]) -> None:
            self._hashing = False
            then(outcome)
            self._serve()

        self._hashing = True
        self._actor.offload(asyncio.wrap_future(self._hasher.submit(work)), finished)

    def refuse(self, refusal: CommandRefusedError, answer: Refuse | None = None) -> None:
        """Answers to a flood would queue up in front of an alarm, so past a rate they are only counted."""
        now = self._actor.clock.now()
        self._actor.health.count("commands_refused")
        if len(self._refusals) == MAX_REFUSALS_A_SECOND and now - self._refusals[0] < 1:
            return
        if news := refusal.reason not in _FLOOD_REASONS or self._floods.due(refusal.reason, now):
            self._on_refusal(refusal)
        if answer:
            answer(refusal)
        if answer or news:
            self._refusals.append(now)

    def _serve(self) -> None:
        while self._waiting and not self._hashing:
            self._start(*self._waiting.popleft())

    def _start(self, request: QueuedRequest, arrived: float) -> None:
        try:
            request.precheck()
        except CommandRefusedError as refusal:
            self.refuse(refusal, request.refuse)
            return
        if request.code:
            self.hash_beside(
                self._code_finder(request.code), lambda it: self._finish(request, arrived, it.result())
            )
        else:
            self._finish(request, arrived, None)

    def _finish(self, request: QueuedRequest, arrived: float, owner: CodeOwner | None) -> None:
        try:
            if self._actor.clock.now() - arrived > SILENCE_SECONDS:
                raise CommandRefusedError(
                    "late", "the command waited too long to be carried out; send it again"
                )
            request.carry_out(owner)
        except CommandRefusedError as refusal:
            self.refuse(refusal, request.refuse)

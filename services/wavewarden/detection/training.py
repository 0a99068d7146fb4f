"""Training in a short-lived process, so that no service keeps scikit-learn in memory."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from multiprocessing.connection import Connection
from typing import Any, Generic, ParamSpec, TypeVar, cast

from wavewarden.errors import DeclinedError, WavewardenError
from wavewarden.runtime.actor import Actor

A = ParamSpec("A")
T = TypeVar("T")


class TrainingJob(Generic[T]):
    """Runs one training at a time beside an actor's inbox, and drops the outcome of a cancelled one.

    Jobs that share a `lock` take turns, since each process holds scikit-learn. The deadline
    starts with a job's turn.
    """

    def __init__(
        self, actor: Actor, *, deadline_seconds: float | None = None, lock: asyncio.Lock | None = None
    ) -> None:
        self._actor, self._deadline_seconds, self._lock = actor, deadline_seconds, lock
        self._task: asyncio.Future[T] | None = None

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(
        self,
        train: Callable[[], Awaitable[T]],
        on_result: Callable[[T], object],
        on_error: Callable[[WavewardenError], object],
    ) -> None:
        """Start in place of any running training. `on_error` also gets what `on_result` raises."""

        def finished(task: asyncio.Future[T]) -> None:
            if task is not self._task:  # cancelled while the outcome waited in the inbox
                task.exception()
                return
            self._task = None
            try:
                on_result(task.result())
            except WavewardenError as error:
                on_error(error)

        self.cancel()
        self._task = self._actor.offload(self._run(train), finished)

    def cancel(self) -> None:
        """Stop the training, if there is one. Neither of its callbacks is called."""
        if self._task:
            self._task.cancel()
            self._task = None

    async def _run(self, train: Callable[[], Awaitable[T]]) -> T:
        try:  # on the real clock, because the training process lives by it
            async with self._lock or nullcontext(), asyncio.timeout(self._deadline_seconds):
                return await train()
        except TimeoutError:
            raise DeclinedError(f"training took over {self._deadline_seconds} s") from None


async def in_subprocess(function: Callable[A, T], *args: A.args, **kwargs: A.kwargs) -> T:
    """Call a module-level function in a new process. Cancelling kills it; a failure is a WavewardenError."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(theirs,), daemon=True)
    process.start()
    theirs.close()

    def exchange() -> Any:
        with ours:
            ours.send((function, args, kwargs))
            return ours.recv()

    try:
        outcome = await asyncio.to_thread(exchange)
    except (EOFError, OSError):
        raise WavewardenError("training failed; the log has the cause, unless memory ran out") from None
    finally:
        process.kill()
        await asyncio.to_thread(process.join)
    if isinstance(outcome, WavewardenError):
        raise outcome
    return cast("T", outcome)


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the service too, which then kills us
    if hasattr(os, "nice"):
        os.nice(10)  # detection comes first
    function, args, kwargs = pipe.recv()
    try:
        pipe.send(function(*args, **kwargs))
    except WavewardenError as error:
        pipe.send(error)

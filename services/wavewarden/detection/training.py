"""Training in a short-lived process, so that no service keeps scikit-learn in memory."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar, cast

from wavewarden.errors import WavewardenError

A = ParamSpec("A")
T = TypeVar("T")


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

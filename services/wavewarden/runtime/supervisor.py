"""Running actors: connect them, restart one that crashes, and say goodbye on every exit."""

import asyncio
import hashlib
import os
import signal
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from wavewarden.runtime.actor import Actor
from wavewarden.runtime.client import Access, Client
from wavewarden.runtime.connection import Connection, backoff
from wavewarden.runtime.errors import WavewardenError
from wavewarden.runtime.liveness import FILE_VARIABLE, Liveness
from wavewarden.runtime.presence import Presence
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS

_GOODBYE_SECONDS = 2
_STEADY_SECONDS = 60


def _client_id(actor: Actor, access: Access) -> str:
    """A kept session is found by its id. Other ids are unique, so that rivals cannot evict each other."""
    name = f"{actor.prefix}-{actor.service}".replace("/", "-")
    if not actor.keeps_session:
        return f"{name}-{actor.run}"
    # Any account that knows the id may take the session over, so only the password leads to it.
    secret = hashlib.pbkdf2_hmac("sha256", (access.password() or "").encode(), name.encode(), 20_000, 6)
    return f"{name}-{actor.instance}-{secret.hex()}"


async def run_actor(actor: Actor, started: Callable[[], object] = lambda: None) -> NoReturn:
    """One life of an actor, until it crashes or is cancelled."""
    access, presence = Access.of(actor.config.mqtt), Presence(actor)
    identifier = _client_id(actor, access)

    def new_client() -> Client:
        will = presence.offline("connection lost")
        return Client(access, identifier, actor.routes.deliver, will=will, keep_session=actor.keeps_session)

    def changed(up: bool) -> None:
        if up:
            actor.log.info("connected to %s", access)
            actor.inbox.post(presence.beat)
        actor.inbox.post(partial(actor.connection_changed, up))

    connection = Connection(new_client, actor.routes, actor.outbox, actor.health, changed)
    keeping, reason = None, "stopped"
    try:
        actor.start()
        presence.start()
        started()
        keeping = asyncio.create_task(connection.keep())
        keeping.add_done_callback(lambda task: actor.inbox.post(task.result))
        await actor.inbox.run()
    except Exception as error:
        reason = f"crashed: {type(error).__name__}"
        raise
    finally:
        await actor.cancel_tasks()
        try:
            actor.stop()
        finally:
            if keeping and not keeping.done():
                actor.outbox.put(presence.offline(reason))
                connection.close()
                with suppress(TimeoutError):  # which drops the socket, so the will says it instead
                    await asyncio.wait_for(keeping, _GOODBYE_SECONDS if connection.up else 0)


async def supervise(new_actor: Callable[[], Actor], pulse: Callable[[], object] = lambda: None) -> NoReturn:
    """Keep an actor alive. Only a refusal at its very first start, such as a held lock, is final."""
    clock, waits = asyncio.get_running_loop().time, backoff()
    has_run = asyncio.Event()

    def started() -> None:
        has_run.set()
        actor.every(HEARTBEAT_SECONDS, pulse)

    while True:
        actor, began = new_actor(), clock()
        try:
            await run_actor(actor, started)
        except WavewardenError as error:
            if not has_run.is_set():
                raise
            actor.log.error("%s; restarting", error)
        except Exception:
            actor.log.exception("crashed; restarting")
        if (task := asyncio.current_task()) and task.cancelling():  # it crashed while stopping
            raise asyncio.CancelledError
        if clock() - began > _STEADY_SECONDS:
            waits = backoff()
        await asyncio.sleep(next(waits))


def supervise_all(new_actors: Iterable[Callable[[], Actor]]) -> list[Coroutine[Any, Any, object]]:
    """The work of a process: its actors, and the heartbeat file if the environment names one."""
    liveness = Liveness()
    work = [supervise(new_actor, liveness.pulse()) for new_actor in new_actors]
    file = os.environ.get(FILE_VARIABLE)
    return [*work, liveness.report(Path(file))] if file else [*work]


async def until_signal(work: Iterable[Coroutine[Any, Any, object]]) -> None:
    """Run everything until one part ends, or SIGTERM or SIGINT arrives, and then stop all cleanly."""
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows: Ctrl-C cancels the main task instead
            loop.add_signal_handler(number, signalled.set)
    await until_first([*work, signalled.wait()])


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

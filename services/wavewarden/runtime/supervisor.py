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

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import BrokerCredentials, Client
from wavewarden.mqtt.connection import Connection
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.heartbeat import StatusHeartbeat
from wavewarden.runtime.watchdog import FILE_VARIABLE, Watchdog
from wavewarden.timing import backoff, until_first
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS

_GOODBYE_SECONDS = 2  # to send the last messages; container engines allow 10
_RECOVERED_SECONDS = 60  # an actor that lived this long is restarted at once


def _client_id(actor: Actor, access: BrokerCredentials) -> str:
    """A kept session is found by its id. Other ids are unique, so that rivals cannot evict each other."""
    name = f"{actor.prefix}-{actor.service}".replace("/", "-")
    if not actor.keeps_session:
        return f"{name}-{actor.run_id}"
    # Any account that knows the id may take the session over, so only the password leads to it.
    secret = hashlib.pbkdf2_hmac("sha256", (access.password() or "").encode(), name.encode(), 20_000, 6)
    return f"{name}-{actor.instance}-{secret.hex()}"


async def run_actor(actor: Actor, started: Callable[[], object] = lambda: None) -> NoReturn:
    """One life of an actor, until it crashes or is cancelled."""
    access, heartbeat = BrokerCredentials.of(actor.config.mqtt), StatusHeartbeat(actor)
    identifier = _client_id(actor, access)

    def new_client() -> Client:
        will = heartbeat.offline("connection lost")
        return Client(
            access, identifier, actor.subscriptions.deliver, will=will, keep_session=actor.keeps_session
        )

    def changed(up: bool) -> None:
        if up:
            actor.log.info("connected to %s", access)
            actor.inbox.post(heartbeat.beat)
        actor.inbox.post(partial(actor.connection_changed, up))

    connection = Connection(new_client, actor.subscriptions, actor.outbox, actor.health, changed)
    keeping, reason = None, "stopped"
    try:
        actor.start()
        heartbeat.start()
        actor.subscriptions.closed = True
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
                actor.outbox.put(heartbeat.offline(reason))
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
        if clock() - began > _RECOVERED_SECONDS:
            waits = backoff()
        await asyncio.sleep(next(waits))


def supervise_all(new_actors: Iterable[Callable[[], Actor]]) -> list[Coroutine[Any, Any, object]]:
    """The work of a process: its actors, and the heartbeat file if the environment names one."""
    watchdog = Watchdog()
    work = [supervise(new_actor, watchdog.pulse()) for new_actor in new_actors]
    file = os.environ.get(FILE_VARIABLE)
    return [*work, watchdog.report(Path(file))] if file else [*work]


async def until_signal(work: Iterable[Coroutine[Any, Any, object]]) -> None:
    """Run everything until one part ends, or SIGTERM or SIGINT arrives, and then stop all cleanly."""
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows: Ctrl-C cancels the main task instead
            loop.add_signal_handler(number, signalled.set)
    await until_first([*work, signalled.wait()])

"""Running actors: connect them, restart one that crashes, and say goodbye on every exit."""

import asyncio
import hashlib
import signal
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import BrokerCredentials, Client
from wavewarden.mqtt.connection import Connection
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.heartbeat import StatusHeartbeat
from wavewarden.runtime.watchdog import Watchdog
from wavewarden.timing import backoff, until_first
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Problem

_GOODBYE_SECONDS = 2  # to send the last messages; container engines allow 10
_FINISHING_SECONDS = 5  # that a reload waits for requests; the router hashes its longest queue in that time
_RECOVERED_SECONDS = 60  # an actor that lived this long is restarted at once


def _client_id(actor: Actor, credentials: BrokerCredentials) -> str:
    """A kept session is found by its id. Other ids are unique, so that rivals cannot evict each other."""
    name = f"{actor.prefix}-{actor.service}".replace("/", "-")
    if not actor.keeps_session:
        return f"{name}-{actor.run_id}"
    # Any account that knows the id may take the session over, so only the password leads to it.
    secret = hashlib.pbkdf2_hmac("sha256", (credentials.password() or "").encode(), name.encode(), 20_000, 6)
    return f"{name}-{actor.session_name}-{secret.hex()}"


class Supervisor:
    """Keeps one actor alive and connected, and hands its connection on when the settings change."""

    def __init__(
        self, new_actor: Callable[[], Actor], watchdog: Watchdog | None = None, *, may_refuse: bool = True
    ) -> None:
        self._new_actor, self._watchdog, self._may_refuse = new_actor, watchdog or Watchdog(), may_refuse
        self._reloading = asyncio.Event()
        self._settings_problem: Problem | None = None
        self._actor: Actor | None = None
        self.started = asyncio.Event()

    async def run(self) -> NoReturn:
        """Restart the actor whenever it crashes. Only a refusal at its very first start is final."""
        clock, waits = asyncio.get_running_loop().time, backoff()
        with self._watchdog.expecting(self):
            while True:
                self._reloading.clear()
                actor, began = self._new_actor(), clock()
                try:
                    await self.live(actor)
                except WavewardenError as error:
                    if self._may_refuse and not self.started.is_set():
                        raise
                    actor.log.error("%s; restarting", error)
                except Exception:
                    actor.log.exception("crashed; restarting")
                if (task := asyncio.current_task()) and task.cancelling():  # it crashed while stopping
                    raise asyncio.CancelledError
                if clock() - began > _RECOVERED_SECONDS:
                    waits = backoff()
                await asyncio.sleep(next(waits))

    def reload(self, new_actor: Callable[[], Actor]) -> None:
        """Put a new actor in place of the running one. The connection stays, so no message is lost."""
        self._new_actor = new_actor
        self._reloading.set()

    def set_settings_problem(self, problem: Problem | None) -> None:
        self._settings_problem = problem
        if self._actor:
            self._actor.health.set_problem("settings", problem)

    async def live(self, actor: Actor) -> NoReturn:
        """Run an actor, and those that take over from it, until one crashes or this is cancelled."""
        credentials, self._heartbeat = BrokerCredentials.of(actor.config.mqtt), StatusHeartbeat(actor)
        identifier = _client_id(actor, credentials)

        def new_client() -> Client:
            will, deliver = self._heartbeat.offline("connection lost"), actor.subscriptions.deliver
            return Client(credentials, identifier, deliver, will=will, keep_session=actor.keeps_session)

        def changed(up: bool) -> None:
            if up:
                actor.log.info("connected to %s", credentials)
                actor.inbox.post(lambda: self._heartbeat.beat())  # noqa: PLW0108  # a reload replaces it
            actor.inbox.post(lambda: actor.connection_changed(up))

        connection = Connection(new_client, actor.subscriptions, actor.outbox, actor.health, changed)
        keeping, reason = None, "stopped"
        try:
            self._start(actor)
            keeping = asyncio.create_task(connection.keep())
            keeping.add_done_callback(lambda task: actor.inbox.post(task.result))
            while True:
                await until_first([actor.inbox.run(), self._reloading.wait()])
                deadline = asyncio.get_running_loop().time() + _FINISHING_SECONDS
                while actor.busy and asyncio.get_running_loop().time() < deadline:
                    await until_first([actor.inbox.run(), asyncio.sleep(0.02)])
                self._reloading.clear()
                successor = self._new_actor()
                await actor.hand_over(successor)
                actor, self._heartbeat = successor, StatusHeartbeat(successor)
                self._start(actor)
                if connection.up:
                    actor.connection_changed(True)
                    self._heartbeat.beat()
        except Exception as error:
            reason = f"crashed: {type(error).__name__}"
            raise
        finally:
            try:
                await actor.end()
            finally:
                if keeping and not keeping.done():
                    actor.outbox.put(self._heartbeat.offline(reason))
                    connection.close()
                    with suppress(TimeoutError):  # which drops the socket, so the will says it instead
                        await asyncio.wait_for(keeping, _GOODBYE_SECONDS if connection.up else 0)

    def _start(self, actor: Actor) -> None:
        self._actor = actor
        actor.health.set_problem("settings", self._settings_problem)
        actor.start()
        actor.predecessor = None  # or each reload would keep one more actor in memory
        self._heartbeat.start()
        actor.subscriptions.close()
        actor.every(HEARTBEAT_SECONDS, partial(self._watchdog.beat, self))
        self.started.set()


async def until_signal(work: Iterable[Coroutine[Any, Any, object]]) -> None:
    """Run everything until one part ends, or SIGTERM or SIGINT arrives, and then stop all cleanly."""
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows: Ctrl-C cancels the main task instead
            loop.add_signal_handler(number, signalled.set)
    await until_first([*work, signalled.wait()])

"""Keeping an actor connected to the broker."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from wavewarden.health import Health, access_refused
from wavewarden.mqtt.client import BrokerError, Client
from wavewarden.mqtt.outbox import Outbox
from wavewarden.mqtt.subscriptions import Subscriptions
from wavewarden.timing import backoff, until_first
from wavewarden_schemas.messages.service import Problem

_STEADY_SECONDS = 10  # a connection that lasted this long was sound, so the next try comes at once


class Connection:
    """One actor's link to the broker, made anew whenever it is lost."""

    def __init__(
        self,
        new_client: Callable[[], Client],
        subscriptions: Subscriptions,
        outbox: Outbox,
        health: Health,
        on_change: Callable[[bool], object],
    ) -> None:
        self._new_client, self._on_change = new_client, on_change
        self._subscriptions, self._outbox, self._health = subscriptions, outbox, health
        self._closing = asyncio.Event()
        self.up = False

    async def keep(self) -> None:
        """Connect, and reconnect for as long as it takes, until `close`."""
        clock, waits = asyncio.get_running_loop().time, backoff()
        while not self._closing.is_set():
            began = clock()
            client = self._new_client()  # a used one can seem connected after a refused login
            try:
                async with client.connected():
                    await self._serve(client)
            except BrokerError as error:
                lost = Problem(
                    subject="broker",
                    code="no_connection",
                    cause=f"no connection to {error.cause}",
                    fix=error.fix,
                )
                self._health.set_problem("broker", lost)
            if clock() - began > _STEADY_SECONDS:
                waits = backoff()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), next(waits))

    def close(self) -> None:
        """Make `keep` return once the outbox is empty."""
        self._closing.set()

    async def _serve(self, client: Client) -> None:
        refused = ", ".join(await self._subscriptions.subscribe_all(client))
        refusal = access_refused("subscribe", f"subscriptions to {refused}") if refused else None
        self._health.set_problem("subscribe", refusal)
        self._health.set_problem("broker", None)
        self._outbox.open()
        self._change(up=True)
        try:
            await until_first(
                [
                    client.lost(),
                    self._outbox.send_decisions(client),
                    self._outbox.send_streams(client),
                    self._subscriptions.fetch_replays(client),
                    self._closed(),
                ]
            )
        finally:
            self._outbox.close()
            self._change(up=False)

    async def _closed(self) -> None:
        await self._closing.wait()
        await self._outbox.flushed()

    def _change(self, *, up: bool) -> None:
        self.up = up
        self._on_change(up)

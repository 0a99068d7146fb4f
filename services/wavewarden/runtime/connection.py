"""Keeping an actor connected to the broker."""

import asyncio
import random
from collections.abc import Callable, Iterator
from contextlib import suppress

from wavewarden.runtime.client import BrokerError, Client
from wavewarden.runtime.health import Health
from wavewarden.runtime.outbox import Outbox
from wavewarden.runtime.routes import Routes

_STEADY_SECONDS = 10


def backoff(longest: float = 4.0) -> Iterator[float]:
    """Waits that double, with jitter so that services do not all come back at once."""
    wait = 0.1
    while True:
        yield wait * random.uniform(0.75, 1.0)
        wait = min(2 * wait, longest)


class Connection:
    def __init__(
        self,
        new_client: Callable[[], Client],
        routes: Routes,
        outbox: Outbox,
        health: Health,
        on_change: Callable[[bool], object],
    ) -> None:
        self._new_client, self._on_change = new_client, on_change
        self._routes, self._outbox, self._health = routes, outbox, health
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
                self._health.set_problem("broker", f"no connection to {error}; trying again")
            if clock() - began > _STEADY_SECONDS:
                waits = backoff()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), next(waits))

    def close(self) -> None:
        """Make `keep` return once the outbox is empty."""
        self._closing.set()

    async def _serve(self, client: Client) -> None:
        refused = ", ".join(await client.follow(self._routes.filters.items()))
        mend = f"the broker refused subscriptions to {refused}; check its access list"
        self._health.set_problem("subscribe", mend if refused else None)
        self._health.set_problem("broker", None)
        self._outbox.open()
        self._change(up=True)
        work = (client.lost(), self._outbox.send_decisions(client), self._outbox.send_streams(client))
        tasks = [
            asyncio.create_task(part) for part in (*work, self._routes.fetch_replays(client), self._closed())
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            self._outbox.close()
            self._change(up=False)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _closed(self) -> None:
        await self._closing.wait()
        await self._outbox.flushed()

    def _change(self, *, up: bool) -> None:
        self.up = up
        self._on_change(up)

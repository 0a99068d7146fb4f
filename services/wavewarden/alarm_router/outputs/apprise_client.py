"""Sending through Apprise, in a process that lives only while there is something to send.

A process can be killed when a server hangs, and Apprise's memory goes with it.
"""

import asyncio
import itertools
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from enum import StrEnum
from typing import NoReturn

from wavewarden.timing import until_first

TIMEOUT_SECONDS = 60  # well above the timeouts of Apprise itself, so only a hanging server meets it
_LINGER_SECONDS = 5  # alarms come in bursts, and Apprise is slow to load


class DeliveryResult(StrEnum):
    """How an attempt to send ended."""

    DONE = "done"
    FAILED = "failed"
    BAD_URL = "bad_url"


class AppriseClient:
    """Hands notifications to the worker process, which it starts and ends as they come and go.

    It outlives a reload, since a delivery that was cut short could only be sent again. Call `close`.
    """

    def __init__(self) -> None:
        self._requests: asyncio.Queue[bytes] = asyncio.Queue()
        self._awaited: dict[int, asyncio.Future[DeliveryResult]] = {}
        self._numbers = itertools.count()
        self._deliveries: dict[str, asyncio.Task[DeliveryResult]] = {}
        self.running = asyncio.create_task(self._run())

    def deliver_once(
        self, key: str, url: str, title: str, body: str, *, urgent: bool
    ) -> asyncio.Future[DeliveryResult]:
        """Start a delivery, or join the one with this key. Call `forget` once its result is taken."""
        if key not in self._deliveries:
            self._deliveries[key] = asyncio.create_task(self.deliver(url, title, body, urgent=urgent))
        return asyncio.shield(self._deliveries[key])

    def forget(self, key: str) -> None:
        self._deliveries.pop(key, None)

    async def close(self) -> None:
        tasks = [self.running, *self._deliveries.values()]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    async def deliver(
        self, url: str, title: str = "", body: str = "", *, urgent: bool = False
    ) -> DeliveryResult:
        """With no body, only check the URL. It holds a secret, so it goes by a pipe and into no log."""
        number = next(self._numbers)
        result: asyncio.Future[DeliveryResult] = asyncio.get_running_loop().create_future()
        self._awaited[number] = result
        self._requests.put_nowait(json.dumps([number, url, title, body, urgent]).encode() + b"\n")
        try:
            return await asyncio.wait_for(result, TIMEOUT_SECONDS)
        except TimeoutError:
            return DeliveryResult.FAILED
        finally:
            del self._awaited[number]

    async def _run(self) -> NoReturn:
        while True:
            first = await self._requests.get()
            with suppress(OSError, ValueError):  # it cannot start, or has printed an endless line
                await self._run_process(first)
            while not self._requests.empty():
                self._requests.get_nowait()
            for number in self._awaited:
                self._resolve(number, DeliveryResult.FAILED)

    async def _run_process(self, first: bytes) -> None:
        command = (sys.executable, "-P", "-m", f"{__package__}.apprise_worker")
        process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        assert process.stdin
        assert process.stdout
        try:
            await until_first([self._feed(process.stdin, first), self._listen(process.stdout)])
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _feed(self, pipe: asyncio.StreamWriter, first: bytes) -> None:
        pipe.write(first)
        while True:
            try:
                async with asyncio.timeout(_LINGER_SECONDS):
                    pipe.write(await self._requests.get())
            except TimeoutError:
                if not self._awaited:
                    return

    async def _listen(self, pipe: asyncio.StreamReader) -> None:
        async for line in pipe:
            with suppress(ValueError):  # something that a plugin printed
                number, result = line.decode().split()
                self._resolve(int(number), DeliveryResult(result))

    def _resolve(self, number: int, result: DeliveryResult) -> None:
        if (awaited := self._awaited.get(number)) and not awaited.done():
            awaited.set_result(result)

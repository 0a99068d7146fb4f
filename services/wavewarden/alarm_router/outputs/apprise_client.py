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

TIMEOUT_SECONDS = 60
_LINGER_SECONDS = 5  # alarms come in bursts, and Apprise is slow to load


class DeliveryResult(StrEnum):
    DONE = "done"
    FAILED = "failed"
    BAD_URL = "bad_url"


class AppriseClient:
    def __init__(self) -> None:
        self._orders: asyncio.Queue[bytes] = asyncio.Queue()
        self._awaited: dict[int, asyncio.Future[DeliveryResult]] = {}
        self._numbers = itertools.count()

    async def deliver(
        self, url: str, title: str = "", body: str = "", *, urgent: bool = False
    ) -> DeliveryResult:
        """With no body, only check the URL. It holds a secret, so it goes by a pipe and into no log."""
        number = next(self._numbers)
        outcome: asyncio.Future[DeliveryResult] = asyncio.get_running_loop().create_future()
        self._awaited[number] = outcome
        self._orders.put_nowait(json.dumps([number, url, title, body, urgent]).encode() + b"\n")
        try:
            return await asyncio.wait_for(outcome, TIMEOUT_SECONDS)
        except TimeoutError:
            return DeliveryResult.FAILED
        finally:
            del self._awaited[number]

    async def run(self) -> NoReturn:
        while True:
            first = await self._orders.get()
            with suppress(OSError):
                await self._run_process(first)
            while not self._orders.empty():
                self._orders.get_nowait()
            for number in self._awaited:
                self._settle(number, DeliveryResult.FAILED)

    async def _run_process(self, first: bytes) -> None:
        command = (sys.executable, "-P", "-m", f"{__package__}.apprise_worker")
        process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        assert process.stdin
        assert process.stdout
        tasks = [
            asyncio.create_task(it) for it in (self._feed(process.stdin, first), self._listen(process.stdout))
        ]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            with suppress(ProcessLookupError):
                process.kill()
            await asyncio.gather(*tasks, process.wait(), return_exceptions=True)

    async def _feed(self, pipe: asyncio.StreamWriter, first: bytes) -> None:
        pipe.write(first)
        while True:
            try:
                async with asyncio.timeout(_LINGER_SECONDS):
                    pipe.write(await self._orders.get())
            except TimeoutError:
                if not self._awaited:
                    return

    async def _listen(self, pipe: asyncio.StreamReader) -> None:
        async for line in pipe:
            with suppress(ValueError):  # something that a plugin printed
                number, outcome = line.decode().split()
                self._settle(int(number), DeliveryResult(outcome))

    def _settle(self, number: int, outcome: DeliveryResult) -> None:
        if (awaited := self._awaited.get(number)) and not awaited.done():
            awaited.set_result(outcome)

"""One delivery through Apprise, in a process of its own.

A process can be killed when a server hangs, and Apprise's memory goes with it.
"""

import asyncio
import json
import sys
from contextlib import suppress
from enum import IntEnum

TIMEOUT_SECONDS = 30


class Outcome(IntEnum):
    """The process's exit status."""

    DONE = 0
    FAILED = 1
    BAD_URL = 3


async def deliver(url: str, title: str = "", body: str = "", *, urgent: bool = False) -> Outcome:
    """With no body, only check the URL. It holds a secret, so it goes by a pipe and into no log."""
    order = json.dumps({"url": url, "title": title, "body": body, "urgent": urgent}).encode()
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    try:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", __file__, stdin=pipe, stdout=nowhere, stderr=nowhere
        )
    except OSError:
        return Outcome.FAILED
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(order), TIMEOUT_SECONDS)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        status = await process.wait()
    return Outcome(status) if status in tuple(Outcome) else Outcome.FAILED


def _send(url: str, title: str, body: str, urgent: bool) -> Outcome:
    import apprise

    service = apprise.Apprise()
    if not service.add(url):
        return Outcome.BAD_URL
    kind = apprise.NotifyType.FAILURE if urgent else apprise.NotifyType.WARNING
    sent = not body or service.notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT)
    return Outcome.DONE if sent else Outcome.FAILED


if __name__ == "__main__":
    sys.exit(_send(**json.load(sys.stdin)))

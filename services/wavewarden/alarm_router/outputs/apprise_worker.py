"""The process that sends: requests come as JSON lines, and each goes through Apprise in a thread."""

import json
import os
import sys
from threading import Thread
from typing import Any

import apprise


def raise_priority(plugin: Any) -> None:
    """Apprise takes the priority from the URL alone, so an alarm would arrive like any other message."""
    match type(plugin).__name__:
        case "NotifyNtfy":
            plugin.priority = "max"
        case "NotifyGotify":
            plugin.priority = 10
        case "NotifyPushover":  # 1 gets through quiet hours; 2 repeats until answered, if the URL asks for it
            plugin.priority = max(plugin.priority, 1)


def _answer(number: int, result: str) -> None:
    os.write(sys.stdout.fileno(), f"{number} {result}\n".encode())


def _send(service: apprise.Apprise, number: int, title: str, body: str, urgent: bool) -> None:
    for plugin in service if urgent else ():
        raise_priority(plugin)
    kind = apprise.NotifyType.FAILURE if urgent else apprise.NotifyType.WARNING
    sent = not body or service.notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT)
    _answer(number, "done" if sent else "failed")


def main() -> None:
    for line in sys.stdin:
        number, url, *notification = json.loads(line)
        service = apprise.Apprise()
        if service.add(url):
            Thread(target=_send, args=(service, number, *notification), daemon=True).start()
        else:
            _answer(number, "bad_url")


if __name__ == "__main__":
    main()

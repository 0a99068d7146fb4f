"""The process that sends: requests come as JSON lines, and each goes through Apprise in a thread."""

import json
import os
import sys
from threading import Thread

import apprise


def _answer(number: int, result: str) -> None:
    os.write(sys.stdout.fileno(), f"{number} {result}\n".encode())


def _send(service: apprise.Apprise, number: int, title: str, body: str, urgent: bool) -> None:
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

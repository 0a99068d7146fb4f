"""One recipient's queue of notifications, which survives restarts and retries."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from wavewarden.alarm_router.outputs.bridge_requests import OnAnswer
from wavewarden.alarm_router.outputs.notification_text import Notification
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.service import Problem

MAX_QUEUED = 200  # notifications for one recipient; it bounds the database through a long outage
LONGEST_WAIT_SECONDS = 60  # between retries, so that an alarm is told within a minute of a server's return
_TRIES_IN_A_ROW = 3  # failures that are more than a hiccup

Deliver = Callable[[str, Notification, OnAnswer], object]  # takes a key that is the same for each try
Report = Callable[[str, Problem | None], object]


class NotificationQueue:
    """Sends one recipient's notifications, urgent ones first. Build it in the actor's `start`."""

    def __init__(self, actor: Actor, name: str, deliver: Deliver, store: AlarmStore, report: Report) -> None:
        self._actor, self._name, self._deliver, self._store = actor, name, deliver, store
        self._subject, self._report = f"notify:{name}", report
        self._tries: Counter[str] = Counter()
        self._failures = 0
        self._retry: Timer | None = None
        self._sending = False
        actor.after(0, self.send)

    def enqueue(self, event_id: str, message: Notification) -> None:
        self._store.stage_notification(f"{self._name}/{event_id}", message)
        if len(waiting := self._waiting()) > MAX_QUEUED:
            self._discard(min(waiting, key=lambda key: waiting[key].urgent))
            self._actor.health.count("unsent")
        if message.urgent or not self._retry:
            self._actor.after(0, self.send)  # once the event is saved and published

    def send(self) -> None:
        """Try the next one now."""
        if self._retry:
            self._retry.cancel()
            self._retry = None
        if self._sending:
            return
        for key, message in self._waiting().items():
            if message.expires and self._actor.clock.wall() > message.expires:
                self._discard(key)
        if waiting := self._waiting():
            # A notification that the server will never take must not hold up the rest.
            key = min(waiting, key=lambda key: (self._tries[key] // _TRIES_IN_A_ROW, not waiting[key].urgent))
            self._sending = True
            self._deliver(key, waiting[key], partial(self._on_sent, key, waiting[key]))

    def _waiting(self) -> dict[str, Notification]:
        return {key: it for key, it in self._store.notifications.items() if it.recipient == self._name}

    def _on_sent(self, key: str, message: Notification, failure: str | None) -> None:
        self._sending = False
        if failure is None:
            self._discard(key)
            self._failures = 0
            self._report(self._subject, None)
            self.send()
            return
        self._tries[key] += 1
        self._failures += 1
        if self._failures >= _TRIES_IN_A_ROW and not message.secret:
            cause = f"notifications to {self._name} do not get through ({failure}), and are retried"
            self._report(self._subject, Problem(subject=self._subject, code="undelivered", cause=cause))
        untried = any(it.urgent and not self._tries[other] for other, it in self._waiting().items())
        wait = 0 if untried else min(2 ** (self._failures - 1), LONGEST_WAIT_SECONDS)
        self._retry = self._actor.after(wait, self.send)

    def _discard(self, key: str) -> None:
        self._store.remove_notification(key)
        del self._tries[key]

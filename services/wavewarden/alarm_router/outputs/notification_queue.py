"""Delivering notifications: each recipient has its own queue, which survives restarts and retries."""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial

from wavewarden.alarm_router.outputs.apprise_client import AppriseClient, DeliveryResult
from wavewarden.alarm_router.outputs.notifications import Notification, is_wanted, render_notification
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden.timing import Throttle
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState

MAX_QUEUED = 200  # notifications for one recipient; it bounds the database through a long outage
LONGEST_WAIT_SECONDS = 60  # between retries, so that an alarm is told within a minute of a server's return
REPEAT_TROUBLE_SECONDS = 600  # chosen so that a flapping link notifies six times an hour at most
_TRIES_IN_A_ROW = 3  # failures that are more than a hiccup

Report = Callable[[str, Problem | None], object]


class NotificationQueue:
    """Sends one recipient's notifications, urgent ones first. Build it in the actor's `start`."""

    def __init__(self, actor: Actor, name: str, apprise: AppriseClient, store: AlarmStore, report: Report):
        assert actor.config.alarm
        self._actor, self._name, self._store, self._report = actor, name, store, report
        self._recipient, self._subject = actor.config.alarm.notify[name], f"notify:{name}"
        self._deliver = partial(apprise.deliver, self._recipient.url.get_secret_value())
        self._tries: Counter[str] = Counter()
        self._trouble_throttle = Throttle(REPEAT_TROUBLE_SECONDS)
        self._failures = 0
        self._retry: Timer | None = None
        self._sending = False
        actor.offload(self._deliver(), self._on_url_checked)
        actor.inbox.post(self._send)

    def enqueue(self, event: Event) -> None:
        if self._is_old_trouble(event) or not is_wanted(event, self._recipient):
            return
        message = render_notification(event, self._name, self._actor.config.zone_info)
        self._store.stage_notification(f"{self._name}/{event.id}", message)
        if len(waiting := self._waiting()) > MAX_QUEUED:
            self._discard(min(waiting, key=lambda key: waiting[key].urgent))
            self._actor.health.count("unsent")
        if message.urgent or not self._retry:
            self._actor.after(0, self._send)  # once the event is saved and published

    def _is_old_trouble(self, event: Event) -> bool:
        """A link that comes and goes must not ring a phone each time."""
        if event.state is AlarmState.DISARMED:
            self._trouble_throttle = Throttle(REPEAT_TROUBLE_SECONDS)
        if event.event_type is not EventType.TROUBLE or self._recipient.events is not None:
            return False
        armed = event.state is not AlarmState.DISARMED
        return armed and not self._trouble_throttle.due(tuple(event.sources), self._actor.clock.now())

    def _waiting(self) -> dict[str, Notification]:
        return {key: it for key, it in self._store.notifications.items() if it.recipient == self._name}

    def _send(self) -> None:
        if self._retry:
            self._retry.cancel()
            self._retry = None
        if self._sending or not (waiting := self._waiting()):
            return
        # A notification that the server will never take must not hold up the rest.
        key = min(waiting, key=lambda key: (self._tries[key] // _TRIES_IN_A_ROW, not waiting[key].urgent))
        message, self._sending = waiting[key], True
        delivery = self._deliver(message.title, message.body, urgent=message.urgent)
        self._actor.offload(delivery, partial(self._on_sent, key, message))

    def _on_sent(self, key: str, message: Notification, delivery: asyncio.Future[DeliveryResult]) -> None:
        self._sending = False
        if (result := delivery.result()) is DeliveryResult.DONE:
            self._discard(key)
            self._failures = 0
            self._report(self._subject, None)
            self._send()
            return
        self._tries[key] += 1
        self._failures += 1
        if self._failures >= _TRIES_IN_A_ROW and result is DeliveryResult.FAILED and not message.secret:
            cause = f"notifications to {self._name} are not getting through; they are kept and retried"
            self._report(self._subject, Problem(subject=self._subject, code="undelivered", cause=cause))
        untried = any(it.urgent and not self._tries[other] for other, it in self._waiting().items())
        wait = 0 if untried else min(2 ** (self._failures - 1), LONGEST_WAIT_SECONDS)
        self._retry = self._actor.after(wait, self._send)

    def _on_url_checked(self, check: asyncio.Future[DeliveryResult]) -> None:
        if check.result() is DeliveryResult.BAD_URL:
            cause = f"alarm.notify.{self._name}.url is not an Apprise URL, so nothing reaches it"
            problem = Problem(subject=self._subject, code="bad_url", cause=cause, fix="correct it")
            self._report(self._subject, problem)

    def _discard(self, key: str) -> None:
        self._store.remove_notification(key)
        del self._tries[key]

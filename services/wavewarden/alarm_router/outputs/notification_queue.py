"""Delivering notifications: each recipient has its own queue, which survives restarts and retries."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from wavewarden.alarm_router.outputs.apprise_client import AppriseClient, DeliveryResult
from wavewarden.alarm_router.outputs.notifications import Notification, is_wanted, render_notification
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden.timing import Throttle
from wavewarden_schemas.config.alarm import Recipient
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.names import AlarmState

MAX_LETTERS = 200
LONGEST_WAIT_SECONDS = 60
REPEAT_TROUBLE_SECONDS = 600

_TRIES_IN_A_ROW = 3


class NotificationQueue:
    """One recipient's letters. Build it in `start`."""

    def __init__(
        self,
        actor: Actor,
        name: str,
        recipient: Recipient,
        courier: AppriseClient,
        memory: AlarmStore,
        report: Callable[[str, str | None], object],
    ) -> None:
        self._actor, self._name, self._recipient, self._memory = actor, name, recipient, memory
        self._report = partial(report, f"notify:{name}")
        self._deliver = partial(courier.deliver, recipient.url.get_secret_value())
        self._tries: Counter[str] = Counter()
        self._told = Throttle(REPEAT_TROUBLE_SECONDS)
        self._failures = 0
        self._retry: Timer | None = None
        self._sending = False
        actor.offload(self._deliver(), self._checked)
        actor.inbox.post(self._send)

    def offer(self, event: Event) -> None:
        if self._is_old_trouble(event) or not is_wanted(event, self._recipient):
            return
        letter = render_notification(event, self._name, self._actor.config.zone_info)
        self._memory.note_letter(f"{self._name}/{event.id}", letter)
        if len(waiting := self._waiting()) > MAX_LETTERS:
            self._discard(min(waiting, key=lambda key: waiting[key].urgent))
            self._actor.health.count("unsent")
        if letter.urgent or not self._retry:
            self._actor.after(0, self._send)  # once the event is saved and published

    def _is_old_trouble(self, event: Event) -> bool:
        """A link that comes and goes must not ring a phone each time."""
        if event.state is AlarmState.DISARMED:
            self._told = Throttle(REPEAT_TROUBLE_SECONDS)
        if event.event_type is not EventType.TROUBLE or self._recipient.events is not None:
            return False
        armed = event.state is not AlarmState.DISARMED
        return armed and not self._told.due(tuple(event.sources), time.monotonic())

    def _waiting(self) -> dict[str, Notification]:
        return {key: it for key, it in self._memory.letters.items() if it.recipient == self._name}

    def _send(self) -> None:
        if self._retry:
            self._retry.cancel()
            self._retry = None
        if self._sending or not (waiting := self._waiting()):
            return
        # A letter that the server will never take must not hold up the rest.
        key = min(waiting, key=lambda key: (self._tries[key] // _TRIES_IN_A_ROW, not waiting[key].urgent))
        letter, self._sending = waiting[key], True
        delivery = self._deliver(letter.title, letter.body, urgent=letter.urgent)
        self._actor.offload(delivery, partial(self._sent, key, letter))

    def _sent(self, key: str, letter: Notification, delivery: asyncio.Future[DeliveryResult]) -> None:
        self._sending = False
        if delivery.result() is DeliveryResult.DONE:
            self._discard(key)
            self._failures = 0
            self._report(None)
            self._send()
            return
        self._tries[key] += 1
        self._failures += 1
        if (
            self._failures >= _TRIES_IN_A_ROW
            and delivery.result() is DeliveryResult.FAILED
            and not letter.secret
        ):
            self._report(f"notifications to {self._name} are not getting through; they are kept and retried")
        untried = any(it.urgent and not self._tries[other] for other, it in self._waiting().items())
        wait = 0 if untried else min(2 ** (self._failures - 1), LONGEST_WAIT_SECONDS)
        self._retry = self._actor.after(wait, self._send)

    def _checked(self, check: asyncio.Future[DeliveryResult]) -> None:
        if check.result() is DeliveryResult.BAD_URL:
            self._report(
                f"alarm.notify.{self._name}.url is not an Apprise URL, so nothing reaches it; correct it"
            )

    def _discard(self, key: str) -> None:
        self._memory.forget_letter(key)
        del self._tries[key]

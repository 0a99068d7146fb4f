"""Telling people of events, on their phones through Home Assistant or through Apprise."""

import asyncio
import re
from functools import partial

from wavewarden.alarm_router.outputs.apprise_client import AppriseClient, DeliveryResult
from wavewarden.alarm_router.outputs.bridge_requests import NO_BRIDGE, BridgeRequests, OnAnswer
from wavewarden.alarm_router.outputs.notification_queue import NotificationQueue, Report
from wavewarden.alarm_router.outputs.notification_text import (
    TRIAL_REPORT,
    Notification,
    notification_for_test,
    render_notification,
    wanted_events,
)
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.timing import Throttle
from wavewarden_schemas.config.alarm import HAZARD_KINDS, Alarm
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.messages.bridge import Push
from wavewarden_schemas.messages.outputs import NotificationTest
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Problem
from wavewarden_schemas.names import AlarmState
from wavewarden_schemas.topics.bridge import PUSH

REPEAT_TROUBLE_SECONDS = 600  # chosen so that a flapping link notifies six times an hour at most
_FAILURES = {
    DeliveryResult.FAILED: "its server does not take them",
    DeliveryResult.BAD_URL: "its URL is wrong",
}


class Notifier:
    """Queues each event for those who want it. Build it in the actor's `start`."""

    def __init__(
        self, actor: Actor, store: AlarmStore, report: Report, predecessor: "Notifier | None"
    ) -> None:
        self._actor, self._report = actor, report
        self._settings = settings = actor.config.alarm or Alarm()
        self._hazard_sensors = {
            it for it, info in actor.config.alarm_sources.items() if info.kind in HAZARD_KINDS
        }
        self._apprise: AppriseClient = predecessor._apprise if predecessor else AppriseClient()
        self._pushes = BridgeRequests(actor, PUSH)
        self._told: Throttle = predecessor._told if predecessor else Throttle(REPEAT_TROUBLE_SECONDS)
        self._testing = False
        self._queues = {
            name: NotificationQueue(actor, name, partial(self._deliver, name), store, report)
            for name in settings.notify
        }
        actor.offload(asyncio.shield(self._apprise.running), lambda outcome: outcome.result())
        for name, recipient in settings.notify.items():
            if recipient.url:
                check = self._apprise.deliver(recipient.url.get_secret_value())
                actor.offload(check, partial(self._on_url_checked, name))
            else:
                self._report_setup(name, "no_bridge", None if actor.config.home_assistant.url else NO_BRIDGE)

    async def close(self) -> None:
        """Call it once the actor has ended, unless a successor goes on with the deliveries."""
        await self._apprise.close()

    def enqueue(self, events: list[Event]) -> None:
        """Take the events of one step."""
        if self._settings.trial:
            events = [event for event in events if event.reason == TRIAL_REPORT]
        news = [event for event in events if not self._is_old_trouble(event)]
        for name, recipient in self._settings.notify.items() if events else ():
            for event in wanted_events(events if recipient.events else news, recipient, self._hazard_sensors):
                message = render_notification(
                    event, name, self._actor.config.zone_info, on_phone=bool(recipient.phone)
                )
                self._queues[name].enqueue(event.id, message)

    def retry(self) -> None:
        """A way out has come back, so nothing need wait for its next try."""
        for queue in self._queues.values():
            queue.send()

    def test(self, request: NotificationTest, reply: Reply) -> None:
        """Send past the queues, so that the answer tells of this very message and no failure is retried."""
        names = [name for name in self._queues if request.recipient in (None, name)]
        if not names:
            raise WavewardenError("there is no such recipient" if self._queues else "nobody is notified")
        if self._testing:
            raise WavewardenError("a test notification is being sent already")
        outcomes: dict[str, str | None] = {}
        waiting = self._actor.every(HEARTBEAT_SECONDS, lambda: reply.working("sending"))

        def on_answer(name: str, failure: str | None) -> None:
            outcomes[name] = failure
            if len(outcomes) == len(names):
                self._testing = False
                waiting.cancel()
                told = (
                    f"not sent to {to}: {why}" if why else f"sent to {to}" for to, why in outcomes.items()
                )
                (reply.refused if any(outcomes.values()) else reply.done)("; ".join(told))

        self._testing = True
        reply.working("sending")
        for name in names:
            self._deliver(name, request.id, notification_for_test(name), partial(on_answer, name))

    def _is_old_trouble(self, event: Event) -> bool:
        """A link that comes and goes must not ring a phone each time. Each arming starts afresh."""
        if event.event_type is EventType.DISARMED:
            self._told = Throttle(REPEAT_TROUBLE_SECONDS)
        if event.event_type is not EventType.TROUBLE:
            return False
        gist = re.sub(r"[\d.]+", "", event.detail)  # its figures waver, but other words are another trouble
        kind = (*event.sources, gist, event.state is AlarmState.DISARMED)
        return not self._told.due(kind, self._actor.clock.now())

    def _deliver(self, name: str, key: str, message: Notification, on_answer: OnAnswer) -> None:
        recipient, title, body = self._settings.notify[name], message.title, message.body[:2000]
        if recipient.url:
            url, delivery = recipient.url.get_secret_value(), f"{name}/{key}"

            def on_result(outcome: asyncio.Future[DeliveryResult]) -> None:
                self._apprise.forget(delivery)
                on_answer(_FAILURES.get(outcome.result()))

            sending = self._apprise.deliver_once(delivery, url, title, body, urgent=message.urgent)
            self._actor.offload(sending, on_result)
        else:  # the tag makes a try that was delivered, but not answered, replace itself
            phone, urgent, buttons = str(recipient.phone), message.urgent, message.buttons
            push = Push(phone=phone, title=title, body=body, urgent=urgent, tag=key[-64:], buttons=buttons)
            self._pushes.send(push, on_answer)

    def _on_url_checked(self, name: str, check: asyncio.Future[DeliveryResult]) -> None:
        wrong = check.result() is DeliveryResult.BAD_URL
        self._report_setup(
            name, "bad_url", f"alarm.notify.{name}.url is not an Apprise URL" if wrong else None
        )

    def _report_setup(self, name: str, code: str, cause: str | None) -> None:
        subject = f"notify:{name}"
        problem = Problem(subject=subject, code=code, cause=f"nothing reaches {name}: {cause}")
        self._report(f"{subject}:setup", problem if cause else None)

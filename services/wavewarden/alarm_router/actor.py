"""alarm-router's subscriptions and wiring. What the core decides is saved first, and then told."""

import time
from collections import deque
from contextlib import ExitStack
from typing import Any

from wavewarden.alarm_router.access.command_queue import CommandQueue
from wavewarden.alarm_router.access.users import Users
from wavewarden.alarm_router.access.users_watcher import UsersWatcher
from wavewarden.alarm_router.core.commands import (
    MODES,
    NO_USERS,
    CodeOwner,
    CommandHandler,
    CommandRefusedError,
)
from wavewarden.alarm_router.core.engine import TICK_SECONDS, AlarmEngine
from wavewarden.alarm_router.core.events import EventLog, join_limited
from wavewarden.alarm_router.entities import devices
from wavewarden.alarm_router.outputs.apprise_client import AppriseClient
from wavewarden.alarm_router.outputs.notification_queue import NotificationQueue
from wavewarden.alarm_router.outputs.sirens import Sirens
from wavewarden.alarm_router.outputs.views import detail_of, sources_view
from wavewarden.alarm_router.storage.paths import database_file, locked
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.state import SensorChange
from wavewarden.sensors.subscriptions import follow_sensors
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.messages.alarm import Command, EventType, Incidents, Siren
from wavewarden_schemas.messages.service import Evidence, Notice, Status
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.alarm import (
    ALARM_DETAIL,
    ALARM_EVENT,
    ALARM_INCIDENTS,
    ALARM_SIREN,
    ALARM_SOURCES,
)
from wavewarden_schemas.topics.base import P, Topic
from wavewarden_schemas.topics.service import (
    ALARM_STATE,
    LINK_EVIDENCE,
    NOTICE,
    STATUS,
    TAG_EVIDENCE,
    WALK_EVIDENCE,
)

_ROUND_SECONDS = 1.0
_FROZEN_SECONDS = 5.0


class AlarmRouter(Actor):
    service = Service.ALARM_ROUTER
    keeps_session = True

    def start(self) -> None:
        self._held = ExitStack()
        config, settings = self.config, self.config.alarm or Alarm()
        rival = f"another alarm-router is already using {config.data_dir}; there can be only one"
        self._held.enter_context(locked(database_file(config.data_dir).with_name("router.lock"), rival))
        self._ticked = now = time.monotonic()
        self._memory = memory = AlarmStore(config, settings)
        self._held.callback(memory.close)
        kept = memory.load(now)
        journal = EventLog(time.time() - now, memory.open_incident)
        self._guard = guard = AlarmEngine(config, kept, journal, memory.sensors, now)
        self._keypad = CommandHandler(guard)
        self._sirens = Sirens(self, settings.sirens)
        courier = AppriseClient()
        self.spawn(courier.run())
        self._mailboxes = [
            NotificationQueue(self, name, recipient, courier, memory, self._report)
            for name, recipient in settings.notify.items()
        ]
        self._shown: dict[str, Any] = {}
        self._notices: deque[str] = deque(maxlen=1000)
        self._announcer = DiscoveryPublisher(self, [])
        self._directory = UsersWatcher(config.data_dir, self._on_users)
        self._held.callback(
            CommandQueue(self, self._keypad, self._directory.current, self._obey, self._tell).close
        )

        follow_sensors(self, self._on_sensor, memory.sensors)
        for topic in (LINK_EVIDENCE, TAG_EVIDENCE, WALK_EVIDENCE):
            self.subscribe(topic, self._on_evidence)
        self.subscribe(STATUS, self._on_status, live_only=True)
        self.subscribe(NOTICE, self._on_notice)
        self.every(TICK_SECONDS, self._tick)
        self.every(_ROUND_SECONDS, self._round)
        memory.save(kept, now, durable=True)
        self._show_incidents()
        self._round()

    def stop(self) -> None:
        self._held.close()

    def connection_changed(self, up: bool) -> None:
        now = self._now()
        self._guard.connection(up, now)
        self._settle(now)

    def _now(self) -> float:
        """A process that was frozen has been through an outage, though its socket has yet to say so."""
        now, last = time.monotonic(), self._ticked
        self._ticked = now
        if now - last > _FROZEN_SECONDS and self._guard.panel.connected:
            self._guard.connection(False, last)
            self._guard.connection(True, now)
        return now

    def _tick(self) -> None:
        self._guard.tick(now := self._now())
        if self._guard.journal.has_news:
            self._settle(now)

    def _round(self) -> None:
        now, guard = self._now(), self._guard
        if abs((epoch := time.time() - now) - guard.journal.epoch) > 1:  # the system clock was set
            guard.journal.epoch = epoch
        self._directory.current()
        stranded = guard.panel.kept.mode and not self._keypad.has_users
        self._report("users", self._directory.failure or (NO_USERS if stranded else None))
        self._report("storage", self._memory.failure or guard.panel.kept.damage or None)
        guard.supervise(now)
        self._settle(now)
        self._show(ALARM_SOURCES, sources_view(guard, now))

    def _on_sensor(self, change: SensorChange) -> None:
        self._guard.sensor(change, now := self._now())
        self._memory.note_sensor(change.name, change.state)
        self._settle(now)

    def _on_evidence(self, evidence: Evidence) -> None:
        self._guard.evidence(evidence, now := self._now())
        if self._guard.journal.has_news:
            self._settle(now)

    def _on_status(self, status: Status) -> None:
        self._guard.supervisor.roster.take(status, self._now())

    def _on_notice(self, notice: Notice) -> None:
        if notice.id not in self._notices:
            self._notices.append(notice.id)
            self._say(EventType.NOTICE, f"{notice.subject}: {notice.detail}", reason=notice.event_type)

    def _on_users(self, users: Users, before: Users | None) -> None:
        self._keypad.has_users = users.can_disarm
        for device in devices(self.config, keyboard=any(user.needs_keyboard for user in users.users)):
            self._announcer.announce(device)
        if before and users.enabled_names != before.enabled_names:
            detail = f"the users are now: {join_limited(users.enabled_names) or 'none'}"
            self._say(EventType.NOTICE, detail, reason="users_changed")

    def _obey(self, command: Command, holder: CodeOwner | None) -> str:
        now, guard = self._now(), self._guard
        guard.tick(now)
        self._settle(now)
        before = guard.panel.kept.model_copy(deep=True)
        try:
            done = self._keypad.obey(command, holder, now)
            # A panel armed only in memory would come back from a restart disarmed, and nobody would know.
            if command.action in MODES and not self._memory.save(guard.panel.kept, now, durable=True):
                guard.panel.kept = before
                guard.journal.discard()
                raise CommandRefusedError("storage", f"cannot arm: {self._memory.failure}")
            return done
        finally:
            if holder and holder.duress:
                self._alert_silently(holder, now)
            self._settle(now)

    def _alert_silently(self, holder: CodeOwner, now: float) -> None:
        guard, detail = self._guard, f"{holder.name} has entered the duress code"
        event = guard.journal.event(guard.panel.kept, EventType.DURESS, detail, now, user=holder.name)
        for mailbox in self._mailboxes:
            mailbox.offer(event)
        if guard.settings.duress_topic:
            self.publish_raw(guard.settings.duress_topic, ALARM_EVENT.encode(event))

    def _tell(self, refusal: CommandRefusedError) -> None:
        if refusal.reason != EventType.WRONG_CODE:  # which has an event of its own
            self._say(EventType.REFUSED, refusal.detail, reason=refusal.reason, sources=refusal.sources)

    def _say(self, kind: EventType, detail: str, **fields: Any) -> None:
        self._guard.panel.say(kind, detail, now := self._now(), **fields)
        self._settle(now)

    def _report(self, subject: str, trouble: str | None) -> None:
        self._guard.supervisor.report(subject, trouble)
        self.health.set_problem(subject, trouble)

    def _settle(self, now: float) -> None:
        guard, memory, panel = self._guard, self._memory, self._guard.panel
        events, incidents = guard.journal.take()
        memory.note_incidents(incidents)
        for event in events:
            for mailbox in self._mailboxes:
                mailbox.offer(event)
        memory.keep_up(panel.kept, now)
        # The detail goes first, so that a rule that fires on the state finds the cause.
        self._show(ALARM_DETAIL, detail_of(guard, self._keypad, now))
        self._show(ALARM_STATE, panel.state)
        self._show(ALARM_SIREN, Siren.ON if panel.siren else Siren.OFF)
        self._sirens.switch(panel.siren, connected=panel.connected)
        for event in events:
            self.log.info("%s: %s", event.event_type, event.detail)
            self.publish(ALARM_EVENT, event)
        if incidents:
            self._show_incidents()

    def _show_incidents(self) -> None:
        self.publish(ALARM_INCIDENTS, Incidents(incidents=list(reversed(self._memory.incidents.values()))))

    def _show(self, topic: Topic[P], value: P) -> None:
        if self._shown.get(topic.pattern) != value:
            self._shown[topic.pattern] = value
            self.publish(topic, value)

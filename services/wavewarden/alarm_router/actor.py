"""alarm-router's subscriptions and wiring. What the core decides is saved first, and then told."""

from collections import deque
from contextlib import ExitStack
from typing import Any

from wavewarden.alarm_router.access.control import AccessControl, RouterHooks
from wavewarden.alarm_router.core.engine import TICK_SECONDS, AlarmEngine
from wavewarden.alarm_router.outputs.apprise_client import AppriseClient
from wavewarden.alarm_router.outputs.notification_queue import NotificationQueue
from wavewarden.alarm_router.outputs.sirens import Sirens
from wavewarden.alarm_router.outputs.views import detail_view, sources_view
from wavewarden.alarm_router.storage.paths import database_file, locked
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.state_publisher import StatePublisher
from wavewarden.sensors.state import SensorChange
from wavewarden.sensors.subscriptions import follow_sensors
from wavewarden_schemas.messages.alarm import EventType, Incidents, Siren
from wavewarden_schemas.messages.service import Evidence, Notice, Problem
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics import alarm as alarm_topics
from wavewarden_schemas.topics import service as topics

_HOUSEKEEPING_SECONDS = 1.0  # fine enough for the faults' grace periods of 5 s and more
_FROZEN_SECONDS = 5.0  # 25 missed ticks, which load alone does not explain


class AlarmRouter(Actor):
    """Connects the engine to the broker, the disk, the sirens and the notifications."""

    service = Service.ALARM_ROUTER
    keeps_session = True

    def start(self) -> None:
        self._resources, config = ExitStack(), self.config
        rival = f"another alarm-router is already using {config.data_dir}; there can be only one"
        self._resources.enter_context(locked(database_file(config.data_dir).with_name("router.lock"), rival))
        self._last_awake = now = self.clock.now()
        self._store = store = AlarmStore(config)
        self._resources.callback(store.close)
        self._engine = engine = AlarmEngine(config, now, self.clock.wall() - now, store.load(now))
        self._sirens = {area.panel: Sirens(self, area.sirens) for area in engine.areas.values()}
        apprise = AppriseClient()
        self.spawn(apprise.run())
        recipients = engine.settings.notify
        self._queues = [NotificationQueue(self, name, apprise, store, self._report) for name in recipients]
        self._states = StatePublisher(self)
        self._seen_notices: deque[str] = deque(maxlen=1000)
        hooks = RouterHooks(
            self._now, self._save_and_publish, self._save, self._alert_silently, store.find_incident
        )
        self._access = AccessControl(self, engine, hooks)
        self._resources.callback(self._access.close)

        follow_sensors(self, self._on_sensor, store.sensors)
        for topic in (topics.LINK_EVIDENCE, topics.TAG_EVIDENCE, topics.WALK_EVIDENCE):
            self.subscribe(topic, self._on_evidence)
        services = engine.faults.services
        self.subscribe(topics.STATUS, lambda it: services.update(it, self._now()), live_only=True)
        self.subscribe(topics.NOTICE, self._on_notice)
        self.every(TICK_SECONDS, self._tick)
        self.every(_HOUSEKEEPING_SECONDS, self._housekeeping)
        store.save(engine.state, now, durable=True)
        self._publish_incidents()
        self._housekeeping()

    def stop(self) -> None:
        self._resources.close()

    def connection_changed(self, up: bool) -> None:
        self._engine.on_connection(up, now := self._now())
        self._access.connection_changed(up)
        self._save_and_publish(now)

    def _now(self) -> float:
        """Read the clock. A frozen process has been through an outage, though its socket has yet to tell."""
        now, last = self.clock.now(), self._last_awake
        self._last_awake = now
        if now - last > _FROZEN_SECONDS and self._engine.faults.connected:
            self._engine.on_connection(False, last)
            self._engine.on_connection(True, now)
        return now

    def _tick(self) -> None:
        self._engine.tick(now := self._now())
        if self._engine.log.events:
            self._save_and_publish(now)

    def _housekeeping(self) -> None:
        now, engine = self._now(), self._engine
        if abs((epoch := self.clock.wall() - now) - engine.log.epoch) > 1:  # the system clock was set
            engine.log.epoch = epoch
        for subject, problem in self._access.problems().items():
            self._report(subject, problem)
        cause = self._store.failure or engine.state.data_loss
        code = "save_failed" if self._store.failure else "data_loss"
        self._report("storage", Problem(subject="storage", code=code, cause=cause[:1000]) if cause else None)
        engine.review_faults(now)
        self._save_and_publish(now)
        self._states.publish(alarm_topics.ALARM_SOURCES, sources_view(engine, now))

    def _on_sensor(self, change: SensorChange) -> None:
        self._engine.on_sensor(change, now := self._now())
        self._store.stage_sensor(change.name, change.state)
        self._save_and_publish(now)

    def _on_evidence(self, evidence: Evidence) -> None:
        self._engine.on_evidence(evidence, now := self._now())
        if self._engine.log.events:
            self._save_and_publish(now)

    def _on_notice(self, notice: Notice) -> None:
        if notice.id not in self._seen_notices:
            self._seen_notices.append(notice.id)
            self._emit(EventType.NOTICE, f"{notice.subject}: {notice.detail}", reason=notice.event_type)

    def _alert_silently(self, user: str, now: float) -> None:
        engine, detail = self._engine, f"{user} has entered the duress code"
        event = engine.log.new_event(engine.main_area.panel.data, EventType.DURESS, detail, now, user=user)
        for queue in self._queues:
            queue.enqueue(event)
        if engine.settings.duress_topic:
            self.publish_raw(engine.settings.duress_topic, alarm_topics.ALARM_EVENT.encode(event))

    def _emit(self, kind: EventType, detail: str, **fields: Any) -> None:
        self._engine.emit(kind, detail, now := self._now(), **fields)
        self._save_and_publish(now)

    def _report(self, subject: str, problem: Problem | None) -> None:
        self._engine.faults.reported[subject] = problem
        self.health.set_problem(subject, problem)

    def _save_and_publish(self, now: float) -> None:
        engine, area = self._engine, self._engine.main_area
        events, incidents = engine.log.drain()
        self._store.stage_incidents(incidents)
        for event in events:
            for queue in self._queues:
                queue.enqueue(event)
        self._store.save_if_due(engine.state, now)
        # The detail goes first, so that a rule that fires on the state finds the cause.
        self._states.publish(alarm_topics.ALARM_DETAIL, detail_view(engine, area, self._access.commands, now))
        self._states.publish(topics.ALARM_STATE, area.panel.state)
        self._states.publish(alarm_topics.ALARM_SIREN, Siren.ON if area.panel.siren else Siren.OFF)
        for panel, sirens in self._sirens.items():
            sirens.switch(panel.siren, connected=panel.connected)
        for event in events:
            self.log.info("%s: %s", event.event_type, event.detail)
            self.publish(alarm_topics.ALARM_EVENT, event)
        if incidents:
            self._publish_incidents()
        self._access.on_published(events, now)

    def _save(self, now: float) -> str | None:
        self._store.save(self._engine.state, now, durable=True)
        return self._store.failure

    def _publish_incidents(self) -> None:
        newest_first = list(reversed(self._store.incidents.values()))
        self.publish(alarm_topics.ALARM_INCIDENTS, Incidents(incidents=newest_first))

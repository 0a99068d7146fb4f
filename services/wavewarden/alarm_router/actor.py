"""alarm-router's subscriptions and wiring. What the core decides is saved first, and then told."""

from collections import deque
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from wavewarden.alarm_router.access.command_inputs import AccessControl, RouterHooks
from wavewarden.alarm_router.core.engine import TICK_SECONDS, AlarmEngine
from wavewarden.alarm_router.core.protection_gaps import (
    INTERRUPTED,
    PROTECTION_CHANGED,
    access_list_problem,
    describe_outage,
)
from wavewarden.alarm_router.leader_claims import Leadership, installation_id
from wavewarden.alarm_router.mover_states import follow_movers
from wavewarden.alarm_router.outputs.incident_pages import serve_incidents
from wavewarden.alarm_router.outputs.notification_text import ROUTER_REASONS
from wavewarden.alarm_router.outputs.notifier import Notifier
from wavewarden.alarm_router.outputs.panel_states import PanelStates
from wavewarden.alarm_router.outputs.sounders import Sounders
from wavewarden.alarm_router.storage.paths import router_lock
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.mqtt.client import Outgoing
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden.sensors.state import SensorChange
from wavewarden.sensors.subscriptions import SupervisedSensors
from wavewarden.sensors.zigbee_bridges import KnownDevice, ZigbeeBridges
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.outputs import NotificationTest
from wavewarden_schemas.messages.service import Evidence, Notice, Problem
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics import service as topics
from wavewarden_schemas.topics.alarm import ALARM_EVENT
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.outputs import TEST_NOTIFICATION

_HOUSEKEEPING_SECONDS = 1.0  # fine enough for the faults' grace periods of 5 s and more
_FROZEN_SECONDS = 5.0  # 25 missed ticks, which load alone does not explain


class AlarmRouter(Actor):
    """Connects the engine to the broker, the disk, the sensors, the sirens and the notifications."""

    service = Service.ALARM_ROUTER
    keeps_session = True
    _predecessor: "AlarmRouter | None" = None

    @cached_property
    def session_name(self) -> str:
        """A second router must not take this one's session, which would throw it off the broker."""
        return installation_id(self.config.data_dir)

    @property
    def busy(self) -> bool:
        return self._access.busy

    def start(self) -> None:
        self._resources, before, self._predecessor = ExitStack(), self._predecessor, None
        self._resources.enter_context(router_lock(self.config.data_dir))
        self._last_awake = now = self.clock.now()
        self._store = store = AlarmStore(self.config, self.clock.wall() - now)
        self._resources.callback(store.close)
        restored = store.load(now)
        self._leadership: Leadership = Leadership(
            self, self.session_name, self._is_armed, self._on_role, before._leadership if before else None
        )
        self._bridges = ZigbeeBridges(self, store.record.devices, self._on_device_moved)
        self._sensors: SupervisedSensors = SupervisedSensors(
            self, self._on_sensor, self._bridges, restored.sensors, before._sensors if before else None
        )
        self._engine: AlarmEngine = AlarmEngine(
            self.config, now, store.epoch, restored._replace(sensors=self._sensors.states)
        )
        self._lost_at: float | None = None
        self._changed = False
        self._start_outputs(before)
        self._subscribe()
        self._resources.callback(lambda: store.save_at_stop(self._engine.state, self.clock.now()))
        self._untold = store.losses(self._engine.state, now, reloaded=self.reloaded)
        if self.reloaded:
            self._tell_losses()
        self._save(now)
        self._publish_incidents()
        self._housekeeping()

    def stop(self) -> None:
        self._resources.close()

    async def end(self) -> None:
        try:
            await super().end()
        finally:
            if hasattr(self, "_notifier") and not self.has_successor:  # `start` may have failed half-way
                await self._notifier.close()

    async def hand_over(self, successor: Actor) -> None:
        if isinstance(successor, AlarmRouter):
            successor._predecessor = self
        self._leadership.handed_over = True
        await super().hand_over(successor)

    def publish_raw(self, path: str, payload: bytes, delivery: Delivery = Delivery.DECISION) -> None:
        self._leadership.send(Outgoing(path, payload, delivery.value))

    def connection_changed(self, up: bool) -> None:
        self._note_connection(up, now := self._now())
        self._leadership.on_connection(up)
        self._access.connection_changed(up)
        self._save_and_publish(now)

    def _start_outputs(self, before: "AlarmRouter | None") -> None:
        engine, store = self._engine, self._store
        self._sounders: Sounders = Sounders(self, engine, self._bridges, store.record.left_on, self._can_send)
        engine.faults.of_outputs = self._sounders.sirens.faults
        if before:
            self._sounders.sirens.take_over(before._sounders.sirens)
            engine.faults.take_over(before._engine.faults)
        self._notifier: Notifier = Notifier(self, store, self._report, before._notifier if before else None)
        hooks = RouterHooks(
            self._now,
            self._save_and_publish,
            self._save,
            self._alert_silently,
            store.find_incident,
            lambda: self._stands_back,
        )
        self._access = AccessControl(self, engine, hooks)
        self._resources.callback(self._access.close)
        self._resources.callback(self._leadership.resign)
        self._states = PanelStates(self, engine, self._access.commands)

    def _subscribe(self) -> None:
        self._seen_notices: deque[str] = deque(maxlen=1000)
        for topic in (topics.LINK_EVIDENCE, topics.TAG_EVIDENCE, topics.WALK_EVIDENCE):
            self.subscribe(topic, self._on_evidence)
        services = self._engine.faults.services
        self.subscribe(topics.STATUS, lambda it: services.update(it, self._now()), live_only=True)
        self.subscribe(topics.NOTICE, self._on_notice)
        follow_movers(self, self._engine.settings, self._on_mover)
        serve(self, TEST_NOTIFICATION, self._test_notification)
        serve_incidents(self, self._store)
        self.every(TICK_SECONDS, self._tick)
        self.every(_HOUSEKEEPING_SECONDS, self._housekeeping)

    @property
    def _stands_back(self) -> bool:
        """Its panel may be armed from long ago, so it must hear no sensor and tell of no alarm."""
        return self._leadership.role == "standing_back"

    def _is_armed(self) -> bool:
        return any(panel.mode for panel in self._engine.state.areas.values())

    def _can_send(self) -> bool:
        return self._engine.faults.connected and self._leadership.role == "leading"

    def _now(self) -> float:
        """Read the clock. A frozen process has been through an outage, though its socket has yet to tell."""
        now, last = self.clock.now(), self._last_awake
        self._last_awake = now
        if now - last > _FROZEN_SECONDS and self._engine.faults.connected:
            self._note_connection(False, last)
            self._note_connection(True, now)
        return now

    def _note_connection(self, up: bool, now: float) -> None:
        engine, lost_at = self._engine, self._lost_at
        engine.on_connection(up, now)
        self._lost_at = None if up else now
        if not up:
            self._sensors.note_gap(engine.log.unix(now))
            return
        self._sensors.ask()
        self._notifier.retry()
        # A longer outage has events of its own.
        if lost_at is not None and self._is_armed() and "broker" not in engine.faults.troubles:
            engine.emit(EventType.TROUBLE, describe_outage(now - lost_at), now, reason=INTERRUPTED)

    def _on_role(self) -> None:
        if not self._stands_back:
            self._tell_losses()
            for name, state in self._sensors.states.items():  # what came while it stood back
                if state != self._engine.sensors[name].state:
                    self._on_sensor(SensorChange(name, state))
        self._housekeeping()

    def _tell_losses(self) -> None:
        untold, self._untold = self._untold, {}
        for reason, detail in untold.items():
            self._engine.emit(EventType.TROUBLE, detail, self._now(), reason=reason)
        self._store.note_protection()

    def _tick(self) -> None:
        now = self._now()
        self._leadership.tick()
        if not self._stands_back:
            self._engine.tick(now)
        if self._engine.log.events or self._changed:
            self._save_and_publish(now)
        else:
            self._sounders.update(now)

    def _housekeeping(self) -> None:
        now, engine = self._now(), self._engine
        if abs((epoch := self.clock.wall() - now) - engine.log.epoch) > 1:  # the system clock was set
            engine.log.epoch = self._store.epoch = epoch
        own = {"storage": self._store.problem(engine.state), "router": self._leadership.problem}
        for subject, problem in (self._access.problems() | own).items():
            self._report(subject, problem)
        settings = (it for it in self.health.problem_details if it.subject == "settings")
        engine.faults.reported["settings"] = next(settings, None)
        engine.faults.reported["access_list"] = access_list_problem(self.health.problem_details)
        engine.review_faults(now)
        self._save_and_publish(now)
        self._states.publish_sources(now)

    def _on_sensor(self, change: SensorChange) -> None:
        if self._stands_back:
            return
        self._engine.on_sensor(change, now := self._now())
        self._store.stage_sensor(change.name, change.state)
        self._sounders.on_sensor(change, now)
        self._changed = True  # a lost bridge changes every sensor at once, and that is published as one
        if change.edge or self._engine.log.events:
            self._save_and_publish(now)

    def _on_evidence(self, evidence: Evidence) -> None:
        if not self._stands_back:
            self._engine.on_evidence(evidence, now := self._now())
            if self._engine.log.events:
                self._save_and_publish(now)

    def _on_mover(self, name: str, word: str) -> None:
        self._engine.on_mover(name, word, self._now())
        self._changed = True

    def _on_notice(self, notice: Notice) -> None:
        if notice.id not in self._seen_notices:
            self._seen_notices.append(notice.id)
            self._emit(EventType.NOTICE, f"{notice.subject}: {notice.detail}", reason=notice.event_type)

    def _on_device_moved(self, configured: str, before: KnownDevice | None) -> None:
        self._store.update_record(devices=dict(self._bridges.known))
        if before and (device := self._bridges.known[configured]).address == before.address:
            detail = f"{before.topic} was renamed to {device.topic} in Zigbee2MQTT, and is followed there"
            self._emit(EventType.NOTICE, detail, reason="device_renamed")
        elif before:
            kind = EventType.TROUBLE if self._is_armed() else EventType.NOTICE
            self._emit(
                kind, f"another Zigbee device now has the name {configured}", reason=PROTECTION_CHANGED
            )

    def _test_notification(self, request: NotificationTest, reply: Reply) -> None:
        if not self._stands_back:
            self._notifier.test(request, reply)

    def _alert_silently(self, user: str, now: float) -> None:
        engine, detail = self._engine, f"{user} has entered the duress code"
        event = engine.log.new_event(engine.main_area.panel.data, EventType.DURESS, detail, now, user=user)
        self._notifier.enqueue([event])
        if engine.settings.duress_topic:
            self.publish_raw(engine.settings.duress_topic, ALARM_EVENT.encode(event))

    def _emit(self, kind: EventType, detail: str, **fields: Any) -> None:
        self._engine.emit(kind, detail, now := self._now(), **fields)
        self._save_and_publish(now)

    def _report(self, subject: str, problem: Problem | None) -> None:
        self._engine.faults.reported[subject] = problem
        self.health.set_problem(subject, problem)

    def _save(self, now: float) -> str | None:
        self._store.save(self._engine.state, now, durable=True)
        return self._store.failure

    def _save_and_publish(self, now: float) -> None:
        events, incidents = self._engine.log.drain()
        if self._stands_back:
            events = [event for event in events if event.reason in ROUTER_REASONS]
        self._changed = False
        self._store.stage_incidents(incidents)
        self._notifier.enqueue(events)
        self._store.update_record(left_on=self._sounders.sirens.may_sound(now))
        self._store.save_if_due(self._engine.state, now)
        self._states.publish(now)
        self._sounders.update(now)
        for event in events:
            self.log.info("%s: %s", event.event_type, event.detail)
            self.publish(ALARM_EVENT, event)
        if incidents:
            self._publish_incidents()
        self._sounders.on_events(events)
        self._access.on_published(events, now)

    def _publish_incidents(self) -> None:
        self._states.publish_incidents(list(reversed(self._store.incidents.values())))

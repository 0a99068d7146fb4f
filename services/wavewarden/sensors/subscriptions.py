"""Subscribing an actor to the sensors' MQTT topics."""

from collections.abc import Callable, Mapping

from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.reader import SensorReader, availability_topics, state_topic
from wavewarden.sensors.state import SensorChange, SensorState

FORWARDED_SILENCE_SECONDS = 200.0  # three missed repeats: the forwarding blueprint sends one a minute
_REPLAY_SECONDS = 5.0  # ample for a broker to answer a subscription


def follow_sensors(
    actor: Actor,
    on_change: Callable[[SensorChange], object],
    remembered: Mapping[str, SensorState] | None = None,
) -> None:
    """Call back with each change. Call it in `start`, with the states from before a restart if any."""
    for name, sensor in actor.config.sensors.items():
        _SensorSubscription(actor, SensorReader(name, sensor, (remembered or {}).get(name)), on_change)


class _SensorSubscription:
    def __init__(self, actor: Actor, reader: SensorReader, on_change: Callable[[SensorChange], object]):
        self._actor, self._reader, self._on_change = actor, reader, on_change
        self._replay_due = 0.0
        self._watchdog = self._new_watchdog() if reader.sensor.format == "forwarded" else None
        actor.subscribe_raw(state_topic(reader.sensor, actor.config), self._on_state)
        for topic in availability_topics(reader.sensor, actor.config):
            actor.subscribe_raw(topic, self._on_availability)

    def _on_state(self, message: Incoming) -> None:
        if message.retained and self._actor.clock.now() < self._replay_due:
            self._replay_due = 0
            self._pass_on(self._reader.note_retained(message.payload))
            return
        try:
            change = self._reader.read(message.payload, retained=message.retained)
        except ValueError as error:
            self._pass_on(self._reader.unreadable(error))
            raise
        if self._watchdog:
            self._watchdog.cancel()
            self._watchdog = self._new_watchdog()
        self._pass_on(change)
        if change and change.happened and change.state.last_replay is not None:
            # If the broker retains this one too, the old report's return will be news.
            self._replay_due = self._actor.clock.now() + _REPLAY_SECONDS
            self._actor.replay_raw(message.topic)

    def _on_availability(self, message: Incoming) -> None:
        self._pass_on(self._reader.read_availability(message.topic, message.payload))

    def _new_watchdog(self) -> Timer:
        return self._actor.after(
            FORWARDED_SILENCE_SECONDS, lambda: self._pass_on(self._reader.no_longer_forwarded())
        )

    def _pass_on(self, change: SensorChange | None) -> None:
        if change:
            self._on_change(change)

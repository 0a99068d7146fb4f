"""Subscribing an actor to the sensors' MQTT topics, and asking for their states after a gap."""

import json
from collections.abc import Callable, Mapping
from functools import partial

from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.reader import RETURN_SECONDS, SensorReader
from wavewarden.sensors.state import STUCK_MARGIN_SECONDS, SensorChange, SensorState, Unverified
from wavewarden.sensors.topics import attributes, availability_topics, device_topic, state_topic
from wavewarden.sensors.zigbee_bridges import Listing, ZigbeeBridges
from wavewarden_schemas.config.alarm import SourceRules
from wavewarden_schemas.messages.bridge import AskStates, SensorCheck
from wavewarden_schemas.names import SourceId
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.bridge import ASK_STATES, SENSOR_CHECK

FORWARDED_SILENCE_SECONDS = 200.0  # three missed repeats: the bridge and the blueprint send one a minute
_REPLAY_SECONDS = 5.0  # ample for a broker to answer a subscription
# When to ask after a gap: once the retained messages are in, and again for a bridge that was still starting.
_ASK_AFTER_SECONDS = (0.5, 5.0, RETURN_SECONDS + 1)
_LISTING = "listing"  # the key of the outage that the bridge's device list tells of

OnChange = Callable[[SensorChange], object]


def follow_sensors(actor: Actor, on_change: OnChange) -> None:
    """Call back with each change, and send nothing. Call it in the actor's `start`."""
    bridges = ZigbeeBridges(actor)
    for name, sensor in actor.config.sensors.items():
        _SensorSubscription(actor, SensorReader(name, sensor), bridges, on_change)


class SupervisedSensors:
    """Follows the sensors for an actor that must know of gaps, and fills those where it can.

    Build it in the actor's `start`, with the states from before a restart, or with the one that it
    takes over from at a reload.
    """

    def __init__(
        self,
        actor: Actor,
        on_change: OnChange,
        bridges: ZigbeeBridges,
        remembered: Mapping[str, SensorState],
        predecessor: "SupervisedSensors | None" = None,
    ) -> None:
        self._actor, self._on_change = actor, on_change
        self._sensors: dict[str, _SensorSubscription] = {}
        self._asking: list[Timer] = []
        config, inherited = actor.config, predecessor._sensors if predecessor else {}
        rules = config.alarm.rules_by_source(config.alarm_sources) if config.alarm else {}
        for name, sensor in config.sensors.items():
            old = inherited[name].reader if name in inherited else None
            same = old and (old.sensor.wiring, old.sensor.availability_topic)
            kept = old if same == (sensor.wiring, sensor.availability_topic) else None
            reader = kept or SensorReader(name, sensor, remembered.get(name))
            hold = rules.get(SourceId.of("sensor", name), SourceRules()).hold
            self._sensors[name] = _SensorSubscription(actor, reader, bridges, on_change, hold, self.ask)
            if sensor.format == "zigbee2mqtt":
                actor.subscribe(SENSOR_CHECK, self._sensors[name].on_check, sensor=name)

    @property
    def states(self) -> dict[str, SensorState]:
        return {name: it.reader.state for name, it in self._sensors.items()}

    def note_gap(self, since: float) -> None:
        """Reports may have been missed from this Unix time on."""
        for sensor in self._sensors.values():
            sensor.pass_on(sensor.reader.doubt(Unverified.GAP, since))

    def ask(self) -> None:
        """Ask for the states that are still unverified, soon and a few times over."""
        for timer in self._asking:
            timer.cancel()
        self._asking = [
            self._actor.after(seconds, partial(self._ask_now, first=not turn))
            for turn, seconds in enumerate(_ASK_AFTER_SECONDS)
        ]

    def _ask_now(self, *, first: bool) -> None:
        """The bridge is asked at least once, since it also repeats the states of sirens and movers."""
        unverified = [it for it in self._sensors.values() if not it.reader.state.verified]
        for sensor in unverified:
            sensor.ask_device()
        if (unverified or first) and self._actor.config.home_assistant.url:
            self._actor.publish(ASK_STATES, AskStates())


class _SensorSubscription:
    def __init__(
        self,
        actor: Actor,
        reader: SensorReader,
        bridges: ZigbeeBridges,
        on_change: OnChange,
        hold: float | None = None,
        ask: Callable[[], object] = lambda: None,
    ) -> None:
        self.reader, sensor = reader, reader.sensor
        self._actor, self._on_change, self._ask = actor, on_change, ask
        self._hold = hold if sensor.kind in ("motion", "vibration") else None
        self._replay_due, self._subscribed = 0.0, set[str]()
        self._can_be_asked = sensor.format == "zigbee2mqtt"
        self._stuck: Timer | None = None
        self._watchdog = self._new_watchdog() if sensor.format == "forwarded" else None
        signs = availability_topics(sensor, actor.config)
        if sensor.format == "zigbee2mqtt":
            self._move_to(bridges.topic_of(device_topic(sensor)))
            bridges.follow(device_topic(sensor), self._on_listing)
            signs = signs[1:]  # its own moves with it
        else:
            self._topic = state_topic(sensor, actor.config)
            actor.subscribe_raw(self._topic, partial(self._on_state, self._topic, None))
        for topic in signs:
            actor.subscribe_raw(topic, partial(self._on_availability, None))
        self._time_hold()

    def pass_on(self, change: SensorChange | None) -> None:
        if change:
            self._time_hold()
            self._on_change(change)

    def on_check(self, check: SensorCheck) -> None:
        self.pass_on(self.reader.read_check(check, self._actor.clock.wall()))

    def ask_device(self) -> None:
        if self._can_be_asked and not self.reader.state.unavailable:
            question = json.dumps({self.reader.zigbee_field: ""}).encode()
            self._actor.publish_raw(f"{self._topic}/get", question, Delivery.COMMAND)
            self.reader.note_asked(self._actor.clock.wall())

    def _move_to(self, device: str) -> None:
        self._topic = device
        if device not in self._subscribed:
            self._subscribed.add(device)
            subscribe = self._actor.subscribe_raw
            subscribe(device, partial(self._on_state, device, None))
            subscribe(f"{device}/availability", partial(self._on_availability, device))
            for attribute in attributes(self.reader.sensor):
                subscribe(f"{device}/{attribute}", partial(self._on_state, device, attribute))

    def _on_listing(self, listing: Listing) -> None:
        reader, now = self.reader, self._actor.clock.wall()
        if listing.moved:
            self.pass_on(reader.doubt(Unverified.RENAMED, now))
        if listing.device:
            features = listing.device.features
            reader.exposed = set(features)
            self._can_be_asked = reader.zigbee_field in features and features[reader.zigbee_field].is_gettable
            if listing.topic != self._topic:
                self.pass_on(reader.set_outage(f"{self._topic}/availability", None, now))
                self._move_to(listing.topic)
        self.pass_on(reader.set_outage(_LISTING, listing.absence, now))
        if listing.moved:
            self._ask()

    def _on_state(self, device: str, attribute: str | None, message: Incoming) -> None:
        reader, clock = self.reader, self._actor.clock
        if device != self._topic:
            return
        if message.retained and clock.now() < self._replay_due:
            self._replay_due = 0
            self.pass_on(reader.note_retained(message.payload))
            return
        try:
            change = reader.read(
                message.payload, clock.wall(), retained=message.retained, attribute=attribute
            )
        except ValueError as error:
            if not (message.retained and reader.state.verified):  # a leftover says nothing of new reports
                self.pass_on(reader.unreadable(error, clock.wall()))
            raise
        if self._watchdog:
            self._watchdog.cancel()
            self._watchdog = self._new_watchdog()
        self.pass_on(change)
        if reader.state.unavailable and message.payload and not message.retained:
            self.pass_on(reader.set_outage(_LISTING, None, clock.wall()))  # a group is in no device list
        if change and change.happened and change.state.last_replay is not None:
            # If the broker retains this one too, the old report's return will be news.
            self._replay_due = clock.now() + _REPLAY_SECONDS
            self._actor.replay_raw(message.topic)

    def _on_availability(self, device: str | None, message: Incoming) -> None:
        if device in (None, self._topic):
            reader, now = self.reader, self._actor.clock.wall()
            change = reader.read_availability(message.topic, message.payload, now, retained=message.retained)
            self.pass_on(change)
            if change and not change.state.unavailable:
                self._ask()

    def _time_hold(self) -> None:
        if self._hold is None:
            return
        if self.reader.state.active:
            self._stuck = self._stuck or self._actor.after(
                self._hold + STUCK_MARGIN_SECONDS, lambda: self.pass_on(self.reader.stuck())
            )
        elif self._stuck:
            self._stuck.cancel()
            self._stuck = None

    def _new_watchdog(self) -> Timer:
        def silent() -> None:
            self.pass_on(
                self.reader.no_longer_forwarded(self._actor.clock.wall() - FORWARDED_SILENCE_SECONDS)
            )

        return self._actor.after(FORWARDED_SILENCE_SECONDS, silent)

"""Other products' door, window, motion and tamper sensors: their payloads, and what in them is news."""

import json
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.topics.alarm import FORWARDED

MAX_SENSOR_BYTES = 64_000
FORWARDED_SILENCE_SECONDS = 200.0
"""The forwarding blueprint repeats each state every minute."""

STATE_WORDS = {
    **dict.fromkeys(("on", "true", "1", "open", "opened", "detected", "motion", "active"), True),
    **dict.fromkeys(("off", "false", "0", "closed", "close", "clear", "inactive"), False),
}
NO_STATE = ("unavailable", "unknown", "offline", "none")
_REPLAY_SECONDS = 5.0
_ZIGBEE_FIELDS = {
    "door": ("contact",),
    "window": ("contact",),
    "motion": ("occupancy", "presence", "vibration"),
    "tamper": ("tamper",),
}
_ZIGBEE_WARNINGS = {"tamper": "its cover is open", "battery_low": "its battery is low"}


@dataclass(frozen=True, slots=True)
class SensorState:
    active: bool | None = None
    """The last state it reported: open, moving or tampered with. None until it is first heard."""
    unavailable: str = ""
    """Why that state cannot be relied on now."""
    warning: str = ""
    """What is wrong with a sensor that may still work."""
    last_replay: int | None = None
    """A checksum of the retained message that the broker last replayed."""


@dataclass(frozen=True, slots=True)
class SensorChange:
    name: str
    state: SensorState
    edge: bool = False
    """Whether `state.active` is another than before. A repeat, also after a dropout, is no edge."""
    replayed: bool = False
    """Whether it was found so, from a retained message or a repeat, and changed at an unknown time."""
    first: bool = False
    """Whether no state was known before."""

    @property
    def happened(self) -> bool:
        """Whether the sensor has just now gone active or inactive."""
        return self.edge and not self.replayed


class SensorReader:
    """Follows one sensor through its messages. A payload that cannot be read raises ValueError."""

    def __init__(self, name: str, sensor: Sensor, state: SensorState | None = None) -> None:
        self.name, self._sensor = name, sensor
        self.state = replace(state or SensorState(), unavailable="")
        self._outages: dict[str, str] = {}

    def read(self, payload: bytes, *, retained: bool = False) -> SensorChange | None:
        """Take a message from its own topic."""
        if not payload:  # someone has cleared the retained message
            return None
        if self._sensor.format == "forwarded":
            forwarded = FORWARDED.decode(payload)
            if not retained:  # Home Assistant lives, though its `online` may have been missed
                self._outages.clear()
            return self._take(forwarded.state, self.state, replayed=retained or forwarded.repeat)
        document, state = _parse(payload), self.state
        if retained and self._sensor.format != "statestream":
            # Once a sensor stops retaining, its last retained report stays on the broker for good.
            if (checksum := zlib.crc32(payload)) == state.last_replay:
                return None
            state = replace(state, last_replay=checksum)
        if self._sensor.format != "zigbee2mqtt":
            return self._take(_at(document, self._sensor.value_path), state, replayed=retained)
        if not isinstance(document, dict):
            raise ValueError("it is not Zigbee2MQTT's JSON; set the sensor's format")
        return self._read_zigbee(document, state, replayed=retained)

    def note_retained(self, payload: bytes) -> SensorChange | None:
        """Take what the broker retains, which is no newer than the last report."""
        return self._become(replace(self.state, last_replay=zlib.crc32(payload)))

    def read_availability(self, topic: str, payload: bytes) -> SensorChange | None:
        """Take a message from one of its `availability_topics`."""
        document = _parse(payload)
        word = str(document.get("state") if isinstance(document, dict) else document).lower()
        if word in ("offline", "false", "0", "lost"):
            self._outages[topic] = f"{topic} says offline"
        else:
            self._outages.pop(topic, None)
        return self._become(self.state)

    def unreadable(self, cause: str) -> SensorChange | None:
        """A sensor that has never been understood is set up wrongly, which must not go unseen."""
        known = self.state.active is not None
        return None if known else self._become(replace(self.state, warning=f"it cannot be read: {cause}"))

    def no_longer_forwarded(self) -> SensorChange | None:
        cause = "Home Assistant does not forward it; check the automation"
        if self.state.active is None:
            return self.unreadable(cause)
        self._outages[""] = cause
        return self._become(self.state)

    def _read_zigbee(
        self, report: dict[str, object], state: SensorState, *, replayed: bool
    ) -> SensorChange | None:
        fields = _ZIGBEE_FIELDS[self._sensor.kind]
        path = self._sensor.value_path or next((field for field in fields if field in report), fields[0])
        value = _at(report, path)
        if value is None:  # paired, but it has not reported yet
            return None
        if path == "contact" and isinstance(value, bool) and self._sensor.active is None:
            value = not value
        warnings = [text for key, text in _ZIGBEE_WARNINGS.items() if key != path and report.get(key) is True]
        return self._take(value, state, replayed=replayed, warning=" and ".join(warnings))

    def _take(
        self, value: object, state: SensorState, *, replayed: bool, warning: str = ""
    ) -> SensorChange | None:
        word = str(value).strip().lower()
        sensor = self._sensor
        words = STATE_WORDS if sensor.active is None else {sensor.active: True, str(sensor.inactive): False}
        if word in words:
            self._outages.pop("", None)
            if not replayed and sensor.format == "statestream":
                self._outages.clear()  # Home Assistant's `online` is not retained, so it can be missed
            return self._become(replace(state, active=words[word], warning=warning), replayed=replayed)
        if word == "unknown" and state.active is None:  # not yet heard from, which is no fault
            self._outages.pop("", None)
            return self._become(replace(state, warning=warning))
        if word in NO_STATE:
            self._outages[""] = "it reports no state"
            return self._become(state)
        raise ValueError("its state is not a known word; set the sensor's value_path, or active and inactive")

    def _become(self, state: SensorState, *, replayed: bool = False) -> SensorChange | None:
        before, self.state = self.state, replace(state, unavailable=next(iter(self._outages.values()), ""))
        if self.state == before:
            return None
        return SensorChange(
            self.name, self.state, state.active != before.active, replayed, before.active is None
        )


def state_topic(sensor: Sensor, config: Config) -> str:
    if sensor.topic is None:
        return FORWARDED.path(config.mqtt.prefix, entity=str(sensor.entity))
    return sensor.topic.removesuffix("/state") + "/state" if sensor.format == "statestream" else sensor.topic


def availability_topics(sensor: Sensor, config: Config) -> list[str]:
    topic = state_topic(sensor, config)
    if sensor.format == "zigbee2mqtt":
        return [f"{topic}/availability", sensor.availability_topic or f"{topic.split('/')[0]}/bridge/state"]
    default = None if sensor.format == "value" else config.home_assistant.status_topic
    return list(filter(None, [sensor.availability_topic or default]))


def follow_sensors(
    actor: Actor,
    on_change: Callable[[SensorChange], object],
    remembered: Mapping[str, SensorState] | None = None,
) -> None:
    """Call it in `start`. `remembered` holds the states from before a restart."""
    for name, sensor in actor.config.sensors.items():
        _SensorSubscription(
            actor, sensor, SensorReader(name, sensor, (remembered or {}).get(name)), on_change
        )


class _SensorSubscription:
    def __init__(
        self, actor: Actor, sensor: Sensor, reader: SensorReader, on_change: Callable[[SensorChange], object]
    ) -> None:
        self._actor, self._reader, self._on_change = actor, reader, on_change
        self._replay_due = 0.0
        self._watchdog = self._new_watchdog() if sensor.format == "forwarded" else None
        actor.subscribe_raw(state_topic(sensor, actor.config), self._on_state)
        for topic in availability_topics(sensor, actor.config):
            actor.subscribe_raw(topic, self._on_availability)

    def _on_state(self, message: Incoming) -> None:
        if message.retained and time.monotonic() < self._replay_due:
            self._replay_due = 0
            self._tell(self._reader.note_retained(message.payload))
            return
        try:
            change = self._reader.read(message.payload, retained=message.retained)
        except ValueError as error:
            self._tell(self._reader.unreadable(describe_invalid(error)))
            raise
        if self._watchdog:
            self._watchdog.cancel()
            self._watchdog = self._new_watchdog()
        self._tell(change)
        if change and change.happened and change.state.last_replay is not None:
            # If the broker retains this one too, the old report's return will be news.
            self._replay_due = time.monotonic() + _REPLAY_SECONDS
            self._actor.replay_raw(message.topic)

    def _on_availability(self, message: Incoming) -> None:
        self._tell(self._reader.read_availability(message.topic, message.payload))

    def _new_watchdog(self) -> Timer:
        return self._actor.after(
            FORWARDED_SILENCE_SECONDS, lambda: self._tell(self._reader.no_longer_forwarded())
        )

    def _tell(self, change: SensorChange | None) -> None:
        if change:
            self._on_change(change)


def _parse(payload: bytes) -> object:
    """A payload as JSON, or else as bare text."""
    if len(payload) > MAX_SENSOR_BYTES:
        raise ValueError(f"it is over {MAX_SENSOR_BYTES} bytes")
    text = payload.decode(errors="replace").strip()
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _at(document: object, path: str | None) -> object:
    for key in path.split(".") if path else ():
        if isinstance(document, dict) and key in document:
            document = document[key]
        elif isinstance(document, list) and key.isdecimal() and int(key) < len(document):
            document = document[int(key)]
        else:
            raise ValueError(f"it holds no '{path}'; check the sensor's kind and value_path")
    return document

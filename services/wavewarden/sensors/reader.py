"""Reading sensors' payloads, with no I/O.

A new format needs a word in `SensorFormat`, a branch in `SensorReader.read`, and its topics below.
"""

import json
import zlib
from dataclasses import replace

from wavewarden.errors import WavewardenError
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.topics.bridge import FORWARDED

MAX_SENSOR_BYTES = 64_000
"""A limit far above a Zigbee2MQTT report, which has a few hundred."""

STATE_WORDS = {
    **dict.fromkeys(("on", "true", "1", "open", "opened", "detected", "motion", "active"), True),
    **dict.fromkeys(("off", "false", "0", "closed", "close", "clear", "inactive"), False),
}
NO_STATE = ("unavailable", "unknown", "offline", "none")
_ZIGBEE_FIELDS = {
    "door": ("contact",),
    "window": ("contact",),
    "motion": ("occupancy", "presence", "vibration"),
    "tamper": ("tamper",),
}
_ZIGBEE_WARNINGS = {"tamper": "its cover is open", "battery_low": "its battery is low"}


class UnreadableSensorError(WavewardenError, ValueError):
    """A payload does not fit the sensor's settings."""


class SensorReader:
    """Follows one sensor through its messages. A payload that cannot be read raises ValueError."""

    def __init__(self, name: str, sensor: Sensor, state: SensorState | None = None) -> None:
        self.name, self.sensor = name, sensor
        self.state = replace(state or SensorState(), unavailable="")
        self._outages: dict[str, str] = {}

    def read(self, payload: bytes, *, retained: bool = False) -> SensorChange | None:
        """Take a message from its own topic."""
        if not payload:  # someone has cleared the retained message
            return None
        if self.sensor.format == "forwarded":
            forwarded = FORWARDED.decode(payload)
            if not retained:  # Home Assistant lives, though its `online` may have been missed
                self._outages.clear()
            return self._read_word(forwarded.state, self.state, replayed=retained or forwarded.repeat)
        document, state = _parse(payload), self.state
        if retained and self.sensor.format != "statestream":
            # Once a sensor stops retaining, its last retained report stays on the broker for good.
            if (checksum := zlib.crc32(payload)) == state.last_replay:
                return None
            state = replace(state, last_replay=checksum)
        if self.sensor.format != "zigbee2mqtt":
            return self._read_word(_value_at(document, self.sensor.value_path), state, replayed=retained)
        if not isinstance(document, dict):
            raise UnreadableSensorError("it is not Zigbee2MQTT's JSON", "set the sensor's format")
        return self._read_zigbee(document, state, replayed=retained)

    def note_retained(self, payload: bytes) -> SensorChange | None:
        """Take what the broker retains, which is no newer than the last report."""
        return self._change_to(replace(self.state, last_replay=zlib.crc32(payload)))

    def read_availability(self, topic: str, payload: bytes) -> SensorChange | None:
        """Take a message from one of its `availability_topics`."""
        document = _parse(payload)
        word = str(document.get("state") if isinstance(document, dict) else document).lower()
        if word in ("offline", "false", "0", "lost"):
            self._outages[topic] = f"{topic} says offline"
        else:
            self._outages.pop(topic, None)
        return self._change_to(self.state)

    def unreadable(self, cause: str) -> SensorChange | None:
        """A sensor that has never been understood is set up wrongly, which must not go unseen."""
        known = self.state.active is not None
        return None if known else self._change_to(replace(self.state, warning=f"it cannot be read: {cause}"))

    def no_longer_forwarded(self) -> SensorChange | None:
        cause = "Home Assistant does not forward it; check the automation"
        if self.state.active is None:
            return self.unreadable(cause)
        self._outages[""] = cause
        return self._change_to(self.state)

    def _read_zigbee(
        self, report: dict[str, object], state: SensorState, *, replayed: bool
    ) -> SensorChange | None:
        fields = _ZIGBEE_FIELDS[self.sensor.kind]
        path = self.sensor.value_path or next((field for field in fields if field in report), fields[0])
        value = _value_at(report, path)
        if value is None:  # paired, but it has not reported yet
            return None
        if path == "contact" and isinstance(value, bool) and self.sensor.active is None:
            value = not value
        warnings = [text for key, text in _ZIGBEE_WARNINGS.items() if key != path and report.get(key) is True]
        return self._read_word(value, state, replayed=replayed, warning=" and ".join(warnings))

    def _read_word(
        self, value: object, state: SensorState, *, replayed: bool, warning: str = ""
    ) -> SensorChange | None:
        word = str(value).strip().lower()
        sensor = self.sensor
        words = STATE_WORDS if sensor.active is None else {sensor.active: True, str(sensor.inactive): False}
        if word in words:
            self._outages.pop("", None)
            if not replayed and sensor.format == "statestream":
                self._outages.clear()  # Home Assistant's `online` is not retained, so it can be missed
            return self._change_to(replace(state, active=words[word], warning=warning), replayed=replayed)
        if word == "unknown" and state.active is None:  # not yet heard from, which is no fault
            self._outages.pop("", None)
            return self._change_to(replace(state, warning=warning))
        if word in NO_STATE:
            self._outages[""] = "it reports no state"
            return self._change_to(state)
        fix = "set the sensor's value_path, or active and inactive"
        raise UnreadableSensorError("its state is not a known word", fix)

    def _change_to(self, state: SensorState, *, replayed: bool = False) -> SensorChange | None:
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


def _parse(payload: bytes) -> object:
    """A payload as JSON, or else as bare text."""
    if len(payload) > MAX_SENSOR_BYTES:
        raise ValueError(f"it is over {MAX_SENSOR_BYTES} bytes")
    text = payload.decode(errors="replace").strip()
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _value_at(document: object, path: str | None) -> object:
    for key in path.split(".") if path else ():
        if isinstance(document, dict) and key in document:
            document = document[key]
        elif isinstance(document, list) and key.isdecimal() and int(key) < len(document):
            document = document[int(key)]
        else:
            raise UnreadableSensorError(f"it holds no '{path}'", "check the sensor's kind and value_path")
    return document

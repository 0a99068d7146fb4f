"""Each door, window, motion and tamper sensor, read as the alarm reads it."""

import difflib
from collections.abc import Iterator
from functools import partial

from wavewarden.errors import WavewardenError, describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.sensors.reader import SensorReader, availability_topics, state_topic
from wavewarden.sensors.zigbee_devices import DEVICE_LIST, PairedDevice, paired_devices
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.panel import PanelCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.names import SourceId

_STATE_WORDS = {"motion": ("clear", "motion"), "tamper": ("clear", "tampered with")}
_SILENT_SENSOR_FIXES = {
    "zigbee2mqtt": "check that Zigbee2MQTT runs, and the sensor's battery and range",
    "forwarded": "check the entity in Home Assistant, and that the forwarding automation is on and has it",
    "statestream": "check the entity in Home Assistant, and that mqtt_statestream includes it",
    "value": "check the device's power, and its `topic`",
}


class SensorsCheck:
    """Checks each sensor by its messages, by its bridge's device list and by what the router knows."""

    def __init__(self, config: Config, snapshot: BrokerSnapshot, panel: PanelCheck) -> None:
        self._config, self._panel = config, panel
        self._readers = {name: SensorReader(name, sensor) for name, sensor in config.sensors.items()}
        self._unreadable: dict[str, WavewardenError] = {}
        self._heard: set[str] = set()
        self._paired: dict[str, dict[str, PairedDevice]] = {}
        for name, sensor in config.sensors.items():
            snapshot.follow(state_topic(sensor, config), partial(self._on_state, name))
            for topic in availability_topics(sensor, config):
                snapshot.follow(topic, partial(self._on_availability, name))
        for topic in filter(None, set(map(self._device_list, config.sensors.values()))):
            snapshot.follow(topic, self._on_devices)

    def results(self) -> Iterator[CheckResult]:
        detail, sources = self._panel.detail, self._panel.sources
        troubles = {it.subject.removesuffix(":warning"): it for it in detail.troubles} if detail else {}
        for name, sensor in self._config.sensors.items():
            subject, source, state = f"sensor {name}", SourceId.of("sensor", name), self._readers[name].state
            # The router has listened for longer than we have.
            seen = sources[source].state if source in sources else "unknown"
            active = {"clear": False, "active": True}.get(seen) if state.active is None else state.active
            if error := self._unreadable.get(name):
                yield fail(subject, f"cannot be read: {error.cause}", error.fix or "check its `format`")
            elif misnamed := self._misnamed(subject, sensor):
                yield misnamed
            elif state.unavailable:
                yield fail(subject, state.unavailable, _SILENT_SENSOR_FIXES[sensor.format])
            elif state.warnings:
                fix = "open it, renew its battery if need be, and shut it firmly"
                yield fail(subject, " and ".join(state.warnings), fix)
            elif trouble := troubles.get(source):
                cause = trouble.detail.removesuffix(f"; {trouble.fix}")
                yield fail(subject, cause, trouble.fix or _SILENT_SENSOR_FIXES[sensor.format])
            elif active is None:
                yield self._unheard(subject, sensor)
            else:
                yield ok(subject, _STATE_WORDS.get(sensor.kind, ("closed", "open"))[active])

    def _misnamed(self, subject: str, sensor: Sensor) -> CheckResult | None:
        """A misspelt or renamed sensor is never heard again, and nothing else would say so."""
        paired, topic = self._paired.get(self._device_list(sensor)), str(sensor.topic)
        if paired is None or (topic in paired and not paired[topic].disabled):
            return None
        if topic in paired:
            return fail(subject, f"{topic} is disabled", "enable it in Zigbee2MQTT, or remove it here")
        close = difflib.get_close_matches(topic, paired, n=1)
        fix = f"correct its `topic`; did you mean {close[0]}?" if close else "pair it, or correct its `topic`"
        return fail(subject, f"Zigbee2MQTT has no device at {topic}", fix)

    def _unheard(self, subject: str, sensor: Sensor) -> CheckResult:
        topic, signs = state_topic(sensor, self._config), availability_topics(sensor, self._config)
        if sensor.format == "zigbee2mqtt" and self._heard.isdisjoint(signs):
            fix = "connect Zigbee2MQTT to this broker, and start the sensor's `topic` with its base topic"
            return fail(subject, f"nothing on {topic}, and no sign of Zigbee2MQTT", fix)
        trip = f"set it off while doctor listens; if it stays unheard, {_SILENT_SENSOR_FIXES[sensor.format]}"
        return note(subject, f"nothing on {topic} so far", trip)

    def _device_list(self, sensor: Sensor) -> str:
        bridge = availability_topics(sensor, self._config)[-1] if sensor.format == "zigbee2mqtt" else ""
        return bridge.removesuffix("bridge/state") + DEVICE_LIST if bridge.endswith("/bridge/state") else ""

    def _on_state(self, name: str, message: Incoming) -> None:
        try:
            self._readers[name].read(message.payload, retained=message.retained)
        except ValueError as error:
            if self._readers[name].state.active is None:
                self._unreadable[name] = (
                    error if isinstance(error, WavewardenError) else WavewardenError(describe_invalid(error))
                )
        else:
            self._unreadable.pop(name, None)

    def _on_availability(self, name: str, message: Incoming) -> None:
        self._heard.add(message.topic)
        self._readers[name].read_availability(message.topic, message.payload)

    def _on_devices(self, message: Incoming) -> None:
        self._paired[message.topic] = paired_devices(message.topic, message.payload)

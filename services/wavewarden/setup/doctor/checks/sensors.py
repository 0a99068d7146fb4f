"""Each door, window, motion and tamper sensor, read as the alarm reads it."""

import difflib
from collections.abc import Iterator
from functools import partial

from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.sensors.reader import SensorReader, availability_topics, state_topic
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.panel import PanelCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok, reported
from wavewarden.setup.zigbee import DEVICES, paired_devices
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor

_STATES = {"motion": ("clear", "motion"), "tamper": ("clear", "tampered with")}
_REVIVE = {
    "zigbee2mqtt": "check that Zigbee2MQTT runs, and the sensor's battery and range",
    "forwarded": "check the entity in Home Assistant, and that the forwarding automation is on and has it",
    "statestream": "check the entity in Home Assistant, and that mqtt_statestream includes it",
    "value": "check the device's power, and its `topic`",
}


class SensorsCheck:
    def __init__(self, config: Config, overheard: BrokerSnapshot, panel: PanelCheck) -> None:
        self._config, self._panel = config, panel
        self._readers = {name: SensorReader(name, sensor) for name, sensor in config.sensors.items()}
        self._unreadable: dict[str, str] = {}
        self._heard: set[str] = set()
        self._paired: dict[str, dict[str, bool]] = {}
        """For each bridge's list, the topics of its devices and whether they are enabled."""
        for name, sensor in config.sensors.items():
            overheard.follow(state_topic(sensor, config), partial(self._on_state, name))
            for topic in availability_topics(sensor, config):
                overheard.follow(topic, partial(self._on_availability, name))
        for topic in filter(None, set(map(self._device_list, config.sensors.values()))):
            overheard.follow(topic, self._on_devices)

    def findings(self) -> Iterator[CheckResult]:
        detail, sources = self._panel.detail, self._panel.sources
        troubles = (
            {it.subject.removesuffix(":warning"): it.detail for it in detail.troubles} if detail else {}
        )
        for name, sensor in self._config.sensors.items():
            subject, source, state = f"sensor {name}", f"sensor:{name}", self._readers[name].state
            # The router has listened for longer than we have.
            seen = sources[source].state if source in sources else "unknown"
            active = {"clear": False, "active": True}.get(seen) if state.active is None else state.active
            if name in self._unreadable:
                yield reported(subject, f"cannot be read: {self._unreadable[name]}", "check its `format`")
            elif misnamed := self._misnamed(subject, sensor):
                yield misnamed
            elif state.unavailable:
                yield fail(subject, state.unavailable, _REVIVE[sensor.format])
            elif state.warning:
                yield fail(
                    subject, state.warning, "open it, renew its battery if need be, and shut it firmly"
                )
            elif source in troubles:
                yield reported(subject, troubles[source], _REVIVE[sensor.format])
            elif active is None:
                yield self._unheard(subject, sensor)
            else:
                yield ok(subject, _STATES.get(sensor.kind, ("closed", "open"))[active])

    def _misnamed(self, subject: str, sensor: Sensor) -> CheckResult | None:
        """A misspelt or renamed sensor is never heard again, and nothing else would say so."""
        paired, topic = self._paired.get(self._device_list(sensor)), str(sensor.topic)
        if paired is None or paired.get(topic):
            return None
        if topic in paired:
            return fail(subject, f"{topic} is disabled", "enable it in Zigbee2MQTT, or remove it here")
        close = difflib.get_close_matches(topic, paired, n=1)
        fix = f"correct its `topic`; did you mean {close[0]}?" if close else "pair it, or correct its `topic`"
        return fail(subject, f"Zigbee2MQTT has no device at {topic}", fix)

    def _unheard(self, subject: str, sensor: Sensor) -> CheckResult:
        topic = state_topic(sensor, self._config)
        if sensor.format == "zigbee2mqtt" and self._heard.isdisjoint(
            availability_topics(sensor, self._config)
        ):
            fix = "connect Zigbee2MQTT to this broker, and start the sensor's `topic` with its base topic"
            return fail(subject, f"nothing on {topic}, and no sign of Zigbee2MQTT", fix)
        trip = f"set it off while doctor listens; if it stays unheard, {_REVIVE[sensor.format]}"
        return note(subject, f"nothing on {topic} so far", trip)

    def _device_list(self, sensor: Sensor) -> str:
        bridge = availability_topics(sensor, self._config)[-1] if sensor.format == "zigbee2mqtt" else ""
        return bridge.removesuffix("bridge/state") + DEVICES if bridge.endswith("/bridge/state") else ""

    def _on_state(self, name: str, message: Incoming) -> None:
        try:
            self._readers[name].read(message.payload, retained=message.retained)
        except ValueError as error:
            if self._readers[name].state.active is None:
                self._unreadable[name] = describe_invalid(error)
        else:
            self._unreadable.pop(name, None)

    def _on_availability(self, name: str, message: Incoming) -> None:
        self._heard.add(message.topic)
        self._readers[name].read_availability(message.topic, message.payload)

    def _on_devices(self, message: Incoming) -> None:
        base, devices = message.topic.removesuffix(DEVICES), paired_devices(message.payload)
        self._paired[message.topic] = {base + it.friendly_name: not it.disabled for it in devices}

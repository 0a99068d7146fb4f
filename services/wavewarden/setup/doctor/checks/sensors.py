"""Each sensor, read as the alarm reads it."""

from collections.abc import Iterator
from functools import partial

from wavewarden.errors import WavewardenError, describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.sensors.reader import SensorReader
from wavewarden.sensors.state import SensorWarning
from wavewarden.sensors.topics import attributes, availability_topics, device_topic, state_topic
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.panel import PanelCheck
from wavewarden.setup.doctor.checks.zigbee import ZigbeeCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.names import SourceId

_ACTIVE_WORDS = {"door": "open", "window": "open", "tamper": "tampered with", "wifi_motion": "motion"}
_WARNING_FIXES = {SensorWarning.COVER_OPEN: "shut it firmly", SensorWarning.BATTERY_LOW: "renew its battery"}
_SILENT_SENSOR_FIXES = {
    "zigbee2mqtt": "check that Zigbee2MQTT runs, and the sensor's battery and range",
    "forwarded": "check the entity, and that the bridge or the forwarding automation passes it on",
    "statestream": "check the entity in Home Assistant, and that mqtt_statestream includes it",
    "value": "check the device's power, and its `topic`",
}


class SensorsCheck:
    """Checks each sensor by its messages, by its bridge's device list and by what the router knows."""

    def __init__(
        self, config: Config, snapshot: BrokerSnapshot, panel: PanelCheck, zigbee: ZigbeeCheck
    ) -> None:
        self._config, self._panel, self._zigbee = config, panel, zigbee
        self._readers = {name: SensorReader(name, sensor) for name, sensor in config.sensors.items()}
        self._unreadable: dict[str, WavewardenError] = {}
        for name, sensor in config.sensors.items():
            is_zigbee = sensor.format == "zigbee2mqtt"
            topic = device_topic(sensor) if is_zigbee else state_topic(sensor, config)
            snapshot.follow(topic, partial(self._on_state, name, None))
            for attribute in attributes(sensor) if is_zigbee else ():
                snapshot.follow(f"{topic}/{attribute}", partial(self._on_state, name, attribute))
            for sign in availability_topics(sensor, config):
                snapshot.follow(sign, partial(self._on_availability, name))

    def results(self) -> Iterator[CheckResult]:
        detail, sources = self._panel.detail, self._panel.sources
        troubles = {":".join(it.subject.split(":")[:2]): it for it in detail.troubles} if detail else {}
        for name, sensor in self._config.sensors.items():
            subject, source, state = f"sensor {name}", SourceId.of("sensor", name), self._readers[name].state
            # The router has listened for longer than we have.
            seen = sources.get(source)
            remembered = {"clear": False, "active": True}.get(seen.state) if seen else None
            active = remembered if state.active is None else state.active
            if error := self._unreadable.get(name):
                yield fail(subject, f"cannot be read: {error.cause}", error.fix or "check its `format`")
            elif miswired := self._miswired(subject, sensor, followed=remembered is not None):
                yield miswired
            elif state.unavailable:
                yield fail(subject, state.unavailable, _SILENT_SENSOR_FIXES[sensor.format])
            elif state.warnings:
                fix = " and ".join(_WARNING_FIXES[it] for it in state.warnings)
                yield fail(subject, " and ".join(it.text for it in state.warnings), fix)
            elif trouble := troubles.get(source):
                cause = trouble.detail.removesuffix(f"; {trouble.fix}")
                yield fail(subject, cause, trouble.fix or _SILENT_SENSOR_FIXES[sensor.format])
            elif active is None:
                yield self._unheard(subject, sensor)
            elif seen and not seen.verified and state.active is None:
                yield note(subject, f"it is unverified: {seen.unverified_reason}", "set it off once")
            else:
                inactive = "closed" if sensor.kind in ("door", "window") else "clear"
                yield ok(subject, _ACTIVE_WORDS.get(sensor.kind, sensor.kind) if active else inactive)

    def _miswired(self, subject: str, sensor: Sensor, *, followed: bool) -> CheckResult | None:
        if sensor.format == "value" and str(sensor.topic).endswith("/contact") and sensor.active is None:
            detail = (
                "if Zigbee2MQTT publishes this, it is read the wrong way round, since `true` means closed"
            )
            return note(subject, detail, "for a Zigbee2MQTT sensor, remove its `format`")
        if sensor.format != "zigbee2mqtt":
            return None
        misnamed = self._zigbee.misnamed(subject, device_topic(sensor), "topic")
        if misnamed and followed:
            return note(
                subject, f"{misnamed.detail}, but the router follows its new name", "update its `topic`"
            )
        return misnamed

    def _unheard(self, subject: str, sensor: Sensor) -> CheckResult:
        topic = state_topic(sensor, self._config)
        if sensor.format == "zigbee2mqtt" and not self._zigbee.base_of(device_topic(sensor)):
            fix = "connect Zigbee2MQTT to this broker, and start the sensor's `topic` with its base topic"
            return fail(subject, f"nothing on {topic}, and no sign of Zigbee2MQTT", fix)
        trip = f"set it off while doctor listens; if it stays unheard, {_SILENT_SENSOR_FIXES[sensor.format]}"
        return note(subject, f"nothing on {topic} so far", trip)

    def _on_state(self, name: str, attribute: str | None, message: Incoming) -> None:
        try:
            self._readers[name].read(message.payload, retained=message.retained, attribute=attribute)
        except ValueError as error:
            if self._readers[name].state.active is None:
                self._unreadable[name] = (
                    error if isinstance(error, WavewardenError) else WavewardenError(describe_invalid(error))
                )
        else:
            if self._readers[name].state.active is not None:
                self._unreadable.pop(name, None)

    def _on_availability(self, name: str, message: Incoming) -> None:
        self._readers[name].read_availability(message.topic, message.payload, retained=True)

"""Finding what a home already has: Zigbee sensors, BLE scanners and serial ports."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.session import connect
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.receivers import Receivers
from wavewarden.setup.zigbee import DEVICES, kind_of, paired_devices
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor, SensorKind

MAX_SENSORS = 1000

_USUAL_BASE = "zigbee2mqtt"
_REPORT = TypeAdapter(dict[str, object])


@dataclass
class Survey:
    sensors: dict[str, Sensor] = field(default_factory=dict)
    left_out: dict[str, Sensor] = field(default_factory=dict)
    receivers: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    """The ids of the BLE devices that were heard, the nearest first."""
    ports: dict[str, str] = field(default_factory=dict)
    """Each serial port's path, and what is plugged in there."""

    def add(self, called: str, sensor: Sensor) -> None:
        """Under a name that suits a topic, and that no other sensor has."""
        name = stem = "_".join(re.findall(r"\w+", called.lower()))[:58] or sensor.kind
        number = 1
        while name in self.sensors or name in self.left_out:
            name = f"{stem}_{(number := number + 1)}"
        if len(self.sensors) < MAX_SENSORS:
            self.sensors[name] = sensor


async def survey_broker(mqtt: Mqtt, seconds: float) -> Survey:
    overheard = BrokerSnapshot(mqtt.prefix)
    zigbee, receivers = _Zigbee(overheard), Receivers(Config(mqtt=mqtt), overheard)
    async with connect(mqtt) as caller:
        await overheard.subscribe(caller)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await overheard.listen(caller)
    survey = Survey(receivers=sorted(receivers.online), devices=receivers.nearest())
    for topic, kind in sorted(zigbee.kinds.items()):
        with suppress(ValueError):  # a topic that no configuration could name
            survey.add(topic.partition("/")[2], Sensor(topic=topic, kind=kind))
    return survey


def serial_ports() -> dict[str, str]:
    """Those on USB, by a path that survives replugging where there is one. None is opened."""
    import serialx

    ports = [port for port in serialx.list_serial_ports() if port.vid is not None]
    return {port.device: port.product or port.manufacturer or "USB" for port in ports}


class _Zigbee:
    """A bridge's list is complete. Reports stand in for it where the broker does not hold one."""

    def __init__(self, overheard: BrokerSnapshot) -> None:
        self._listed: dict[str, dict[str, SensorKind]] = {}
        self._reporting: dict[str, SensorKind] = {}
        overheard.follow(f"+/{DEVICES}", self._on_devices)
        overheard.follow(f"{_USUAL_BASE}/+", self._on_report)

    @property
    def kinds(self) -> dict[str, SensorKind]:
        bridges = {_USUAL_BASE: self._reporting} | self._listed
        return {topic: kind for kinds in bridges.values() for topic, kind in kinds.items()}

    def _on_devices(self, message: Incoming) -> None:
        base, devices = message.topic.split("/")[0], paired_devices(message.payload)
        self._listed[base] = {f"{base}/{it.friendly_name}": kind for it in devices if (kind := it.kind)}

    def _on_report(self, message: Incoming) -> None:
        flags = [
            key for key, value in _REPORT.validate_json(message.payload).items() if isinstance(value, bool)
        ]
        if kind := kind_of(message.topic, flags):
            self._reporting[message.topic] = kind

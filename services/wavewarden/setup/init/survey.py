"""Finding what a home already has: Zigbee sensors, BLE scanners and serial ports."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field

import serialx

from wavewarden.mqtt.client import BrokerError
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.broker import unreachable
from wavewarden.setup.receivers import Receivers
from wavewarden.setup.zigbee import ZigbeeSensors, contact_kind
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor, SensorKind

MAX_SURVEYED_SENSORS = 1000  # by judgement: several times what one Zigbee network holds


@dataclass
class Survey:
    """What was found in the home, and which of its sensors the first configuration is to use."""

    sensors: dict[str, Sensor] = field(default_factory=dict)
    left_out: dict[str, Sensor] = field(default_factory=dict)
    receivers: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    """The ids of the BLE devices that were heard, the nearest first."""
    ports: dict[str, str] = field(default_factory=dict)
    """Each USB serial port's lasting path, where it has one, and what is plugged in there."""

    def add(self, called: str, sensor: Sensor) -> None:
        """Add a sensor under a name that suits a topic, and that no other sensor has."""
        name = stem = "_".join(re.findall(r"\w+", called.lower()))[:58] or sensor.kind
        number = 1
        while name in self.sensors or name in self.left_out:
            name = f"{stem}_{(number := number + 1)}"
        if len(self.sensors) < MAX_SURVEYED_SENSORS:
            self.sensors[name] = sensor

    def add_entity(self, entity: str, kind: str) -> None:
        self.sensors = {name: it for name, it in self.sensors.items() if it.entity != entity}
        self.add(entity.partition(".")[2], Sensor.model_validate({"entity": entity, "kind": kind}))

    def leave_out(self, name: str) -> None:
        self.left_out[name] = self.sensors.pop(name)


def guess_kind(entity: str) -> SensorKind:
    return "motion" if re.search("motion|occupancy|presence|pir", entity) else contact_kind(entity)


async def survey_home(mqtt: Mqtt, seconds: float) -> Survey:
    """Listen to the broker for this long; with 0, none is needed. No serial port is opened."""
    snapshot = BrokerSnapshot(mqtt)
    zigbee, receivers = ZigbeeSensors(snapshot), Receivers(Config(mqtt=mqtt), snapshot)
    try:
        if seconds:
            await snapshot.listen(lambda: asyncio.sleep(seconds))
    except BrokerError as error:
        raise BrokerError(error.cause, unreachable(error).fix or "") from None
    on_usb = [port for port in serialx.list_serial_ports() if port.vid is not None]
    ports = {port.device: port.product or port.manufacturer or "USB" for port in on_usb}
    survey = Survey(receivers=sorted(receivers.online), devices=receivers.nearest(), ports=ports)
    for topic, kind in sorted(zigbee.kinds.items()):
        with suppress(ValueError):  # a topic that no configuration could name
            survey.add(topic.partition("/")[2], Sensor(topic=topic, kind=kind))
    return survey

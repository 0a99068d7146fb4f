"""The names that topics, messages and the configuration share."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, GetCoreSchemaHandler, StringConstraints
from pydantic_core import core_schema

_NAME = re.compile(r"\w[\w-]*")


def _fits_a_topic(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError("a name is part of MQTT topics, so use only letters, digits, '_' and '-'")
    return name


Name = Annotated[str, StringConstraints(max_length=64), AfterValidator(_fits_a_topic)]
"""A link, sensor, tag, zone or instance: safe as one level of a topic."""

Text = Annotated[str, StringConstraints(max_length=2000)]
"""A sentence for people. It may quote what users typed, so show it as text only."""

EntityId = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]+\.[a-z0-9_]+$", max_length=255)]
"""An entity of Home Assistant, such as `binary_sensor.back_door`."""

SourceFamily = Literal["sensor", "link", "tag", "walk"]


class SourceId(str):
    """The full name of a source of evidence, such as `sensor:front_door`. Messages carry it as text."""

    __slots__ = ()

    @classmethod
    def of(cls, family: SourceFamily, name: str) -> Self:
        return cls(f"{family}:{name}")

    @property
    def family(self) -> str:
        return self.partition(":")[0]

    @property
    def name(self) -> str:
        return self.partition(":")[2]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, handler(str))


WALKER = SourceId.of("walk", "walker")
"""The one source that trajectory-identifier reports on."""


class Service(StrEnum):
    """The seven services."""

    CSI_COLLECTOR = "csi-collector"
    RSSI_COLLECTOR = "rssi-collector"
    FEATURE_SERVICE = "feature-service"
    SVM_DETECTOR = "svm-detector"
    MOLD_DETECTOR = "mold-detector"
    TRAJECTORY_IDENTIFIER = "trajectory-identifier"
    ALARM_ROUTER = "alarm-router"


class ExternalClient(StrEnum):
    """The broker's other clients."""

    USER = "user"  # Home Assistant, the command line and users' own rules
    CONSOLE = "console"
    BRIDGE = "bridge"  # to Home Assistant's WebSocket API
    SENSOR = "sensor"  # scanners and other devices that report readings


Participant = Service | ExternalClient


class AlarmState(StrEnum):
    """Home Assistant's words for the state of an alarm panel."""

    DISARMED = "disarmed"
    ARMING = "arming"
    ARMED_AWAY = "armed_away"
    ARMED_HOME = "armed_home"
    ARMED_NIGHT = "armed_night"
    ARMED_VACATION = "armed_vacation"
    ARMED_CUSTOM_BYPASS = "armed_custom_bypass"  # the master, while only some areas are armed
    PENDING = "pending"
    TRIGGERED = "triggered"

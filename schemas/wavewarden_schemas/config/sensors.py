"""The `sensors` section."""

from typing import Literal

from wavewarden_schemas.config.base import Section, TopicName
from wavewarden_schemas.names import Name


class Sensor(Section):
    """A door, window, motion or tamper sensor that reports over MQTT."""

    topic: TopicName
    format: str = "zigbee2mqtt"
    kind: Literal["door", "window", "motion", "tamper"]
    zone: Name | None = None

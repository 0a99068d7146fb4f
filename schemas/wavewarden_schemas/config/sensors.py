"""The `sensors` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from wavewarden_schemas.config.base import Section, TopicName
from wavewarden_schemas.names import EntityId, Name

SensorKind = Literal[
    "door", "window", "motion", "tamper", "smoke", "gas", "water", "vibration", "wifi_motion"
]
SensorFormat = Literal["zigbee2mqtt", "statestream", "forwarded", "value"]

MOMENTARY_KINDS = ("motion", "vibration", "wifi_motion")
"""The kinds that go off again by themselves."""


class Sensor(Section):
    """A sensor that reports over MQTT, or an entity of Home Assistant."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: SensorKind
    """What it senses. `gas` includes carbon monoxide, and `wifi_motion` is a sensor such as ESPectre."""
    format: SensorFormat = "zigbee2mqtt"
    """Who publishes it. By default `forwarded` if `entity` is given, and otherwise `zigbee2mqtt`."""
    topic: TopicName | None = None
    """Where it reports. Every format but `forwarded` needs one."""
    entity: EntityId | None = None
    """Its entity in Home Assistant, such as `binary_sensor.back_door`."""
    zone: Name | None = None
    """The room or area that it watches. By default it is a zone of its own."""
    value_path: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """Where the state is in a JSON payload, such as `Switch1.Action` or `inputs.0.state`."""
    active: str | None = None
    """The value for open, moving or tampered with, if it is not one of `on`, `true`, `1` and `open`."""
    inactive: str | None = None
    """The value for the opposite, if it is not one of `off`, `false`, `0` and `closed`."""
    availability_topic: TopicName | None = None
    """Where it, or its bridge, says `online` or `offline`. Only the `value` format has no default."""

    @model_validator(mode="before")
    @classmethod
    def _entity_is_forwarded(cls, given: Any) -> Any:
        return {"format": "forwarded", **given} if isinstance(given, dict) and "entity" in given else given

    @field_validator("kind", "format", "active", "inactive", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return str(word).strip().lower() if isinstance(word, str | bool) else word

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.format == "forwarded" and (self.topic or not self.entity):
            raise ValueError("a forwarded sensor needs an entity and no topic")
        if self.format != "forwarded" and (self.entity or not self.topic):
            raise ValueError("give a topic, or for the forwarding blueprint an entity and no format")
        if self.value_path and self.format in ("statestream", "forwarded"):
            raise ValueError(f"the {self.format} format has no use for value_path; remove it")
        if (self.active is None) != (self.inactive is None) or (self.active and self.active == self.inactive):
            raise ValueError("give both active and inactive, with different values, or neither")
        return self

    @property
    def wiring(self) -> str:
        """All that decides how it is read. A state remembered under other wiring means nothing."""
        return self.model_dump_json(exclude={"zone", "availability_topic"})

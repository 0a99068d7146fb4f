"""The sirens, chimes and recipients of the `alarm` section."""

from typing import Annotated, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from wavewarden_schemas.config.base import Section, TopicName
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.names import EntityId, Name

Payload = Annotated[str, Field(min_length=1, max_length=2000)]

SIREN_DOMAINS = ("siren", "switch", "light", "input_boolean", "script")
CHIME_DOMAINS = ("media_player", "siren")


def _require_one(section: Section, *keys: str) -> None:
    if sum(getattr(section, key) is not None for key in keys) != 1:
        raise ValueError(f"give exactly one of {', '.join(keys[:-1])} and {keys[-1]}")


def _of_domains(entity: str | None, domains: tuple[str, ...]) -> str | None:
    if entity and entity.partition(".")[0] not in domains:
        raise ValueError(f"give an entity of one of these kinds: {', '.join(domains)}")
    return entity


class SirenOutput(Section):
    """A siren. Name its Home Assistant entity, its Zigbee2MQTT device or its MQTT topic."""

    entity: EntityId | None = None
    """A siren, switch or light of Home Assistant, such as `siren.hall`."""
    device: TopicName | None = None
    """A Zigbee2MQTT siren or plug, such as `zigbee2mqtt/hall_siren`. It works without Home Assistant."""
    topic: TopicName | None = None
    """The command topic of any other siren or relay."""
    payload_on: Payload = "ON"
    """What starts the siren on `topic`."""
    payload_off: Payload = "OFF"
    """What stops it."""
    availability_topic: TopicName | None = None
    """Where the siren on `topic` says `online` or `offline`. Without it a dead one goes unnoticed."""
    area: Name | None = None
    """The area whose alarms it sounds. By default, all."""

    @field_validator("entity")
    @classmethod
    def _can_be_switched(cls, entity: str | None) -> str | None:
        return _of_domains(entity, SIREN_DOMAINS)

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        _require_one(self, "entity", "device", "topic")
        return self

    @property
    def name(self) -> str:
        """Its entity, device or topic."""
        return str(self.entity or self.device or self.topic)


class Chime(Section):
    """A loudspeaker or siren that gives everyday signals. Name its entity or its Zigbee2MQTT device."""

    entity: EntityId | None = None
    """A media player or siren of Home Assistant, such as `media_player.hall`."""
    device: TopicName | None = None
    """A Zigbee2MQTT siren that can give a short beep, such as `zigbee2mqtt/hall_siren`."""
    delays: bool = True
    """Signal the exit and entry delays. A siren beeps, and a media player speaks."""
    doors: list[Name] = Field(default=[], max_length=1000)
    """The sensors whose opening it announces while the panel is disarmed."""
    warnings: bool = True
    """Have a media player speak of alarms, hazards, arming and refusals to arm."""
    sound: Annotated[str, Field(min_length=1, max_length=500)] | None = None
    """A siren's tone for a beep, or the media that a player plays for a door in place of words."""
    volume: Annotated[float, Field(ge=0, le=1)] | None = None
    """From 0 to 1. By default a media player keeps its volume, and a siren beeps softly."""
    area: Name | None = None
    """The area that it signals for. By default, all."""

    @field_validator("entity")
    @classmethod
    def _can_sound(cls, entity: str | None) -> str | None:
        return _of_domains(entity, CHIME_DOMAINS)

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        _require_one(self, "entity", "device")
        return self


class Recipient(Section):
    """Somewhere to send notifications. Give a phone or a URL."""

    phone: Name | None = None
    """A phone with the Home Assistant app, by its notify action, such as `mobile_app_anns_phone`."""
    url: SecretStr | None = None
    """An Apprise URL, which works while Home Assistant and the broker are down."""
    events: list[EventType] | None = None
    """The event types to send. By default alarms, hazards, duress, lock-outs, and trouble while armed."""

    @field_validator("phone", mode="before")
    @classmethod
    def _without_domain(cls, phone: object) -> object:
        return phone.removeprefix("notify.") if isinstance(phone, str) else phone

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        _require_one(self, "phone", "url")
        return self

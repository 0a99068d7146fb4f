"""The sirens and recipients of the `alarm` section."""

from typing import Annotated

from pydantic import Field, SecretStr

from wavewarden_schemas.config.base import Section, TopicName
from wavewarden_schemas.messages.alarm import EventType

Payload = Annotated[str, Field(min_length=1, max_length=2000)]


class SirenOutput(Section):
    """A siren or relay that is switched over MQTT."""

    topic: TopicName
    """Its command topic."""
    payload_on: Payload = "ON"
    """What starts it."""
    payload_off: Payload = "OFF"
    """What stops it."""


class Recipient(Section):
    """Somewhere to send notifications."""

    url: SecretStr
    """An Apprise URL. Better given as `WAVEWARDEN_ALARM__NOTIFY__<NAME>__URL`."""
    events: list[EventType] | None = None
    """The event types to send. By default alarms, duress, lock-outs, and trouble while armed."""

"""The `mqtt` and `home_assistant` sections."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, SecretStr, model_validator

from wavewarden_schemas.config.base import LocalPath, Section, TopicName


class Mqtt(Section):
    """How to reach the broker, which must speak MQTT 5."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The broker's name or address."""
    port: Annotated[int, Field(ge=1, le=65535)] = 1883
    """The broker's port. With TLS it is usually 8883."""
    username: str | None = None
    """The account on the broker."""
    password: SecretStr | None = None
    """Its password. Better given as `WAVEWARDEN_MQTT__PASSWORD` or in `password_file`."""
    password_file: LocalPath | None = None
    """A file that holds the password, such as a container's secret."""
    tls: bool = False
    """Encrypt the connection and check the broker's certificate. Any file below turns it on too."""
    ca_file: LocalPath | None = None
    """The authority that signed the broker's certificate, if the system does not know it."""
    cert_file: LocalPath | None = None
    """A client certificate, for a broker that asks for one."""
    key_file: LocalPath | None = None
    """The key of the client certificate, if it is not in `cert_file`."""
    prefix: TopicName = "wavewarden"
    """What every topic starts with."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.password and self.password_file:
            raise ValueError("give password or password_file, not both")
        if (self.password or self.password_file) and not self.username:
            raise ValueError("a password needs a username; add one")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file; add it")
        if self.prefix.endswith("/"):
            raise ValueError("leave the last '/' off the prefix")
        return self


class HomeAssistant(Section):
    """How Wavewarden and Home Assistant reach each other."""

    url: Annotated[str, Field(pattern=r"^https?://[^\s@?#]+$", max_length=300)] | None = None
    """Its address, such as `http://homeassistant.local:8123`. Then any entity can be a sensor or siren."""
    token: SecretStr | None = None
    """An administrator's long-lived access token. Better given as `WAVEWARDEN_HOME_ASSISTANT__TOKEN`."""
    dashboard: bool = True
    """With `url`, add the blueprints, and keep a dashboard named Alarm up to date until you edit it."""
    console_url: Annotated[str, Field(pattern=r"^(https?://|/)[^\s@]+$", max_length=300)] | None = None
    """Where phones find the console. The dashboard and notifications lead there when a code is needed."""
    discovery: bool = True
    """Create the entities by MQTT discovery."""
    discovery_prefix: TopicName = "homeassistant"
    """The discovery prefix set in Home Assistant's MQTT integration."""
    status_topic: TopicName = "homeassistant/status"
    """Where Home Assistant says that it has started."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.token and not self.url:
            raise ValueError("a token needs a url; add it")
        return self

"""The `console` section."""

from typing import Annotated

from pydantic import ConfigDict, Field, IPvAnyAddress, SecretStr, StringConstraints, field_validator

from wavewarden_schemas.config.base import Section

SHORTEST_PASSWORD = 10  # characters; enough because the console limits guesses

HostName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=253)]


class ConsoleSettings(Section):
    """The live console in the browser, which `wavewarden console` serves."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The address to listen on. Any but loopback needs a password."""
    port: Annotated[int, Field(ge=1, le=65535)] = 8480
    """The port to listen on."""
    password: SecretStr | None = None
    """Of ten characters or more. Better given as `WAVEWARDEN_CONSOLE__PASSWORD`."""
    names: list[HostName] = Field(default=[], max_length=20)
    """Host names that browsers may use, beside IP addresses and the machine's own. Needs a password."""
    ingress: IPvAnyAddress | None = None
    """The address of Home Assistant's Supervisor, which alone is then served. The app sets it."""

    @field_validator("password")
    @classmethod
    def _long_enough(cls, password: SecretStr | None) -> SecretStr | None:
        if password is not None and len(password) < SHORTEST_PASSWORD:
            raise ValueError(f"give at least {SHORTEST_PASSWORD} characters")
        return password

    @field_validator("names")
    @classmethod
    def _bare_names(cls, names: list[str]) -> list[str]:
        if any(not name or set(name) & set(":/* ") for name in names):
            raise ValueError("give bare names, such as alarm.home.arpa, with no http://, port or *")
        return names

    @property
    def url(self) -> str:
        """Where a browser on the same machine finds it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}/" if ":" in host else f"http://{host}:{self.port}/"

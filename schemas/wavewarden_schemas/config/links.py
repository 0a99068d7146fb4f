"""The `links` section."""

import itertools
import re
from enum import StrEnum
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from wavewarden_schemas.config.base import LocalPath, Section, from_config_folder
from wavewarden_schemas.names import Name

Sensitivity = Annotated[int, Field(ge=-3, le=3)]
SENSOR_KEY_BYTES = 16


class Format(StrEnum):
    """The formats that a link may name."""

    ESP_CSI = "esp-csi"
    CSI_TOOL = "esp32-csi-tool"
    RUVIEW = "ruview"
    NEXMON = "nexmon"
    ESPECTRE = "micro-espectre"
    INTEL = "intel5300"


class Transport(NamedTuple):
    """One kind of `source`, with the formats that it carries."""

    example: str
    formats: tuple[Format, ...]
    listens: bool = False  # on an address and a port; the others open a path
    live: bool = True  # false for a recording, which plays once and for each link by itself


TRANSPORTS = {
    "serial": Transport("serial:/dev/ttyUSB0", (Format.ESP_CSI, Format.CSI_TOOL)),
    "udp": Transport("udp://0.0.0.0:5005", (Format.RUVIEW, Format.NEXMON, Format.ESPECTRE), listens=True),
    "tcp": Transport("tcp://0.0.0.0:8090", (Format.INTEL,), listens=True),
    "file": Transport("file:walk.csv", tuple(Format), live=False),
}
_NAMES_ITS_NODE = {Format.RUVIEW}
_NAMES_ITS_TRANSMITTER = {Format.ESP_CSI, Format.CSI_TOOL, Format.NEXMON}


class Endpoint(NamedTuple):
    """A link's `source`, taken apart."""

    kind: str  # a key of TRANSPORTS
    address: str  # a path, or the address of this machine to listen on
    port: int = 0

    @classmethod
    def of(cls, text: str) -> "Endpoint":
        kind, _, rest = text.strip().partition(":")
        transport = TRANSPORTS.get(kind := kind.lower())
        if transport and transport.listens:
            return cls(kind, *_host_and_port(text))
        if transport and "\0" not in rest and (path := rest.removeprefix("//")):
            return cls(kind, path)
        *examples, last = (transport.example for transport in TRANSPORTS.values())
        raise ValueError(f"write it like {', '.join(examples)} or {last}")

    @property
    def transport(self) -> Transport:
        return TRANSPORTS[self.kind]

    def __str__(self) -> str:
        if not self.port:
            return f"{self.kind}:{self.address}"
        return f"{self.kind}://{f'[{self.address}]' if ':' in self.address else self.address}:{self.port}"


def _host_and_port(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(text.strip())
        host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        if parts.port:
            return str(ip_address(host)), parts.port
    except ValueError:
        pass
    raise ValueError("give an IP address of this machine and a port, like udp://0.0.0.0:5005")


def _address(text: str) -> str:
    try:
        return str(ip_address(text.strip()))
    except ValueError:
        raise ValueError("give the device's IP address, like 192.168.1.50") from None


def _mac(text: str) -> str:
    digits = re.sub(r"[:. -]", "", text.lower())
    if not re.fullmatch(r"[0-9a-f]{12}", digits):
        raise ValueError("give a MAC address, like 1a:00:00:00:00:00")
    return bytes.fromhex(digits).hex(":")


def _sensor_key(key: SecretStr) -> SecretStr:
    digits = key.get_secret_value().strip().lower()
    if not re.fullmatch(rf"[0-9a-f]{{{2 * SENSOR_KEY_BYTES}}}", digits):
        raise ValueError(f"copy the {2 * SENSOR_KEY_BYTES} characters of `key` from the sensor's YAML")
    return SecretStr(digits)


class Link(Section):
    """One radio path that reports CSI."""

    source: str
    """`serial:/dev/ttyUSB0`, `udp://0.0.0.0:5005`, `tcp://0.0.0.0:8090`, or `file:walk.csv` to play once."""
    format: Annotated[Format, BeforeValidator(lambda name: str(name).lower())] | None = None
    """Told by content when left out. If given, datagrams of the other formats are dropped."""
    zone: Name | None = None
    """The room that it watches."""
    key: Annotated[SecretStr, AfterValidator(_sensor_key)] | None = None
    """The secret of a Wi-Fi sensor that runs ESPHome, as in its YAML. Only what it has signed counts."""
    sender: Annotated[str, AfterValidator(_address)] | None = None
    """The one IP address that may send to it. Required unless it has a key or listens on loopback."""
    node: Annotated[int, Field(ge=0, le=255)] | None = None
    """The id of a RuView node, where several share a port."""
    transmitter: Annotated[str, AfterValidator(_mac)] | None = None
    """The MAC address whose packets count. Left out, the link follows the one that it hears most."""
    antenna: Annotated[int, Field(ge=0, le=15)] | None = None
    """Use only this receiving antenna, counted from 0, of an Intel 5300 or Nexmon."""
    baud: Annotated[int, Field(ge=9600, le=12_000_000)] = 921_600
    """The speed of a serial port."""
    sensitivity: Sensitivity = 0
    """From -3 (only strong motion) to 3 (the faintest). Home Assistant can override it."""
    model: LocalPath | None = None
    """A file from `wavewarden motion learn`, to use in place of the built-in model."""

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint.of(self.source)

    @field_validator("source")
    @classmethod
    def _plain_source(cls, text: str, info: ValidationInfo) -> str:
        source = Endpoint.of(text)
        if not source.transport.live:
            source = source._replace(address=str(from_config_folder(Path(source.address), info)))
        return str(source)

    @model_validator(mode="after")
    def _settings_fit_the_source(self) -> Self:
        source, carried = self.endpoint, self.endpoint.transport.formats
        if self.key:
            if source.kind != "udp":
                raise ValueError("a sensor with a key sends to a source like udp://0.0.0.0:5005")
            if extra := [name for name in ("format", "sender", "node") if getattr(self, name) is not None]:
                raise ValueError(f"a sensor is known by its key alone; remove {' and '.join(extra)}")
            return self
        if self.format and self.format not in carried:
            raise ValueError(f"the format of a {source.kind} source is {' or '.join(carried)}")
        possible = [self.format] if self.format else carried
        if source.port and not self.sender and not ip_address(source.address).is_loopback:
            raise ValueError("anyone on the network could feed this link; add `sender:` with the device's IP")
        if self.sender and not source.port:
            raise ValueError("sender is for udp and tcp sources; remove it")
        if self.node is not None and _NAMES_ITS_NODE.isdisjoint(possible):
            raise ValueError("only RuView nodes have an id; remove node")
        if self.transmitter and _NAMES_ITS_TRANSMITTER.isdisjoint(possible):
            raise ValueError("this format does not name its transmitter; filter on the device instead")
        return self


def _told_apart(links: dict[str, Link]) -> dict[str, Link]:
    """Two links fed by the same packets would confirm each other's false alarms."""
    sharing: dict[tuple[str, int | str], list[str]] = {}
    keys: dict[SecretStr, str] = {}
    for name, link in links.items():
        if link.key and (owner := keys.setdefault(link.key, name)) != name:
            raise ValueError(f"{owner} and {name} have the same key; each sensor needs its own")
        if (source := link.endpoint).transport.live:
            sharing.setdefault((source.kind, source.port or source.address), []).append(name)
    for one, other in (pair for names in sharing.values() for pair in itertools.combinations(names, 2)):
        first, second = links[one], links[other]
        marks = (
            (first.sender, second.sender),
            (first.node, second.node),
            (first.transmitter, second.transmitter),
        )
        if first.source != second.source:
            if {first.endpoint.address, second.endpoint.address} & {"0.0.0.0", "::"}:
                raise ValueError(f"{one} and {other} share a port; give them the same source")
        elif not (first.key or second.key) and all(None in pair or pair[0] == pair[1] for pair in marks):
            raise ValueError(f"{one} and {other} share a source; give each its node, sender or transmitter")
        elif first.baud != second.baud:
            raise ValueError(f"{one} and {other} share a serial port; give them the same baud")
    return links


Links = Annotated[dict[Name, Link], AfterValidator(_told_apart)]

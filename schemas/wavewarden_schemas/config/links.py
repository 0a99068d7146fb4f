"""The `links` section."""

import itertools
import re
from enum import StrEnum
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from wavewarden_schemas.config.base import LocalPath, Section, from_config_folder
from wavewarden_schemas.names import Name

Sensitivity = Annotated[int, Field(ge=-3, le=3)]

_EXAMPLES = "serial:/dev/ttyUSB0, udp://0.0.0.0:5005, tcp://0.0.0.0:8090 or file:walk.csv"


class Format(StrEnum):
    ESP_CSI = "esp-csi"
    CSI_TOOL = "esp32-csi-tool"
    RUVIEW = "ruview"
    NEXMON = "nexmon"
    ESPECTRE = "micro-espectre"
    INTEL = "intel5300"


_CARRIED = {
    "serial": (Format.ESP_CSI, Format.CSI_TOOL),
    "udp": (Format.RUVIEW, Format.NEXMON, Format.ESPECTRE),
    "tcp": (Format.INTEL,),
    "file": tuple(Format),
}


class Endpoint(NamedTuple):
    """A link's `source`, taken apart."""

    kind: Literal["serial", "udp", "tcp", "file"]
    place: str
    """A path, or the address of this machine to listen on."""
    port: int = 0

    @classmethod
    def of(cls, text: str) -> "Endpoint":
        kind, _, rest = text.strip().partition(":")
        path = rest.removeprefix("//") if "\0" not in rest else ""
        match kind.lower():
            case "serial" if path:
                return cls("serial", path)
            case "file" if path:
                return cls("file", path)
            case "udp":
                return cls("udp", *_endpoint(text))
            case "tcp":
                return cls("tcp", *_endpoint(text))
        raise ValueError(f"write it like {_EXAMPLES}")

    def __str__(self) -> str:
        if not self.port:
            return f"{self.kind}:{self.place}"
        return f"{self.kind}://{f'[{self.place}]' if ':' in self.place else self.place}:{self.port}"


def _endpoint(text: str) -> tuple[str, int]:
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


class Link(Section):
    """One radio path that reports CSI."""

    source: str
    """`serial:/dev/ttyUSB0`, `udp://0.0.0.0:5005`, `tcp://0.0.0.0:8090`, or `file:walk.csv` to play once."""
    format: Annotated[Format, BeforeValidator(lambda name: str(name).lower())] | None = None
    """Told by content when left out. If given, datagrams of the other formats are dropped."""
    zone: Name | None = None
    """The room that it watches."""
    sender: Annotated[str, AfterValidator(_address)] | None = None
    """The one IP address that may send to it. Required unless the source listens on loopback."""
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
        if source.kind == "file":
            source = source._replace(place=str(from_config_folder(Path(source.place), info)))
        return str(source)

    @model_validator(mode="after")
    def _settings_fit_the_source(self) -> Self:
        source = self.endpoint
        if self.format and self.format not in _CARRIED[source.kind]:
            raise ValueError(f"the format of a {source.kind} source is {' or '.join(_CARRIED[source.kind])}")
        if source.port and not self.sender and not ip_address(source.place).is_loopback:
            raise ValueError("anyone on the network could feed this link; add `sender:` with the device's IP")
        if self.sender and not source.port:
            raise ValueError("sender is for udp and tcp sources; remove it")
        if self.node is not None and (
            source.kind in ("serial", "tcp") or self.format not in (None, Format.RUVIEW)
        ):
            raise ValueError("only RuView nodes have an id; remove node")
        if self.transmitter and (source.kind == "tcp" or self.format in (Format.RUVIEW, Format.ESPECTRE)):
            raise ValueError("this format does not name its transmitter; filter on the device instead")
        return self


def _told_apart(links: dict[str, Link]) -> dict[str, Link]:
    """Two links fed by the same packets would confirm each other's false alarms."""
    sharing: dict[tuple[str, int | str], list[str]] = {}
    for name, link in links.items():
        if (source := link.endpoint).kind != "file":
            sharing.setdefault((source.kind, source.port or source.place), []).append(name)
    for one, other in (pair for names in sharing.values() for pair in itertools.combinations(names, 2)):
        first, second = links[one], links[other]
        marks = (
            (first.sender, second.sender),
            (first.node, second.node),
            (first.transmitter, second.transmitter),
        )
        if first.source != second.source:
            if {first.endpoint.place, second.endpoint.place} & {"0.0.0.0", "::"}:
                raise ValueError(f"{one} and {other} share a port; give them the same source")
        elif all(None in pair or pair[0] == pair[1] for pair in marks):
            raise ValueError(f"{one} and {other} share a source; give each its node, sender or transmitter")
        elif first.baud != second.baud:
            raise ValueError(f"{one} and {other} share a serial port; give them the same baud")
    return links


Links = Annotated[dict[Name, Link], AfterValidator(_told_apart)]

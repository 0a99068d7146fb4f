"""The `tags` and `scanners` sections."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from wavewarden_schemas.config.base import LocalPath, Section, TopicName
from wavewarden_schemas.method import Method
from wavewarden_schemas.names import Name

ReceiverName = Annotated[str, StringConstraints(max_length=60, pattern=r"[^\W_]")]

_ADDRESS = re.compile(r"[0-9a-f]{12}")
_ADDRESS_MARKS = re.compile(r"[-:._ ]")
_IBEACON_ID = re.compile(r"(?:ibeacon:)?((?:[0-9a-f]-?){31}[0-9a-f])[-_:/ ](\d{1,5})[-_:/ ](\d{1,5})")
# ESPresense makes these up from the kind of advertisement, so every device of a model shares one.
_FINGERPRINT = re.compile(r"(apple|md|ad|sd|msft|exp):")


def identity(spelling: str) -> str:
    """One spelling for every way of writing an address, an iBeacon id or an ESPresense id."""
    text = unicodedata.normalize("NFKC", spelling).strip().lower()
    if _ADDRESS.fullmatch(address := _ADDRESS_MARKS.sub("", text)):
        return address
    if beacon := _IBEACON_ID.fullmatch(text):
        return f"ibeacon:{beacon[1].replace('-', '')}-{int(beacon[2])}-{int(beacon[3])}"
    return text


def _one_device(spelling: str) -> str:
    known = identity(spelling)
    if _FINGERPRINT.match(known):
        raise ValueError(
            "this id fits every device of one model; enrol the device in ESPresense and use the id it gets"
        )
    if re.fullmatch(r"(ibeacon:)?[0-9a-f]{32}", known.replace("-", "")):
        raise ValueError("an iBeacon id needs its major and minor too: UUID-MAJOR-MINOR")
    if re.fullmatch(r"(\w\w?[:-]){3,}\w{0,2}", known):
        raise ValueError("an address is six pairs of hexadecimal digits, like c0:ff:ee:11:22:33")
    return spelling.strip()


class Paper(Section):
    """The parameters of the published method, with its values as defaults."""

    psi: Annotated[float, Field(ge=1, le=100)] = 10
    """The step to which signal strengths are rounded down, in dB."""
    epsilon: Annotated[int, Field(ge=1)] = 5
    """Rounded tuples seen fewer times than this are dropped."""
    delta: Annotated[float, Field(ge=1, le=100)] = 10
    """The size of the mold's cells, in dB."""
    zeta: Annotated[float, Field(ge=0, le=100)] = 1
    """How far each cell is grown, in dB."""
    kappa: Annotated[int, Field(ge=1, le=100)] = 10
    """How many of the commonest tuples the transition table holds."""
    mu: Annotated[float, Field(gt=0, lt=100)] = 70
    """An intruder is reported when under this percentage of tuples lies in the mold."""
    tau: Annotated[float, Field(gt=0)] = 6
    """An intruder is reported when the two tables differ by more than this."""
    window: Annotated[int, Field(ge=10, le=3600)] = 60
    """The seconds of tuples behind each verdict."""


class Tag(Section):
    """A BLE tag or phone that a resident carries."""

    id: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
        AfterValidator(_one_device),
    ]
    """Its address in any spelling, its iBeacon `UUID-MAJOR-MINOR`, or its ESPresense id."""
    owner: Annotated[str, StringConstraints(max_length=64)] | None = None
    """Who carries it."""
    away_after: Annotated[float, Field(ge=5, le=86_400)] = 180
    """The seconds for which working scanners must miss it before it is away."""
    enrolment_days: Annotated[float, Field(gt=0, le=90)] = 7
    """How long live enrolment lasts, unless it is ended sooner."""
    model: LocalPath | None = None
    """A model from `tag learn` to start from, in place of live enrolment."""
    method: Method = Method.DEFAULT
    """What live enrolment learns: `default`, or `paper` for the method as published."""
    paper: Paper = Field(default_factory=Paper)
    """The parameters of `method: paper`."""


class Scanners(Section):
    """Where readings come from. Scanners on their default topics need none of this."""

    espresense: list[TopicName] = ["espresense"]
    """The base topics of ESPresense nodes. An empty list turns them off."""
    gateways: list[TopicName] = ["home"]
    """The base topics of OpenMQTTGateway and Theengs, above the gateway's name."""
    adapters: dict[ReceiverName, str] = Field(default={}, max_length=16)
    """Local Bluetooth adapters by receiver name, such as `study: hci0`. Needs the `ble` extra."""
    file: LocalPath | None = None
    """A CSV file of `time,tag,receiver,rssi` to play once, in real time."""
    rooms: dict[ReceiverName, Name] = Field(default={}, max_length=1000)
    """The room of each receiver, where it is not the receiver's own name."""
    ignore: list[ReceiverName] = Field(default=[], max_length=1000)
    """Receivers to leave out, such as one in a car."""


def require_distinct(tags: Mapping[str, Tag]) -> None:
    names: dict[str, str] = {}
    for name, tag in tags.items():
        if (first := names.setdefault(identity(tag.id), name)) != name:
            raise ValueError(f"tags {first} and {name} have the same id; give each its own")

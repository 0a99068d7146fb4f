"""What BLE scanners publish, and where. Access lists and `doctor` derive from `subscriptions` too."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from pydantic import ConfigDict

from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.tags import identity
from wavewarden_schemas.messages.base import MessagePart
from wavewarden_schemas.topics.tags import READING


class ScannerReport(NamedTuple):
    """One message of a scanner."""

    receiver: str
    ids: tuple[str, ...] = ()
    """Every identity of the device heard, if it heard one."""
    rssi: float | None = None
    health: Literal["online", "offline", "heartbeat"] | None = None
    scans: bool = True
    """False if a device that does no BLE could have sent this too."""


Decoder = Callable[[str, bytes], ScannerReport]
"""From a topic and its payload. Raises ValueError for a bad one."""


class _Sighting(MessagePart):
    """The fields that we use of ESPresense's, OpenMQTTGateway's and Theengs' messages."""

    model_config = ConfigDict(cache_strings="keys")  # passers-by must not linger even in a cache

    id: str | None = None
    mac: str | None = None
    rssi: float | None = None
    uuid: str | None = None
    major: int | None = None
    minor: int | None = None


def subscriptions(config: Config) -> dict[str, Decoder]:
    """Every topic filter that rssi-collector follows, with its decoder."""
    decoders: dict[str, Decoder] = {READING.filter(config.mqtt.prefix): _plain}
    for base in config.scanners.espresense:
        decoders |= {
            f"{base}/devices/+/+": partial(_sighting, -1),
            f"{base}/rooms/+": partial(_sighting, -1),
            f"{base}/rooms/+/status": _will,
            f"{base}/rooms/+/telemetry": lambda topic, _: ScannerReport(
                _level(topic, -2), health="heartbeat"
            ),
        }
    for base in config.scanners.gateways:
        decoders |= {
            f"{base}/+/BTtoMQTT/+": partial(_sighting, -3),
            f"{base}/+/LWT": lambda topic, payload: _will(topic, payload)._replace(scans=False),
            f"{base}/+/SYStoMQTT": lambda topic, _: _will(topic, b"online")._replace(scans=False),
        }
    return decoders


@lru_cache(1000)
def receiver_name(spelling: str) -> str:
    """The same in topics, files and the configuration: `Living Room` is `living_room`."""
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", spelling).casefold()).strip("_")
    if not 0 < len(name) <= 64:
        raise ValueError("a receiver needs a name of 1 to 64 letters or digits")
    return name


def _level(topic: str, place: int) -> str:
    return receiver_name(topic.split("/")[place])


def _sighting(place: int, topic: str, payload: bytes) -> ScannerReport:
    """Decode a reading whose receiver is named at that `place` of the topic."""
    receiver, seen = _level(topic, place), _Sighting.model_validate_json(payload)
    beacon = seen.uuid and f"{seen.uuid}-{seen.major}-{seen.minor}"
    ids = tuple(identity(text) for text in (seen.id, seen.mac, beacon) if text)
    return ScannerReport(receiver, ids, seen.rssi)


def _will(topic: str, payload: bytes) -> ScannerReport:
    online = payload.strip().lower() == b"online"
    return ScannerReport(_level(topic, -2), health="online" if online else "offline")


def _plain(topic: str, payload: bytes) -> ScannerReport:
    reading, receiver = READING.decode(payload), _level(topic, -2)
    if not reading.online:
        return ScannerReport(receiver, health="offline")
    if reading.id is None and reading.rssi is None:
        return ScannerReport(receiver, health="heartbeat")
    if reading.id is None or reading.rssi is None:
        raise ValueError("a reading needs both id and rssi")
    return ScannerReport(receiver, (identity(reading.id),), reading.rssi)

"""Adding a Wi-Fi sensor: the settings of its link, and the YAML that ESPHome builds its firmware from."""

import base64
import hmac
import itertools
import re
import secrets
from ipaddress import ip_address
from typing import NamedTuple

from anyascii import anyascii

from wavewarden.errors import UsageError
from wavewarden_schemas.config.links import SENSOR_KEY_BYTES, Endpoint
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import Chip

SENSOR_PORT = 5005  # the one that the Home Assistant app and the compose example publish
ESPHOME_VERSION = "2026.10.0"  # the oldest that has all that the component calls
COMPONENT_FOLDER = "components"  # beside the YAML, when the component is not fetched from a repository

CHIP_TITLES = {
    Chip.S3: "ESP32-S3",
    Chip.C3: "ESP32-C3",
    Chip.C6: "ESP32-C6",
    Chip.C5: "ESP32-C5",
    Chip.S2: "ESP32-S2",
    Chip.ESP32: "ESP32",
}
"""The names on the boards, with the one to recommend first."""

_LONGEST_ROOM = 60  # characters, which leaves space for a number within a name's 64
_LONGEST_DEVICE = 24  # characters, ESPHome's strictest limit for a device's name
_HOST = re.compile(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?")
_REPOSITORY = re.compile(r"(?:https://github\.com/|github://)([\w.-]+/[\w.-]+?)(?:\.git)?/?(@[\w./-]+)?")


class NewSensor(NamedTuple):
    """A sensor that is planned and not yet saved. Both `settings` and `yaml` hold its key."""

    name: str
    settings: dict[str, str]
    """The value for `links.<name>`."""
    yaml: str


def plan_sensor(config: Config, room: str, chip: Chip, host: str, repository: str | None = None) -> NewSensor:
    """A link with a new key and an unused name. `host` is where the board finds csi-collector."""
    zone = _zone(config, room)
    names = itertools.chain([zone], (f"{zone[:_LONGEST_ROOM]}_{number}" for number in itertools.count(2)))
    name = next(name for name in names if name not in config.links)
    source, key = _source(config), secrets.token_hex(SENSOR_KEY_BYTES)
    settings = {"source": str(source), "key": key, "zone": zone}
    return NewSensor(name, settings, _yaml(name, key, source.port, chip, host, repository))


def sensor_yaml(config: Config, name: str, chip: Chip, host: str, repository: str | None = None) -> str:
    """The YAML of a sensor that is already in the configuration, for flashing it again."""
    return _yaml(name, sensor_key(config, name), config.links[name].endpoint.port, chip, host, repository)


def sensor_key(config: Config, name: str) -> str:
    """The key of a link. Raises UsageError if there is no such link, or it is no Wi-Fi sensor's."""
    link = config.links.get(name)
    if not (link and link.key):
        sensors = ", ".join(name for name, link in config.links.items() if link.key)
        raise UsageError(f"no Wi-Fi sensor is named {name}", f"the settings have {sensors or 'none'}")
    return link.key.get_secret_value()


def _zone(config: Config, room: str) -> str:
    """The zone that already stands for this room, however it is spelt, or else a new name."""
    if not (words := _words(room)):
        raise UsageError("the room has no name", "give one, such as hall")
    zones = [source.zone for source in config.alarm_sources.values() if source.zone]
    if room in zones:
        return room
    return next((zone for zone in zones if _words(zone) == words), "_".join(words)[:_LONGEST_ROOM])


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", anyascii(text).lower())


def _source(config: Config) -> Endpoint:
    """The port that the other sensors use, or else the first that boards on the network could reach."""
    udp = [(link.key, link.endpoint) for link in config.links.values() if link.endpoint.kind == "udp"]
    shared = [
        source
        for key, source in udp
        if (key or source.port == SENSOR_PORT) and not ip_address(source.address).is_loopback
    ]
    taken = {source.port for _, source in udp}
    free = next(port for port in itertools.count(SENSOR_PORT) if port not in taken)
    return next((source for source in shared if ":" not in source.address), Endpoint("udp", "0.0.0.0", free))


def _checked_host(host: str) -> str:
    host = host.strip().lower()
    if not _HOST.fullmatch(host) or host in ("localhost", "0.0.0.0") or host.startswith("127."):
        fix = "give this machine's IPv4 address or name on your network, such as 192.168.1.10"
        raise UsageError("a board cannot reach Wavewarden at that address", fix)
    return host


def _component_source(repository: str | None) -> str:
    if not repository:
        return f"{COMPONENT_FOLDER}  # copy Wavewarden's folder esphome/components beside this file"
    if found := _REPOSITORY.fullmatch(repository.strip()):
        return f"github://{found[1]}{found[2] or ''}"
    raise UsageError("that is no repository on GitHub", "write it like https://github.com/OWNER/NAME")


def _yaml(name: str, key: str, port: int, chip: Chip, host: str, repository: str | None) -> str:
    """Whoever can flash a board can blind it, so updates need a key too. It follows from the sensor's."""
    api_key = base64.b64encode(hmac.digest(bytes.fromhex(key), b"esphome api", "sha256")).decode()
    device = "-".join(["ww", *_words(name)])
    if len(device) > _LONGEST_DEVICE or _words(name) != name.split("_"):  # two links must not share one
        mark = hmac.digest(b"", name.encode(), "sha256").hex()[:4]
        device = f"{device[: _LONGEST_DEVICE - 5].rstrip('-')}-{mark}"
    return f"""\
esphome:
  name: {device}
  min_version: {ESPHOME_VERSION}

esp32:
  variant: {chip}
  framework:
    type: esp-idf

wifi:
  ssid: !secret wifi_ssid
  password: !secret wifi_password
  power_save_mode: none

logger:

api:
  reboot_timeout: 0s  # keep measuring while Home Assistant is down
  encryption:
    key: "{api_key}"

ota:
  - platform: esphome
    encryption:

external_components:
  - source: {_component_source(repository)}

wavewarden:
  host: "{_checked_host(host)}"
  port: {port}
  key: "{key}"
"""

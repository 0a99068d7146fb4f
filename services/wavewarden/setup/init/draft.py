"""The text of a first configuration: what was found, and comments that show how to go on."""

import re
import sys
from collections.abc import Iterator, Mapping

import yaml

from wavewarden.setup.broker_snapshot import printable
from wavewarden.setup.init.survey import Survey
from wavewarden_schemas.config.alarm import ModeSettings
from wavewarden_schemas.config.sensors import Sensor

SCHEMA_FILE = "wavewarden.schema.json"
_DEVICES_SHOWN = 5  # by judgement: the tags in hand are among the nearest few


def draft(mqtt: Mapping[str, object], survey: Survey) -> str:
    head = (
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "# After a change, restart `wavewarden run` and check with `wavewarden doctor`.",
    )
    broker = ("mqtt:", *(f"  {key}: {_scalar(value)}" for key, value in mqtt.items()))
    parts = (head, broker, _sensors(survey), _links(survey), _tags(survey), _walks_and_alarm())
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _sensors(survey: Survey) -> Iterator[str]:
    yield "# A door or motion starts the entry delay; a window or tamper switch sets the alarm off at once."
    yield "# A sensor with `entity` comes from Home Assistant, through the forwarding blueprint."
    yield "sensors:"
    yield from (f"  {_sensor(name, sensor)}" for name, sensor in survey.sensors.items())
    yield from (f"  # {_sensor(name, sensor)}" for name, sensor in survey.left_out.items())
    if not (survey.sensors or survey.left_out):
        yield "  # front_door: {topic: zigbee2mqtt/front_door, kind: door}"
        yield "  # hall_motion: {entity: binary_sensor.hall_motion, kind: motion}"


def _sensor(name: str, sensor: Sensor) -> str:
    where = f"topic: {_scalar(sensor.topic)}" if sensor.topic else f"entity: {sensor.entity}"
    return f"{_scalar(name)}: {{{where}, kind: {sensor.kind}}}"


def _links(survey: Survey) -> Iterator[str]:
    yield "# Radios that report Wi-Fi CSI. Never name the port of a Zigbee or Z-Wave stick."
    yield "links:"
    for number, (path, what) in enumerate(survey.ports.items(), 1):
        yield f"  # room_{number}: {{source: {_scalar(f'serial:{path}')}}}  # {printable(what)}"
    if not survey.ports:
        yield '  # study: {source: "serial:/dev/ttyUSB0"}'
    yield '  # hall: {source: "udp://0.0.0.0:5005", sender: 192.168.1.50}'


def _tags(survey: Survey) -> Iterator[str]:
    heard = f"Scanners heard: {', '.join(survey.receivers)}." if survey.receivers else "No scanner was heard."
    yield printable(f"# BLE tags that residents carry. {heard}")
    yield "tags:"
    for number, device in enumerate(survey.devices[:_DEVICES_SHOWN] or ["c0:ff:ee:11:22:33"], 1):
        yield f"  # keys_{number}: {{id: {_scalar(device)}, owner: ann}}"


def _walks_and_alarm() -> Iterator[str]:
    away = ModeSettings()
    yield "# Learn who is walking from the sensors above, and notice strangers."
    yield "# walks:\n"
    yield "# The panel. To use only the sensors under Alarmo, replace it with `armed_topic: alarmo/state`."
    yield "alarm:"
    yield "  modes:"
    yield f"    away: {{exit_delay: {away.exit_delay:g}, entry_delay: {away.entry_delay:g}}}"
    yield "  # sirens: [{topic: zigbee2mqtt/siren_plug/set, payload_on: ON, payload_off: OFF}]"


def _scalar(value: object) -> str:
    """On one line, and read back as the same text."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if re.fullmatch(r"[\w/][\w./-]*", text) and text.lower() != "null":
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")

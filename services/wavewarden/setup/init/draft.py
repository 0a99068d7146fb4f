"""The text of a first configuration: what was found, and comments that show how to go on."""

import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from wavewarden.setup.broker_snapshot import printable
from wavewarden.setup.init.survey import Survey
from wavewarden_schemas.config.alarm import ModeSettings

SCHEMA_FILE = "wavewarden.schema.json"
_DEVICES_SHOWN = 5  # by judgement: the tags in hand are among the nearest few


def draft(connections: Mapping[str, Mapping[str, object]], survey: Survey) -> str:
    """`connections` are the `mqtt` and `home_assistant` sections."""
    head = (
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "# Changes apply as soon as you save. Check them with `wavewarden doctor`.",
    )
    sections = survey.proposal.sections()
    top = {**connections, "timezone": sections.get("timezone")}
    parts = (
        head,
        *(_block(name, value) for name, value in top.items() if value),
        _sensors(survey),
        _links(survey),
        _tags(survey),
        _walks(sections.get("walks")),
        _alarm(sections["alarm"]),
    )
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _sensors(survey: Survey) -> Iterator[str]:
    yield "# A door or motion starts the entry delay; a window or tamper switch sets the alarm off at once."
    yield "# A sensor with `entity` comes from Home Assistant."
    yield "sensors:"
    for sensor in survey.proposal.sensors:
        yield f"  {'' if sensor.chosen else '# '}{_inline(sensor.name)}: {_inline(sensor.settings)}"
    if not survey.proposal.sensors:
        yield "  # front_door: {topic: zigbee2mqtt/front_door, kind: door}"
        yield "  # hall_motion: {entity: binary_sensor.hall_motion, kind: motion}"


def _links(survey: Survey) -> Iterator[str]:
    yield "# Radios that report Wi-Fi CSI. Never name the port of a Zigbee or Z-Wave stick."
    yield "links:"
    for number, (path, what) in enumerate(survey.ports.items(), 1):
        yield f"  # room_{number}: {{source: {_inline(f'serial:{path}')}}}  # {printable(what)}"
    if not survey.ports:
        yield '  # study: {source: "serial:/dev/ttyUSB0"}'
    yield '  # hall: {source: "udp://0.0.0.0:5005", sender: 192.168.1.50}'


def _tags(survey: Survey) -> Iterator[str]:
    heard = f"Scanners heard: {', '.join(survey.receivers)}." if survey.receivers else "No scanner was heard."
    yield printable(f"# BLE tags that residents carry. {heard}")
    yield "tags:"
    for number, device in enumerate(survey.devices[:_DEVICES_SHOWN] or ["c0:ff:ee:11:22:33"], 1):
        yield f"  # keys_{number}: {{id: {_inline(device)}, owner: ann}}"


def _walks(walks: dict[str, Any] | None) -> Iterator[str]:
    yield "# Learn who is walking from the sensors above, and notice strangers."
    yield from _block("walks", walks) if walks else ["# walks:"]


def _alarm(alarm: dict[str, Any]) -> Iterator[str]:
    away = ModeSettings()
    modes = {"away": {"exit_delay": round(away.exit_delay), "entry_delay": round(away.entry_delay)}}
    yield "# The panel. To use only the sensors under Alarmo, replace it with `armed_topic: alarmo/state`."
    yield from _block("alarm", {"modes": modes, **alarm})
    if "sirens" not in alarm:
        yield "  # sirens: [{device: zigbee2mqtt/hall_siren}]"


def _block(name: str, value: object, levels: int = 2) -> Iterator[str]:
    """A key with a line for each of its own keys, this many levels down."""
    if isinstance(value, Mapping) and value and levels:
        yield f"{_inline(name)}:"
        yield from (f"  {line}" for key, child in value.items() for line in _block(key, child, levels - 1))
    else:
        yield f"{_inline(name)}: {_inline(value)}"


def _inline(value: object) -> str:
    """On one line, and read back as the same text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(child)}" for key, child in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if re.fullmatch(r"[\w/][\w./-]*", text) and text.lower() != "null":
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")

"""Devices and entities, as Home Assistant's device-based MQTT discovery describes them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from anyascii import anyascii

from wavewarden import __version__

Entity = dict[str, Any]
"""One component of a discovery document. Put user text in names and topics, never in templates."""


@dataclass(frozen=True)
class Device:
    """Services that give the same kind and name share one device in Home Assistant."""

    kind: str
    name: str
    model: str
    entities: Mapping[str, Entity]
    area: str | None = None

    @property
    def key(self) -> str:
        return slug(f"{self.kind}_{self.name}")


def entity(platform: str, name: str | None, **options: Any) -> Entity:
    """The runtime adds the ids, and makes it unavailable while its service is down."""
    return {"platform": platform, "name": name, **options}


def state_options(topic: str, field: str) -> dict[str, Any]:
    """Options for a sensor that shows one field of a JSON state, and is unavailable while it is null."""
    known = f"{{{{ 'offline' if value_json.{field} is none else 'online' }}}}"
    return {
        "state_topic": topic,
        "value_template": f"{{{{ value_json.{field} }}}}",
        "availability": [{"topic": topic, "value_template": known}],
    }


def binary_state_options(topic: str, field: str) -> dict[str, Any]:
    """The same for a binary sensor or a switch."""
    template = f"{{{{ 'None' if value_json.{field} is none else 'ON' if value_json.{field} else 'OFF' }}}}"
    return {**state_options(topic, field), "value_template": template}


def command_options(
    topic: str, expressions: Mapping[str, str] | None = None, **constants: object
) -> dict[str, Any]:
    """Options for a control that publishes a JSON request: constants, and Jinja over its `value`."""
    fields = {name: _literal(constant) for name, constant in constants.items()} | dict(expressions or {})
    pairs = ", ".join(f"'{name}': {expression}" for name, expression in fields.items())
    return {"command_topic": topic, "command_template": f"{{{{ {{{pairs}}} | to_json }}}}"}


def _literal(constant: object) -> str:
    """A Jinja literal. JSON's quoting keeps users' text from being read as template."""
    return "none" if constant is None else json.dumps(constant, ensure_ascii=False)


def slug(text: str) -> str:
    """Text in the few characters that a discovery topic may hold, different for different texts."""
    return re.sub(r"[^A-Za-z0-9_]", lambda found: f"-{ord(found[0]):x}-", text)


def document(device: Device, prefix: str, status_topic: str) -> dict[str, Any]:
    alive = {"topic": status_topic, "value_template": "{{ value_json.state }}"}
    components = {
        key: {
            "unique_id": f"{prefix}/{device.kind}/{device.name}/{key}",
            "default_entity_id": entity_id(device, key, prefix),
            **options,
            "availability": [alive, *options.get("availability", [])],
            "availability_mode": "all",
        }
        for key, options in device.entities.items()
    }
    description = {
        "identifiers": [f"{prefix}/{device.kind}/{device.name}"],
        "name": f"Wavewarden {device.name.replace('_', ' ')}",
        "manufacturer": "Wavewarden",
        "model": device.model,
        "sw_version": __version__,
    }
    if device.area:
        description["suggested_area"] = device.area.replace("_", " ").capitalize()
    origin = {"name": "Wavewarden", "sw_version": __version__}
    return {"device": description, "origin": origin, "qos": 1, "components": components}


def entity_id(device: Device, key: str, prefix: str) -> str:
    """In ASCII, or Home Assistant would respell it and the dashboard would not find it."""
    words = re.findall(r"[a-z0-9]+", anyascii(f"{prefix} {device.name} {key}").lower())
    return f"{device.entities[key]['platform']}.{'_'.join(words)}"

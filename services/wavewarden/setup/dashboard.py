"""A Home Assistant dashboard of stock cards, from the entities that the services announce."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import Template
from typing import Any

import yaml

from wavewarden.errors import UsageError
from wavewarden.home_assistant.discovery import Device, Entity, entity_id
from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden_schemas.config.root import Config

Card = dict[str, Any]

_DASHBOARD_HEADER = """\
# Written by `wavewarden dashboard`. In Home Assistant, add a dashboard under Settings > Dashboards,
# open it, press the pencil, choose Raw configuration editor in the menu, and paste this file.
"""
_ICONS = {"alarm": "mdi:shield-home", "link": "mdi:wifi", "tag": "mdi:tag", "walks": "mdi:walk"}
_COLUMN_OF_KIND = {"alarm": 0, "link": 1}
_WIDE_TILES = ("reason", "walk_test_result")
_IN_STATUS_CARD = ("panel", "cause", "event")

# Home Assistant says nothing when a command is refused, so the latest event stands under the keypad.
# The macro keeps names and causes from being read as Markdown or HTML.
_STATUS_CARD = Template("""\
{% macro text(words) %}{% for letter in words %}&#{{ letter | ord }};{% endfor %}{% endmacro %}
{% if not has_value('$heartbeat') %}**The alarm is not running.** Run `wavewarden doctor`.
{% else %}{% if state_attr('$panel', 'cause') %}**Cause:** {{ text(state_attr('$panel', 'cause')) }}
{% endif %}
**Latest:** {{ text(state_attr('$event', 'detail') or 'nothing yet') }}
{% set reasons = is_state('$panel', 'disarmed') and state_attr('$ready', 'not_ready') or {} -%}
{% for reason in reasons.values() | unique %}
**Not ready:** {{ text(reason) }}
{% endfor %}{% for trouble in state_attr('$trouble', 'troubles') or [] %}
**Trouble:** {{ text(trouble.detail) }}
{% endfor %}{% endif %}
""")


class _BlockTextDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def dashboard(config: Config) -> str:
    devices = all_devices(config)
    if not devices:
        raise UsageError("the configuration makes no entities; add links, tags, walks or `alarm:`")
    if not config.home_assistant.discovery:
        raise UsageError("home_assistant.discovery is off, so there are no entities to show; turn it on")
    prefix = config.mqtt.prefix
    # A row of sections is as tall as the keypad, so each column is one section.
    columns: dict[int, list[Card]] = {0: [], 1: [], 2: []}
    for device in devices:
        columns[_COLUMN_OF_KIND.get(device.kind, 2)] += _under_heading(device, _overview(device, prefix))
    columns[1] += _history(devices, config)
    tuning = [_under_heading(device, _tuning(device, prefix)) for device in devices]
    views = [_view("Wavewarden", "overview", columns.values()), _view("Tuning", "tuning", tuning)]
    document = {"views": [view for view in views if view["sections"]]}
    return _DASHBOARD_HEADER + yaml.dump(
        document, Dumper=_BlockTextDumper, sort_keys=False, allow_unicode=True
    )


def all_devices(config: Config) -> list[Device]:
    """As Home Assistant has them: what several services say of one device is merged."""
    merged: dict[str, Device] = {}
    for service in needed_services(config):
        for device in SERVICES[service].devices(config):
            enabled = {key: it for key, it in device.entities.items() if it.get("enabled_by_default", True)}
            earlier = merged[device.key].entities if device.key in merged else {}
            merged[device.key] = replace(device, entities={**enabled, **earlier})
    return list(merged.values())


def _view(title: str, path: str, sections: Iterable[list[Card]]) -> Card:
    grids = [{"type": "grid", "cards": cards} for cards in sections if cards]
    return {"title": title, "path": path, "type": "sections", "max_columns": 3, "sections": grids}


def _under_heading(device: Device, cards: Iterable[Card]) -> list[Card]:
    title, icon = device.name.replace("_", " ").capitalize(), _ICONS[device.kind]
    return [{"type": "heading", "heading": title, "icon": icon}, *body] if (body := list(cards)) else []


def _is_for_tuning(entity: Entity) -> bool:
    return "entity_category" in entity or entity["platform"] == "button"


def _overview(device: Device, prefix: str) -> Iterator[Card]:
    if is_alarm := device.kind == "alarm":
        yield from _panel(device, prefix)
    for key, it in sorted(device.entities.items(), key=lambda pair: pair[0] in _WIDE_TILES):
        if not (_is_for_tuning(it) or (is_alarm and key in _IN_STATUS_CARD)):
            width = {"grid_options": {"columns": "full"}} if key in _WIDE_TILES else {}
            yield {"type": "tile", "entity": entity_id(device, key, prefix), "name": it["name"], **width}


def _panel(device: Device, prefix: str) -> Iterator[Card]:
    ids = {key: entity_id(device, key, prefix) for key in device.entities}
    features = device.entities["panel"]["supported_features"]
    modes = [it for it in features if it not in ("trigger", "arm_custom_bypass")]
    yield {"type": "alarm-panel", "entity": ids["panel"], "name": "Panel", "states": modes}
    yield {"type": "markdown", "content": _STATUS_CARD.substitute(ids)}


def _tuning(device: Device, prefix: str) -> Iterator[Card]:
    rows = [
        {"entity": entity_id(device, key, prefix), "name": it["name"]}
        for key, it in device.entities.items()
        if _is_for_tuning(it)
    ]
    if rows:
        yield {"type": "entities", "entities": rows, "show_header_toggle": False}


def _history(devices: list[Device], config: Config) -> list[Card]:
    """One time axis for the panel and all that can set it off."""
    rows = [
        {"entity": entity_id(device, key, config.mqtt.prefix), "name": device.name.replace("_", " ")}
        for device in devices
        for key, it in device.entities.items()
        if it["platform"] == "alarm_control_panel"
        or it.get("device_class") in ("motion", "safety", "presence")
    ]
    sensors = config.sensors.items()
    rows += [{"entity": it.entity, "name": name.replace("_", " ")} for name, it in sensors if it.entity]
    heading = {"type": "heading", "heading": "Last 12 hours", "icon": "mdi:history"}
    graph = {"type": "history-graph", "hours_to_show": 12, "entities": rows}
    return [heading, graph] if rows else []

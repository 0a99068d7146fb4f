"""A Home Assistant dashboard of stock cards, from the entities that the services announce."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from wavewarden.home_assistant import dashboard_text
from wavewarden.home_assistant.discovery import Device, Entity, entity_id
from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden_schemas.config.root import Config

Card = dict[str, Any]

_ICONS = {"alarm": "mdi:shield-home", "link": "mdi:wifi", "tag": "mdi:tag", "walks": "mdi:walk"}
_COLUMN_OF_KIND = {"alarm": 0, "link": 1}
_WIDE_TILES = ("reason", "walk_test_result", "trial")
_IN_STATUS_CARD = ("panel", "cause", "event")
_FULL_WIDTH = {"grid_options": {"columns": "full"}}
_ANYWAY = "_anyway"


def all_devices(config: Config) -> list[Device]:
    """As Home Assistant has them: what several services say of one device is merged."""
    merged: dict[str, Device] = {}
    for service in needed_services(config):
        for device in SERVICES[service].devices(config):
            enabled = {key: it for key, it in device.entities.items() if it.get("enabled_by_default", True)}
            earlier = merged[device.key].entities if device.key in merged else {}
            merged[device.key] = replace(device, entities={**enabled, **earlier})
    return list(merged.values())


def unique_id(device: Device, key: str, prefix: str) -> str:
    """What an entity of ours is known by in Home Assistant's registry, whatever the user renames it to."""
    return str(device.entities[key].get("unique_id") or f"{prefix}/{device.kind}/{device.name}/{key}")


@dataclass(frozen=True)
class Dashboard:
    """The dashboard for a configuration, and for what is known of the Home Assistant that shows it."""

    config: Config
    keypad: bool = False
    """Whether to offer Home Assistant's own keypad, whose codes its recorder stores unless told not to."""
    entity_ids: Mapping[str, str] = field(default_factory=dict)
    """By unique id, where they are known. Other entities are taken to have their default id."""
    sensor_entities: Mapping[str, str] = field(default_factory=dict)
    """Home Assistant's own entities for sensors that report to us over MQTT."""

    def document(self) -> Card:
        devices = all_devices(self.config)
        # A row of sections is as tall as the keypad, so each column is one section.
        columns: dict[int, list[Card]] = {0: [], 1: self._sensors(devices), 2: []}
        for device in devices:
            columns[_COLUMN_OF_KIND.get(device.kind, 2)] += _under_heading(device, self._overview(device))
        columns[1] += self._history(devices)
        tuning = [_under_heading(device, self._tuning(device)) for device in devices]
        views = [_view("Wavewarden", "overview", columns.values()), _view("Tuning", "tuning", tuning)]
        return {"views": [view for view in views if view["sections"]]}

    def entity_of(self, device: Device, key: str) -> str:
        prefix = self.config.mqtt.prefix
        return self.entity_ids.get(unique_id(device, key, prefix)) or entity_id(device, key, prefix)

    @property
    def _arms_anyway_in_console(self) -> bool:
        """Where arming takes a code, the buttons only complete a refused command, which takes a keypad."""
        alarm, page = self.config.alarm, self.config.home_assistant.console_url
        return bool(page and not self.keypad and alarm and alarm.code_arm_required)

    def _overview(self, device: Device) -> Iterator[Card]:
        if is_panel := "panel" in device.entities:
            yield from self._panel(device)
        for key, it in sorted(device.entities.items(), key=lambda pair: pair[0] in _WIDE_TILES):
            tile = {"type": "tile", "entity": self.entity_of(device, key), "name": it["name"]}
            if key.endswith(_ANYWAY) and self._arms_anyway_in_console:
                continue
            if is_panel and (key == "panic" or key.endswith(_ANYWAY)):
                yield tile | _pressed_after_asking(tile["entity"], it["name"])
            elif not (_is_for_tuning(it) or (is_panel and key in _IN_STATUS_CARD)):
                yield tile | (_FULL_WIDTH if key in _WIDE_TILES else {})

    def _panel(self, device: Device) -> Iterator[Card]:
        ids = {key: self.entity_of(device, key) for key in device.entities}
        features = device.entities["panel"]["supported_features"]
        modes = [it for it in features if it not in ("trigger", "arm_custom_bypass")]
        page = self.config.home_assistant.console_url
        if self.keypad:
            yield {"type": "alarm-panel", "entity": ids["panel"], "name": "Panel", "states": modes}
        else:  # the tile's own dialog would show Home Assistant's keypad
            taps = dict.fromkeys(("tap_action", "icon_tap_action"), _opening(page))
            yield {"type": "tile", "entity": ids["panel"], "name": "Panel", **taps, **_FULL_WIDTH}
        if page and not self.keypad:
            yield _link("Arm or disarm", "mdi:dialpad", page)
        if page and self._arms_anyway_in_console:
            yield _link("Arm anyway", "mdi:shield-lock-open", page)
        if {"heartbeat", "event", "ready", "trouble"} <= ids.keys():
            yield {"type": "markdown", "content": dashboard_text.status(ids)}
        if not (self.keypad or page) and device.name == "alarm":
            yield {"type": "markdown", "content": dashboard_text.NO_KEYPAD}

    def _sensors(self, devices: list[Device]) -> list[Card]:
        entities = self._entities_of_sensors()
        cards: list[Card] = [
            {"type": "tile", "entity": entity, "name": _title(name)} for name, entity in entities.items()
        ]
        others = {name: it.kind for name, it in self.config.sensors.items() if name not in entities}
        master = next((it for it in devices if (it.kind, it.name) == ("alarm", "alarm")), None)
        if others and master:
            text = dashboard_text.sensors(
                others, *(self.entity_of(master, it) for it in ("ready", "trouble"))
            )
            cards.append({"type": "markdown", "content": text})
        return [{"type": "heading", "heading": "Sensors", "icon": "mdi:door"}, *cards] if cards else []

    def _entities_of_sensors(self) -> dict[str, str]:
        found = {
            name: it.entity or self.sensor_entities.get(name) for name, it in self.config.sensors.items()
        }
        return {name: entity for name, entity in found.items() if entity}

    def _tuning(self, device: Device) -> Iterator[Card]:
        rows = [
            {"entity": self.entity_of(device, key), "name": it["name"]}
            for key, it in device.entities.items()
            if _is_for_tuning(it) and key != "panic" and not key.endswith(_ANYWAY)
        ]
        if rows:
            yield {"type": "entities", "entities": rows, "show_header_toggle": False}
        if not self.keypad and self.config.home_assistant.console_url and device.name == "alarm":
            yield {"type": "markdown", "content": dashboard_text.NO_KEYPAD}

    def _history(self, devices: list[Device]) -> list[Card]:
        """One time axis for the panel and all that can set it off."""
        rows = [
            {"entity": self.entity_of(device, key), "name": _title(device.name)}
            for device in devices
            for key, it in device.entities.items()
            if it["platform"] == "alarm_control_panel"
            or it.get("device_class") in ("motion", "safety", "presence")
        ]
        rows += [{"entity": it, "name": _title(name)} for name, it in self._entities_of_sensors().items()]
        heading = {"type": "heading", "heading": "Last 12 hours", "icon": "mdi:history"}
        graph = {"type": "history-graph", "hours_to_show": 12, "entities": rows}
        return [heading, graph] if rows else []


def _view(title: str, path: str, sections: Iterable[list[Card]]) -> Card:
    grids = [{"type": "grid", "cards": cards} for cards in sections if cards]
    return {"title": title, "path": path, "type": "sections", "max_columns": 3, "sections": grids}


def _title(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def _under_heading(device: Device, cards: Iterable[Card]) -> list[Card]:
    heading = {"type": "heading", "heading": _title(device.name), "icon": _ICONS[device.kind]}
    return [heading, *body] if (body := list(cards)) else []


def _is_for_tuning(entity: Entity) -> bool:
    return "entity_category" in entity or entity["platform"] == "button"


def _opening(page: str | None) -> Card:
    if page is None:
        return {"action": "none"}
    if page.startswith("/"):
        return {"action": "navigate", "navigation_path": page}
    return {"action": "url", "url_path": page}


def _link(name: str, icon: str, page: str) -> Card:
    size = {"grid_options": {"columns": 6, "rows": 2}}
    return {"type": "button", "name": name, "icon": icon, "tap_action": _opening(page), **size}


def _pressed_after_asking(button: str, name: str) -> Card:
    press = {
        "action": "perform-action",
        "perform_action": "button.press",
        "target": {"entity_id": button},
        "confirmation": {"text": f"{name}?"},
    }
    return {"hide_state": True, "tap_action": press, "icon_tap_action": press}

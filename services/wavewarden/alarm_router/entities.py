"""What Home Assistant sees of the alarm: the master panel's device, and one for each area."""

import json
from collections.abc import Collection

from wavewarden.home_assistant.discovery import Device, Entity, binary_state_options, command_options, entity
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.commands import Action
from wavewarden_schemas.messages.service import MAIN_INSTANCE, SILENCE_SECONDS
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics import alarm as topics
from wavewarden_schemas.topics.access import ALARM_COMMAND, TRIAL_REPORT
from wavewarden_schemas.topics.outputs import TEST_NOTIFICATION, TEST_SIREN
from wavewarden_schemas.topics.service import ALARM_STATE, STATUS

_PANEL_ATTRIBUTES = ("mode", "user", "delay_ends", "cause", "confirmed", "incident", "zones", "bypassed")
_HAZARD_CLASSES = {"smoke": "smoke", "gas": "gas", "water": "moisture"}


def devices(config: Config, *, keyboard: bool = False) -> list[Device]:
    """`keyboard` asks for a text field in place of the keypad, for codes with letters."""
    settings = config.alarm or Alarm()
    master = _panel_entities(config, settings, None, keyboard) | _house_entities(config, settings)
    areas = (
        Device("alarm", area, "Alarm area", _panel_entities(config, settings, area, keyboard))
        for area in settings.areas
    )
    return [Device("alarm", "alarm", "Alarm panel", master), *areas]


def _panel_entities(config: Config, settings: Alarm, area: str | None, keyboard: bool) -> dict[str, Entity]:
    """What the master and each area have alike."""
    prefix, command = config.mqtt.prefix, ALARM_COMMAND.request.path(config.mqtt.prefix)
    of_master = (ALARM_STATE, topics.ALARM_DETAIL, topics.ALARM_SIREN)
    of_area = (topics.AREA_STATE, topics.AREA_DETAIL, topics.AREA_SIREN)
    state, detail, siren = (it.path(prefix, area=area or "") for it in (of_area if area else of_master))
    where = {"area": area} if area else {}

    def button(name: str, icon: str, **fields: object) -> Entity:
        return entity(
            "button", name, icon=icon, command_topic=command, payload_press=json.dumps(fields | where)
        )

    modes = settings.modes.offered
    bypass = ["arm_custom_bypass"] if settings.modes.away.enabled else []
    panel = entity(
        "alarm_control_panel",
        "Panel (on trial)" if settings.trial else "Panel",
        state_topic=state,
        **_panel_command(command, where, has_bridge=bool(config.home_assistant.url)),
        code="REMOTE_CODE_TEXT" if keyboard else "REMOTE_CODE",
        code_arm_required=settings.code_arm_required,
        code_disarm_required=True,
        code_trigger_required=True,
        supported_features=[*(f"arm_{mode}" for mode in modes), *bypass, "trigger"],
        **_attributes(detail, *_PANEL_ATTRIBUTES, "open_sensors", "locked_until"),
    )
    return {
        "panel": panel,
        "ready": entity(
            "binary_sensor",
            "Ready to arm",
            icon="mdi:shield-check",
            **binary_state_options(detail, "ready"),
            **_attributes(detail, "not_ready", "open_sensors", "unknown_sensors"),
        ),
        "siren": entity("binary_sensor", "Siren", device_class="sound", state_topic=siren),
        "cause": _text("Cause", detail, "cause", "mdi:shield-alert"),
        # Home Assistant's MQTT panel discards an attribute of this name, and has no other way to set it.
        "changed_by": _text("Changed by", detail, "user", "mdi:account", otherwise="Nobody"),
        **{
            f"arm_{mode}_anyway": button(
                f"Arm {mode} anyway",
                "mdi:shield-half-full",
                action=f"ARM_{mode.upper()}",
                bypass_open_sensors=True,
            )
            for mode in modes
        },
        "panic": button("Panic", "mdi:alarm-light", action=Action.PANIC),
    }


def _panel_command(topic: str, where: dict[str, str], *, has_bridge: bool) -> Entity:
    """The bridge sees each call that has a code, and seals it. The panel then publishes only `{}`."""
    if not has_bridge:
        return command_options(topic, {"action": "action", "code": "code"}, **where)
    options = command_options(topic, {"action": "action"}, **where)
    template = f"{{% if code %}}{{}}{{% else %}}{options['command_template']}{{% endif %}}"
    return options | {"command_template": template}


def _house_entities(config: Config, settings: Alarm) -> dict[str, Entity]:
    prefix = config.mqtt.prefix
    detail = topics.ALARM_DETAIL.path(prefix)
    entities = {
        "trouble": entity(
            "binary_sensor",
            "Trouble",
            device_class="problem",
            **binary_state_options(detail, "troubles"),
            **_attributes(detail, "troubles"),
        ),
        # A broker that dies with the router sends no will, and Home Assistant goes on showing the panel.
        "heartbeat": entity(
            "binary_sensor",
            "Heartbeat",
            device_class="connectivity",
            entity_category="diagnostic",
            state_topic=STATUS.path(prefix, service=Service.ALARM_ROUTER, instance=MAIN_INSTANCE),
            value_template="{{ 'ON' if value_json.state == 'online' else 'OFF' }}",
            expire_after=round(SILENCE_SECONDS),
        ),
        "event": entity(
            "event",
            "Event",
            state_topic=topics.ALARM_EVENT.path(prefix),
            event_types=[kind for kind in EventType if kind is not EventType.DURESS],
        ),
        "walk_test": entity(
            "switch",
            "Walk test",
            icon="mdi:walk",
            **binary_state_options(detail, "walk_test"),
            **command_options(ALARM_COMMAND.request.path(prefix), {"action": "value"}),
            payload_on=Action.START_WALK_TEST,
            payload_off=Action.STOP_WALK_TEST,
            state_on="ON",
            state_off="OFF",
        ),
        "walk_test_result": _text("Walk test result", detail, "walk_test_result", "mdi:walk"),
        **_hazards(detail, {sensor.kind for sensor in config.sensors.values()}),
    }
    if settings.sirens:
        entities["test_siren"] = _test_button("Test siren", TEST_SIREN.request.path(prefix), "mdi:bullhorn")
    if settings.notify:
        request = TEST_NOTIFICATION.request.path(prefix)
        entities["test_notification"] = _test_button("Test notification", request, "mdi:cellphone-message")
    if settings.trial:
        report = TRIAL_REPORT.path(prefix)
        counts = _attributes(report, "ends", "armings", "alarm_count", "siren_count")
        entities["trial"] = _text("Trial", report, "summary", "mdi:flask") | counts
    return entities


def _hazards(detail: str, kinds: Collection[str]) -> dict[str, Entity]:
    reported = "value_json.hazards | map(attribute='kind')"
    return {
        kind: entity(
            "binary_sensor",
            kind.capitalize(),
            device_class=device_class,
            state_topic=detail,
            value_template=f"{{{{ 'ON' if '{kind}' in {reported} else 'OFF' }}}}",
        )
        for kind, device_class in _HAZARD_CLASSES.items()
        if kind in kinds
    }


def _test_button(name: str, topic: str, icon: str) -> Entity:
    return entity(
        "button", name, icon=icon, entity_category="config", command_topic=topic, payload_press="{}"
    )


def _text(name: str, topic: str, field: str, icon: str, otherwise: str = "Nothing") -> Entity:
    template = f"{{{{ (value_json.{field} or '{otherwise}') | truncate(250) }}}}"
    return entity("sensor", name, state_topic=topic, value_template=template, icon=icon)


def _attributes(topic: str, *fields: str) -> dict[str, str]:
    pairs = ", ".join(f"'{field}': value_json.{field}" for field in fields)
    return {"json_attributes_topic": topic, "json_attributes_template": f"{{{{ {{{pairs}}} | to_json }}}}"}

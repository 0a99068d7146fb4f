"""What Home Assistant sees of the alarm."""

from wavewarden.home_assistant.discovery import Device, Entity, binary_state_options, command_options, entity
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.commands import Action
from wavewarden_schemas.messages.service import MAIN_INSTANCE, SILENCE_SECONDS
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.access import ALARM_COMMAND
from wavewarden_schemas.topics.alarm import ALARM_DETAIL, ALARM_EVENT, ALARM_SIREN
from wavewarden_schemas.topics.service import ALARM_STATE, STATUS

_PANEL_ATTRIBUTES = ("mode", "user", "delay_ends", "cause", "confirmed", "incident", "zones", "bypassed")


def devices(config: Config, *, keyboard: bool = False) -> list[Device]:
    """`keyboard` asks for a text field in place of the keypad, for codes with letters."""
    prefix = config.mqtt.prefix
    detail, command = ALARM_DETAIL.path(prefix), ALARM_COMMAND.request.path(prefix)

    def attributes(*fields: str) -> dict[str, str]:
        pairs = ", ".join(f"'{field}': value_json.{field}" for field in fields)
        return {
            "json_attributes_topic": detail,
            "json_attributes_template": f"{{{{ {{{pairs}}} | to_json }}}}",
        }

    def text(name: str, expression: str, icon: str) -> Entity:
        template = f"{{{{ ({expression} or 'Nothing') | truncate(250) }}}}"
        return entity("sensor", name, state_topic=detail, value_template=template, icon=icon)

    entities = {
        "panel": _panel(config, keyboard) | attributes(*_PANEL_ATTRIBUTES, "open_sensors", "locked_until"),
        "ready": entity(
            "binary_sensor",
            "Ready to arm",
            icon="mdi:shield-check",
            **binary_state_options(detail, "ready"),
            **attributes("not_ready", "open_sensors", "unknown_sensors"),
        ),
        "trouble": entity(
            "binary_sensor",
            "Trouble",
            device_class="problem",
            **binary_state_options(detail, "troubles"),
            **attributes("troubles"),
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
        "siren": entity("binary_sensor", "Siren", device_class="sound", state_topic=ALARM_SIREN.path(prefix)),
        "cause": text("Cause", "value_json.cause", "mdi:shield-alert"),
        "event": entity(
            "event",
            "Event",
            state_topic=ALARM_EVENT.path(prefix),
            event_types=[kind for kind in EventType if kind is not EventType.DURESS],
        ),
        "walk_test": entity(
            "switch",
            "Walk test",
            icon="mdi:walk",
            **binary_state_options(detail, "walk_test"),
            **command_options(command, {"action": "value"}),
            payload_on=Action.START_WALK_TEST,
            payload_off=Action.STOP_WALK_TEST,
            state_on="ON",
            state_off="OFF",
        ),
        "walk_test_result": text("Walk test result", "value_json.walk_test_result", "mdi:walk"),
    }
    return [Device("alarm", "alarm", "Alarm panel", entities)]


def _panel(config: Config, keyboard: bool) -> Entity:
    settings, prefix = config.alarm or Alarm(), config.mqtt.prefix
    bypass = ["arm_custom_bypass"] if settings.modes.away.enabled else []
    return entity(
        "alarm_control_panel",
        "Panel",
        state_topic=ALARM_STATE.path(prefix),
        **command_options(ALARM_COMMAND.request.path(prefix), {"action": "action", "code": "code"}),
        code="REMOTE_CODE_TEXT" if keyboard else "REMOTE_CODE",
        code_arm_required=settings.code_arm_required,
        code_disarm_required=True,
        code_trigger_required=True,
        supported_features=[*(f"arm_{mode}" for mode in settings.modes.offered), *bypass, "trigger"],
    )

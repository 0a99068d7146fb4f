"""What Home Assistant sees of each tag."""

from typing import get_args

from wavewarden.detection.requests import refusal_entities
from wavewarden.home_assistant import discovery
from wavewarden.home_assistant.discovery import Device, binary_state_options, entity, state_options
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.tags import Learning
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.tags import LEARN_TAG, TAG_STATE

_CARRIER_ATTRIBUTES = "{{ {'reason': value_json.reason, 'owner': value_json.owner} | to_json }}"
_TAG_BUTTONS = (
    ("start_learning", "Start learning", "start"),
    ("stop_learning", "Stop learning", "stop"),
    ("that_was_me", "That was me", "that_was_me"),
    ("forget", "Forget and relearn", "forget"),
)


def devices(config: Config) -> list[Device]:
    return [_device(config, name) for name in config.tags]


def _device(config: Config, name: str) -> Device:
    prefix = config.mqtt.prefix
    state, requests = TAG_STATE.path(prefix, tag=name), LEARN_TAG.request.path(prefix)
    entities = {
        "present": entity(
            "binary_sensor", "Present", device_class="presence", **binary_state_options(state, "present")
        ),
        "room": entity("sensor", "Room", icon="mdi:floor-plan", **state_options(state, "room")),
        "anomaly": entity(
            "sensor",
            "Anomaly",
            icon="mdi:chart-bell-curve",
            state_class="measurement",
            suggested_display_precision=2,
            **state_options(state, "anomaly"),
        ),
        "unusual_carrier": entity(
            "binary_sensor",
            "Unusual carrier",
            device_class="problem",
            json_attributes_topic=state,
            json_attributes_template=_CARRIER_ATTRIBUTES,
            **binary_state_options(state, "intruder"),
        ),
        "reason": entity(
            "sensor", "Reason", icon="mdi:comment-question-outline", **state_options(state, "reason")
        ),
        "learning": entity(
            "sensor",
            "Learning",
            device_class="enum",
            options=get_args(Learning),
            **state_options(state, "learning"),
        ),
        "progress": entity(
            "sensor",
            "Learning progress",
            icon="mdi:progress-clock",
            entity_category="diagnostic",
            unit_of_measurement="%",
            state_topic=state,
            value_template="{{ (100 * value_json.progress) | int }}",
        ),
    }
    for key, label, action in _TAG_BUTTONS:
        press = discovery.command_options(requests, tag=name, action=action)
        entities[key] = entity("button", label, **press)
    entities["forget"]["entity_category"] = "config"
    return Device("tag", name, "BLE tag", entities | refusal_entities(config, Service.MOLD_DETECTOR, name))

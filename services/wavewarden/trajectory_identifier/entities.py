"""What Home Assistant sees of trajectory-identifier."""

from collections.abc import Sequence
from typing import get_args

from wavewarden.detection.requests import refusal_entities
from wavewarden.home_assistant.discovery import (
    Device,
    Entity,
    binary_state_options,
    command_options,
    entity,
    state_options,
)
from wavewarden.trajectory_identifier.household import Household
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.walks import SupervisionEventType, WalkLearning
from wavewarden_schemas.names import WALKER, Service
from wavewarden_schemas.topics import walks as topics

_AUTOMATIC = "(automatic)"


def devices(config: Config, learnt: Sequence[str] = ()) -> list[Device]:
    """The walker's device. `learnt` are the people whom the model knows, who need not be configured."""
    if not config.walks:
        return []
    prefix = config.mqtt.prefix
    state, learning = topics.WALKER_STATE.path(prefix), topics.WALKER_LEARNING.path(prefix)
    learn_as = {"person": f"none if value == '{_AUTOMATIC}' else value"}
    entities = {
        "person": entity(
            "sensor",
            "Person",
            icon="mdi:walk",
            state_topic=state,
            value_template="{{ 'nobody' if value_json.walking is false else value_json.person }}",
        ),
        "confidence": entity(
            "sensor",
            "Confidence",
            unit_of_measurement="%",
            state_topic=state,
            value_template="{{ value_json.confidence and (value_json.confidence * 100) | round }}",
        ),
        "stranger": entity(
            "binary_sensor",
            "Stranger",
            device_class="safety",
            **binary_state_options(state, "stranger"),
            **_reason(state),
        ),
        "learning": entity(
            "sensor",
            "Learning",
            device_class="enum",
            options=get_args(WalkLearning),
            entity_category="diagnostic",
            **state_options(learning, "learning"),
            **_reason(learning),
        ),
        "guest_mode": entity(
            "switch",
            "Guest mode",
            icon="mdi:account-multiple-plus",
            **binary_state_options(learning, "guest_mode"),
            **command_options(topics.GUEST_MODE.request.path(prefix), {"on": "value == 'ON'"}),
        ),
        "learn_as": entity(
            "select",
            "Learn as",
            entity_category="config",
            options=[_AUTOMATIC, *dict.fromkeys([*Household.of(config).residents, *learnt])],
            state_topic=learning,
            value_template=f"{{{{ value_json.learn_as or '{_AUTOMATIC}' }}}}",
            **command_options(topics.LEARN_AS.request.path(prefix), learn_as),
        ),
    }
    supervision = _supervision(prefix) if config.walks.supervision else {}
    return [
        Device(
            "walks",
            "walker",
            "Trajectory identifier",
            entities | supervision | refusal_entities(config, Service.TRAJECTORY_IDENTIFIER, WALKER.name),
        )
    ]


def _supervision(prefix: str) -> dict[str, Entity]:
    state = topics.SITUATION.path(prefix)
    return {
        "situation": entity(
            "sensor",
            "Situation",
            icon="mdi:human-male-child",
            state_topic=state,
            value_template="{{ value_json.situation }}",
            availability=state_options(state, "apart")["availability"],
        ),
        "apart": entity(
            "binary_sensor", "Apart", device_class="problem", **binary_state_options(state, "apart")
        ),
        "supervision": entity(
            "event",
            "Supervision",
            state_topic=topics.SUPERVISION_EVENT.path(prefix),
            event_types=get_args(SupervisionEventType),
        ),
        "teach_situation": entity(
            "text",
            "Teach situation",
            entity_category="config",
            max=64,
            **command_options(topics.TEACH_SITUATION.request.path(prefix), {"situation": "value"}),
        ),
    }


def _reason(topic: str) -> dict[str, str]:
    template = "{{ {'reason': value_json.reason} | to_json }}"
    return {"json_attributes_topic": topic, "json_attributes_template": template}

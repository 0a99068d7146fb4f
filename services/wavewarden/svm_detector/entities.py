"""What Home Assistant shows of each link's motion, and its calibration controls."""

from collections.abc import Iterator

from wavewarden.home_assistant.discovery import (
    Device,
    Entity,
    binary_state_options,
    command_options,
    entity,
    state_options,
)
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.topics.motion import CALIBRATE, MOTION, SET_SENSITIVITY, TUNING

_BUTTONS = {
    "calibrate": ("Calibrate empty room", "empty"),
    "train": ("Guided training", "guided"),
    "cancel_calibration": ("Cancel calibration", "cancel"),
    "reset_calibration": ("Reset calibration", "reset"),
}


def devices(config: Config) -> Iterator[Device]:
    for name, link in config.links.items():
        entities = _verdict(config.mqtt.prefix, name) | _calibration(config.mqtt.prefix, name)
        yield Device("link", name, "Wi-Fi link", entities, area=link.zone)


def _verdict(prefix: str, link: str) -> dict[str, Entity]:
    state = MOTION.path(prefix, link=link)
    return {
        "motion": entity(
            "binary_sensor", "Motion", device_class="motion", **binary_state_options(state, "motion")
        ),
        "score": entity(
            "sensor",
            "Score",
            state_class="measurement",
            suggested_display_precision=1,
            **state_options(state, "score"),
        ),
        "problem": entity(
            "binary_sensor",
            "Problem",
            device_class="problem",
            entity_category="diagnostic",
            state_topic=state,
            value_template="{{ 'ON' if value_json.problem else 'OFF' }}",
            json_attributes_topic=state,
            json_attributes_template="{{ {'detail': value_json.problem} | to_json }}",
        ),
    }


def _calibration(prefix: str, link: str) -> dict[str, Entity]:
    state = TUNING.path(prefix, link=link)
    buttons = {
        key: entity(
            "button",
            name,
            entity_category="config",
            **command_options(CALIBRATE.request.path(prefix), link=link, action=action),
        )
        for key, (name, action) in _BUTTONS.items()
    }
    return buttons | {
        "sensitivity": entity(
            "number",
            "Sensitivity",
            entity_category="config",
            min=-3,
            max=3,
            step=1,
            **state_options(state, "sensitivity"),
            **command_options(
                SET_SENSITIVITY.request.path(prefix), {"sensitivity": "value | int"}, link=link
            ),
        ),
        "model": entity("sensor", "Model", entity_category="diagnostic", **state_options(state, "model")),
        "calibration": entity(
            "sensor",
            "Calibration",
            entity_category="diagnostic",
            state_topic=state,
            value_template="{{ value_json.detail[:255] }}",  # Home Assistant's limit for a state
        ),
        "calibration_progress": entity(
            "sensor",
            "Calibration progress",
            entity_category="diagnostic",
            unit_of_measurement="%",
            **state_options(state, "progress"),
        ),
    }

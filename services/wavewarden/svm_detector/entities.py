"""What Home Assistant shows of each link's motion, and its calibration controls."""

from collections.abc import Iterator
from functools import partial

from wavewarden.detection.requests import refusal_entities
from wavewarden.home_assistant.discovery import (
    Device,
    Entity,
    binary_state_options,
    command_options,
    entity,
    state_options,
)
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import Service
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
        entities |= refusal_entities(config, Service.SVM_DETECTOR, name)
        yield Device("link", name, "Wi-Fi link", entities, area=link.zone)


def _verdict(prefix: str, link: str) -> dict[str, Entity]:
    state = MOTION.path(prefix, link=link)
    motion, score = binary_state_options(state, "motion"), state_options(state, "score")
    return {
        "motion": entity("binary_sensor", "Motion", device_class="motion", **motion),
        "score": entity("sensor", "Score", state_class="measurement", suggested_display_precision=1, **score),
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
    calibrate, set_sensitivity = CALIBRATE.request.path(prefix), SET_SENSITIVITY.request.path(prefix)
    control = partial(entity, entity_category="config")
    sensor = partial(entity, "sensor", entity_category="diagnostic")
    buttons = {
        key: control("button", name, **command_options(calibrate, link=link, action=action))
        for key, (name, action) in _BUTTONS.items()
    }
    level = state_options(state, "sensitivity")
    level |= command_options(set_sensitivity, {"sensitivity": "value | int"}, link=link)
    detail = "{{ value_json.detail[:255] }}"  # Home Assistant's limit for a state
    progress = state_options(state, "progress")
    return buttons | {
        "sensitivity": control("number", "Sensitivity", min=-3, max=3, step=1, **level),
        "model": sensor("Model", **state_options(state, "model")),
        "calibration": sensor("Calibration", state_topic=state, value_template=detail),
        "calibration_progress": sensor("Calibration progress", unit_of_measurement="%", **progress),
    }

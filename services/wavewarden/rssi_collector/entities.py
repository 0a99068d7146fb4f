"""What Home Assistant sees of rssi-collector."""

from wavewarden.home_assistant.discovery import Device, entity, state_options
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.topics.tags import TAG_RECEIVERS


def devices(config: Config) -> list[Device]:
    return [_device(config.mqtt.prefix, name) for name in config.tags]


def _device(prefix: str, name: str) -> Device:
    topic = TAG_RECEIVERS.path(prefix, tag=name)
    receivers = entity(
        "sensor",
        "Working receivers",
        icon="mdi:bluetooth-audio",
        entity_category="diagnostic",
        json_attributes_topic=topic,
        json_attributes_template="{{ {'offline': value_json.offline} | to_json }}",
        **state_options(topic, "working"),
    )
    return Device("tag", name, "BLE tag", {"receivers": receivers})

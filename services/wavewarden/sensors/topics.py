"""The MQTT topics of sensors, and of the Zigbee2MQTT bridges that they are behind."""

from collections.abc import Iterator

from wavewarden.sensors.payloads import WARNING_FIELDS, ZIGBEE_FIELDS
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.topics.bridge import FORWARDED


def state_topic(sensor: Sensor, config: Config) -> str:
    if sensor.topic is None:
        return FORWARDED.path(config.mqtt.prefix, entity=str(sensor.entity))
    return sensor.topic.removesuffix("/state") + "/state" if sensor.format == "statestream" else sensor.topic


def availability_topics(sensor: Sensor, config: Config) -> list[str]:
    if sensor.format == "zigbee2mqtt":
        device = device_topic(sensor)
        bridges = [f"{base}/bridge/state" for base in possible_bases(device)]
        return [
            f"{device}/availability",
            *([sensor.availability_topic] if sensor.availability_topic else bridges),
        ]
    default = None if sensor.format == "value" else config.home_assistant.status_topic
    return list(filter(None, [sensor.availability_topic or default]))


def attribute_of(sensor: Sensor) -> str | None:
    """The attribute that a Zigbee2MQTT sensor's topic ends in, as in `zigbee2mqtt/door/contact`."""
    device, _, last = (sensor.topic or "").rpartition("/")
    is_attribute = sensor.format == "zigbee2mqtt" and "/" in device and last in _state_fields(sensor)
    return last if is_attribute else None


def device_topic(sensor: Sensor) -> str:
    """The topic of a Zigbee2MQTT sensor's device."""
    return str(sensor.topic).removesuffix(f"/{attribute_of(sensor)}")


def attributes(sensor: Sensor) -> list[str]:
    """The fields of a Zigbee2MQTT sensor that matter. With `output: attribute` each has its own topic."""
    fields = dict.fromkeys((*_state_fields(sensor), *WARNING_FIELDS))
    return [field for field in fields if field.isidentifier()]


def possible_bases(device: str) -> list[str]:
    """Both Zigbee2MQTT's base topic and a device's name may hold slashes, so any split may be the one."""
    levels = device.split("/")
    return ["/".join(levels[:end]) for end in range(1, max(len(levels), 2))]


def topics_read(sensor: Sensor, config: Config) -> Iterator[str]:
    """Filters for all that following a sensor reads. A renamed device may turn up anywhere below its base."""
    yield state_topic(sensor, config)
    yield from availability_topics(sensor, config)
    if sensor.format == "zigbee2mqtt":
        yield f"{possible_bases(device_topic(sensor))[0]}/#"


def topics_written(sensor: Sensor) -> Iterator[str]:
    """Filters for asking a Zigbee2MQTT sensor for its state, also under a new name."""
    if sensor.format == "zigbee2mqtt":
        yield f"{device_topic(sensor)}/get"
        yield from (f"{base}/+/get" for base in possible_bases(device_topic(sensor)))


def _state_fields(sensor: Sensor) -> tuple[str, ...]:
    return (sensor.value_path,) if sensor.value_path else ZIGBEE_FIELDS[sensor.kind]

"""Who may read and write what on the broker. Whatever is not granted here is refused."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from wavewarden.errors import UsageError
from wavewarden.home_assistant.publisher import discovery_topic
from wavewarden.rssi_collector.scanners import subscriptions
from wavewarden.runtime.registry import SERVICES
from wavewarden.sensors.reader import availability_topics, state_topic
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.names import ExternalClient, Participant, Service
from wavewarden_schemas.topics.service import DETECTORS
from wavewarden_schemas.topics.table import TOPICS
from wavewarden_schemas.topics.tags import READING

_SENSOR_READERS = (Service.ALARM_ROUTER, Service.TRAJECTORY_IDENTIFIER)


@dataclass
class AccessRights:
    """The topic filters that one account may read and write. A denial outweighs a grant."""

    read: set[str] = field(default_factory=set)
    write: set[str] = field(default_factory=set)
    deny: set[str] = field(default_factory=set)

    def own(self, *patterns: str) -> None:
        self.read.update(patterns)
        self.write.update(patterns)


def rights_by_account(config: Config) -> dict[str, AccessRights]:
    """Services that the configuration does not need get an account too, since they connect and idle."""
    return {
        **{str(service): _service(service, config) for service in SERVICES},
        "console": _from_table(ExternalClient.CONSOLE, config),
        "cli": _command_line(config),
        "home-assistant": _home_assistant(config),
        **_devices(config),
    }


def _from_table(participant: Participant, config: Config) -> AccessRights:
    prefix = config.mqtt.prefix
    return AccessRights(
        read={topic.filter(prefix) for topic in TOPICS if participant in topic.subscribers},
        # In a topic that several services publish, each may speak only for itself.
        write={
            topic.filter(prefix, service=participant) for topic in TOPICS if participant in topic.publishers
        },
    )


def _service(service: Participant, config: Config) -> AccessRights:
    rights = _from_table(service, config)
    if config.home_assistant.discovery:
        rights.own(discovery_topic(config, service))
        rights.read.add(config.home_assistant.status_topic)
    if service in _SENSOR_READERS:
        rights.read.update(_sensor_topics(config.sensors.values(), config))
    if service in DETECTORS and config.armed_topic:
        rights.read.add(config.armed_topic)
    if service is Service.RSSI_COLLECTOR:
        rights.read.update(_scanner_topics(config))
    if service is Service.ALARM_ROUTER:
        rights.write.update(_outputs(config))
    return rights


def _command_line(config: Config) -> AccessRights:
    rights = _from_table(ExternalClient.USER, config)
    rights.read.update(_inputs(config), [config.home_assistant.status_topic])
    zigbee = (sensor for sensor in config.sensors.values() if sensor.format == "zigbee2mqtt")
    rights.read.update(f"{_zigbee_base(sensor, config)}/bridge/devices" for sensor in zigbee)
    return rights


def _home_assistant(config: Config) -> AccessRights:
    """It also runs the other products that the configuration names, so it gets their whole trees."""
    rights, settings = _from_table(ExternalClient.USER, config), config.home_assistant
    rights.own(_foreign(f"{settings.discovery_prefix}/#", config))
    for topic in (settings.status_topic, *_inputs(config), *_outputs(config)):
        tree = f"{topic.split('/')[0]}/#"
        rights.own(topic if _clash(tree, config) else tree)
    return rights


def _devices(config: Config) -> dict[str, AccessRights]:
    accounts: defaultdict[str, AccessRights] = defaultdict(AccessRights)
    for name, sensor in config.sensors.items():
        if sensor.format == "zigbee2mqtt":
            _let_announce(accounts["zigbee2mqtt"], config)
            accounts["zigbee2mqtt"].own(_foreign(f"{_zigbee_base(sensor, config)}/#", config))
            accounts["zigbee2mqtt"].write.update(_sensor_topics([sensor], config))
        elif sensor.format == "value":  # the other formats come from Home Assistant
            accounts[f"sensor-{name}"].write.update(_sensor_topics([sensor], config))
    if config.tags:
        accounts["scanner"] = scanner = _from_table(ExternalClient.SENSOR, config)
        _let_announce(scanner, config)
        scanner.write.update(_scanner_topics(config))
        scanner.own(*(_foreign(f"{base}/#", config) for base in config.scanners.espresense))
    for siren in config.alarm.sirens if config.alarm else ():
        accounts["siren"].read.add(siren.topic)
    return accounts


def _let_announce(rights: AccessRights, config: Config) -> None:
    """A device may create entities, but no panel: Home Assistant would send that panel the codes."""
    discovery = config.home_assistant.discovery_prefix
    rights.own(f"{discovery}/+/+/config", f"{discovery}/+/+/+/config")
    rights.read.add(config.home_assistant.status_topic)
    rights.deny.update([f"{discovery}/alarm_control_panel/#", f"{discovery}/device/#"])


def _zigbee_base(sensor: Sensor, config: Config) -> str:
    base, bridge, _ = availability_topics(sensor, config)[-1].rpartition("/bridge/state")
    return base if bridge else state_topic(sensor, config).split("/")[0]


def _sensor_topics(sensors: Iterable[Sensor], config: Config) -> Iterator[str]:
    for sensor in sensors:
        if sensor.topic:  # a forwarded sensor's topic is in the table
            yield _foreign(state_topic(sensor, config), config)
        yield from (_foreign(topic, config) for topic in availability_topics(sensor, config))


def _scanner_topics(config: Config) -> list[str]:
    patterns = subscriptions(config).keys() - {READING.filter(config.mqtt.prefix)} if config.tags else ()
    return [_foreign(pattern, config) for pattern in patterns]


def _inputs(config: Config) -> list[str]:
    panel = [_foreign(config.armed_topic, config)] if config.armed_topic else []
    return [*_sensor_topics(config.sensors.values(), config), *_scanner_topics(config), *panel]


def _outputs(config: Config) -> list[str]:
    alarm = config.alarm
    topics = [*(siren.topic for siren in alarm.sirens), alarm.duress_topic] if alarm else []
    return [_foreign(topic, config) for topic in topics if topic]


def _foreign(pattern: str, config: Config) -> str:
    """Another product's filter, which must not open a way to one of our topics."""
    if ours := _clash(pattern, config):
        raise UsageError(f"access to {pattern} would include {ours}; change that topic or mqtt.prefix")
    return pattern


def _clash(pattern: str, config: Config) -> str | None:
    ours = (topic.filter(config.mqtt.prefix) for topic in TOPICS)
    return next((our for our in ours if _overlap(pattern, our)), None)


def _overlap(one: str, other: str) -> bool:
    """Whether some topic fits both filters."""
    for left, right in zip(one.split("/"), other.split("/"), strict=False):
        if "#" in (left, right):
            return True
        if left != right and "+" not in (left, right):
            return False
    return one.removesuffix("/#").count("/") == other.removesuffix("/#").count("/")

"""Who may read and write what on the broker. Whatever is not granted here is refused."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from wavewarden.alarm_router.outputs import sounder_topics as outputs
from wavewarden.errors import UsageError
from wavewarden.home_assistant.publisher import discovery_topic
from wavewarden.rssi_collector.scanners import subscriptions
from wavewarden.runtime.registry import SERVICES
from wavewarden.sensors import topics as sensors
from wavewarden_schemas.config.alarm import Alarm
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
    accounts = {
        **{str(service): _service(service, config) for service in SERVICES},
        "console": _console(config),
        "cli": _command_line(config),
        "home-assistant": _home_assistant(config),
        **_devices(config),
    }
    for name, rights in accounts.items():  # a keypad reports each code in the clear
        if name not in (Service.ALARM_ROUTER, "zigbee2mqtt"):
            rights.deny.update(keypad.device for keypad in _alarm(config).keypads.values())
    return accounts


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
    if config.home_assistant.discovery and service is not ExternalClient.BRIDGE:
        rights.own(discovery_topic(config, service))
        rights.read.add(config.home_assistant.status_topic)
    if service in _SENSOR_READERS:
        rights.read.update(_sensor_trees(config))
    if service in DETECTORS and config.armed_topic:
        rights.read.add(config.armed_topic)
    if service is Service.RSSI_COLLECTOR:
        rights.read.update(_scanner_topics(config))
    if service is Service.ALARM_ROUTER:
        alarm = _alarm(config)
        asks = (topic for sensor in config.sensors.values() for topic in sensors.topics_written(sensor))
        answers = (f"{keypad.device}/set" for keypad in alarm.keypads.values())
        orders = _clear_of_ours([*asks, *outputs.topics_written(alarm), *answers], config)
        rights.write.update(_outputs(config), orders)
        rights.read.update(_clear_of_ours(outputs.topics_read(alarm), config), _other_panels(config))
    return rights


def _console(config: Config) -> AccessRights:
    """With no alarm to ask, it follows the sensors itself."""
    rights = _from_table(ExternalClient.CONSOLE, config)
    rights.read.update(() if config.alarm else _sensor_trees(config))
    return rights


def _command_line(config: Config) -> AccessRights:
    rights = _from_table(ExternalClient.USER, config)
    rights.read.update(_inputs(config), _zigbee_trees(config), [config.home_assistant.status_topic])
    return rights


def _home_assistant(config: Config) -> AccessRights:
    """It also runs the other products that the configuration names, so it gets their whole trees."""
    rights, settings = _from_table(ExternalClient.USER, config), config.home_assistant
    rights.own(_foreign(f"{settings.discovery_prefix}/#", config))
    for topic in (settings.status_topic, *_inputs(config), *_outputs(config), *_zigbee_trees(config)):
        tree = f"{topic.split('/')[0]}/#"
        rights.own(topic if _clash(tree, config) else tree)
    return rights


def _devices(config: Config) -> dict[str, AccessRights]:
    accounts: defaultdict[str, AccessRights] = defaultdict(AccessRights)
    for tree in _zigbee_trees(config):
        _let_announce(accounts["zigbee2mqtt"], config)
        accounts["zigbee2mqtt"].own(tree)
    for name, sensor in config.sensors.items():
        if sensor.format == "zigbee2mqtt":
            accounts["zigbee2mqtt"].write.update(_sensor_topics([sensor], config))
        elif sensor.format == "value":  # the other formats come from Home Assistant
            accounts[f"sensor-{name}"].write.update(_sensor_topics([sensor], config))
    if config.tags:
        accounts["scanner"] = scanner = _from_table(ExternalClient.SENSOR, config)
        _let_announce(scanner, config)
        scanner.write.update(_scanner_topics(config))
        scanner.own(*(_foreign(f"{base}/#", config) for base in config.scanners.espresense))
    for siren in outputs.all_sirens(_alarm(config)):
        if siren.topic:
            accounts["siren"].read.add(siren.topic)
        if siren.availability_topic:
            accounts["siren"].write.add(_foreign(siren.availability_topic, config))
    return accounts


def _let_announce(rights: AccessRights, config: Config) -> None:
    """A device may create entities, but no panel: Home Assistant would send that panel the codes."""
    discovery = config.home_assistant.discovery_prefix
    rights.own(f"{discovery}/+/+/config", f"{discovery}/+/+/+/config")
    rights.read.add(config.home_assistant.status_topic)
    rights.deny.update([f"{discovery}/alarm_control_panel/#", f"{discovery}/device/#"])


def _alarm(config: Config) -> Alarm:
    return config.alarm or Alarm()


def _zigbee_trees(config: Config) -> set[str]:
    """All below the base topic of each Zigbee2MQTT that has a device of ours."""
    alarm = _alarm(config)
    lists = (outputs.all_sirens(alarm), alarm.chimes, alarm.keypads.values(), alarm.buttons.values())
    bases = [_zigbee_base(it.device, config) for named in lists for it in named if it.device]
    for sensor in config.sensors.values():
        if sensor.format == "zigbee2mqtt":
            base, is_bridge, _ = (sensor.availability_topic or "").rpartition("/bridge/state")
            bases.append(base if is_bridge else _zigbee_base(sensors.device_topic(sensor), config))
    return {_foreign(f"{base}/#", config) for base in bases}


def _zigbee_base(device: str, config: Config) -> str:
    """A name may hold slashes too, so the base is taken to be the shortest that leaves our topics out."""
    bases = sensors.possible_bases(device)
    return next((base for base in bases if not _clash(f"{base}/#", config)), bases[-1])


def _sensor_topics(named: Iterable[Sensor], config: Config) -> Iterator[str]:
    for sensor in named:
        if sensor.topic:  # a forwarded sensor's topic is in the table
            yield _foreign(sensors.state_topic(sensor, config), config)
        yield from (_foreign(topic, config) for topic in sensors.availability_topics(sensor, config))


def _sensor_trees(config: Config) -> list[str]:
    """The sensors' topics, and wherever a renamed Zigbee device may turn up."""
    return [*_sensor_topics(config.sensors.values(), config), *_zigbee_trees(config)]


def _scanner_topics(config: Config) -> list[str]:
    patterns = subscriptions(config).keys() - {READING.filter(config.mqtt.prefix)} if config.tags else ()
    return [_foreign(pattern, config) for pattern in patterns]


def _other_panels(config: Config) -> list[str]:
    trial = _alarm(config).trial
    topics = (config.armed_topic, trial.panel_topic if trial else None)
    return [_foreign(topic, config) for topic in topics if topic]


def _inputs(config: Config) -> list[str]:
    return [
        *_sensor_topics(config.sensors.values(), config),
        *_scanner_topics(config),
        *_other_panels(config),
    ]


def _outputs(config: Config) -> list[str]:
    topics = [*(siren.topic for siren in outputs.all_sirens(_alarm(config))), _alarm(config).duress_topic]
    return [_foreign(topic, config) for topic in topics if topic]


def _clear_of_ours(patterns: Iterable[str], config: Config) -> list[str]:
    """Of the filters for every base that a Zigbee device's topic may have, those that can be granted."""
    return [pattern for pattern in patterns if not _clash(pattern, config)]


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

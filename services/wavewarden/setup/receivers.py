"""The BLE scanners on the broker, and what they hear."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.rssi_collector.scanners import Decoder, receiver_name, subscriptions
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.tags import Tag, identity
from wavewarden_schemas.messages.tags import MAX_RECEIVERS

_MAX_DEVICES = 1000  # beside the tags; phones change their address all the time


class Signal(NamedTuple):
    """How strongly a receiver hears a device."""

    rssi: float
    receiver: str


class Receivers:
    """Listens to the scanners' topics, and notes which work and which devices they hear."""

    def __init__(self, config: Config, snapshot: BrokerSnapshot) -> None:
        self.online: Counter[str] = Counter()
        """The number of readings from each that works."""
        self.offline: set[str] = set()
        self.strongest: dict[str, Signal] = {}
        self.unreadable: dict[str, str] = {}
        """The latest fault on each topic filter."""
        self._ours = {identity(tag.id) for tag in config.tags.values()}
        self._ignored = set(map(receiver_name, config.scanners.ignore))
        for pattern, decode in subscriptions(config).items():
            snapshot.follow(pattern, partial(self._on_message, pattern, decode))

    def nearest(self) -> list[str]:
        """The ids that a tag could be given, the strongest first."""
        return list(filter(_names_one_device, sorted(self.strongest, key=self.strongest.__getitem__)[::-1]))

    def _on_message(self, pattern: str, decode: Decoder, message: Incoming) -> None:
        try:
            report = decode(message.topic, message.payload) if message.payload else None
        except ValueError as error:
            self.unreadable[pattern] = describe_invalid(error)
            return
        if not (report and report.scans) or report.receiver in self._ignored:
            return
        name = report.receiver
        if report.health == "offline":
            self.offline.add(name)
            self.online.pop(name, None)
        elif not message.retained or report.health == "online":  # a replayed reading is old
            self.offline.discard(name)
            if name in self.online or len(self.online) < MAX_RECEIVERS:
                self.online[name] += report.rssi is not None
            if report.ids and report.rssi is not None:
                self._hear(report.ids, Signal(report.rssi, name))

    def _hear(self, ids: tuple[str, ...], reading: Signal) -> None:
        # A beacon's address may change, and its id does not.
        device = max(ids, key=lambda it: (it in self._ours, it.startswith("ibeacon:")))
        if device in self._ours or device in self.strongest or len(self.strongest) < _MAX_DEVICES:
            self.strongest[device] = max(reading, self.strongest.get(device, reading))


def _names_one_device(device: str) -> bool:
    try:
        Tag(id=device)
    except ValueError:
        return False
    return True

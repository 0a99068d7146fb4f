"""Which services are alive, and which links and tags they serve."""

import math
from collections.abc import Iterable

from wavewarden.runtime.registry import needed_services
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import SILENCE_SECONDS, Status
from wavewarden_schemas.names import Participant

MAX_INSTANCES = 500


class ServiceTracker:
    """Follows the services' heartbeats. It does no I/O and reads no clock."""

    def __init__(self, config: Config) -> None:
        self.needed = needed_services(config)
        """Each service that the configuration needs, with the links or tags that it must serve."""
        self.joined: dict[Participant, float] = {}
        """When the newest instance of each service was first heard."""
        self.last_status: dict[Participant, Status] = {}
        """The last word of each service, retained or not. It tells why one has gone."""
        self._heard: dict[str, tuple[float, Status]] = {}
        self._stopped: set[str] = set()

    def update(self, status: Status, now: float, *, retained: bool = False) -> None:
        """Take a status. A retained `online` may have outlived its sender, so it is no heartbeat."""
        if status.service not in self.needed:
            return
        self.last_status[status.service] = status
        if status.state == "offline":
            self._stopped = {*self._stopped, status.run} & self._heard.keys()
        elif not retained:
            if self._heard.pop(status.run, None) is None:
                self.joined[status.service] = now
            self._heard[status.run] = now, status
            self._stopped.discard(status.run)
            if len(self._heard) > MAX_INSTANCES:
                del self._heard[next(iter(self._heard))]

    def reset(self) -> None:
        """Forget all heartbeats, because the broker was lost."""
        self._heard.clear()
        self.last_status.clear()

    def alive(self, service: Participant, now: float) -> list[Status]:
        """The instances whose heartbeat goes on, and that have not said that they stop."""
        recent = self._since(service, math.nextafter(now - SILENCE_SECONDS, math.inf))
        return [status for status in recent if status.run not in self._stopped]

    def heard_since(self, service: Participant, time: float) -> list[Status]:
        """The latest heartbeat of each instance, also if it then stopped, as one that restarts does."""
        return list({status.instance: status for status in self._since(service, time)}.values())

    def unserved(self, service: Participant, instances: Iterable[Status]) -> list[str]:
        """The links or tags of a service that none of these instances serves."""
        served = {name for status in instances for name in status.claims}
        return [name for name in self.needed[service] if name not in served]

    def _since(self, service: Participant, time: float) -> list[Status]:
        return [
            status for heard, status in self._heard.values() if status.service == service and heard >= time
        ]
